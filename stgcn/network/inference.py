"""Running a trained network on batches of windows, on a device that has proved itself."""

from functools import partial

import torch
from torch import Tensor

from stgcn.cuda_graphs import CudaGraphRunner
from stgcn.devices import CPU, autocast, fast_precision, proven_device
from stgcn.network.model import Model
from stgcn.network.stgcn import STGCN

_TRIAL_WINDOWS = 2


class Inference:
    """A folded copy of the model's network on `device`, or on the CPU if a trial there fails and it is not `required`.

    `bulk` work is done in 16 bits where the hardware can, and as CUDA graphs.
    """

    def __init__(self, model: Model, device: torch.device, bulk: bool, required: bool) -> None:
        self.device = proven_device(device, partial(_trial, model, bulk), required)
        self.network = model.network.folded().to(self.device)
        precision = fast_precision(self.device) if bulk else torch.float32
        scores = partial(_scores, self.network, precision, model.description.temperature)
        self._scores = CudaGraphRunner(scores, bulk, required)

    @torch.no_grad()
    def __call__(self, windows: Tensor, bodies: Tensor) -> Tensor:
        """(windows, classes + width): probabilities, and then the embedding. All 0 for a window with nobody in it."""
        return self._scores(windows, bodies).clone()  # a graph's next replay overwrites its result

    def take_weights(self, network: STGCN) -> None:
        """From a network of the same shape. They are copied in place, so the graphs stay valid."""
        self.network.load_state_dict(network.folded().state_dict())


def _scores(network: STGCN, precision: torch.dtype, temperature: float, windows: Tensor, bodies: Tensor) -> Tensor:
    with autocast(windows.device, precision):
        embeddings = network.forward_features(windows, bodies)
    logits = network.head(embeddings)
    probabilities = (logits / temperature).softmax(-1)
    anybody = windows[..., -1].flatten(1).amax(1, keepdim=True) > 0
    return torch.cat([probabilities, embeddings], 1) * anybody


@torch.no_grad()
def _trial(model: Model, bulk: bool, device: torch.device) -> Tensor:
    """The logits of the same made-up windows each time: exact on the CPU, and on a GPU as the work will be done."""
    description = model.description
    shape = _TRIAL_WINDOWS, description.people, description.window.frames, len(model.layout), description.dims + 1
    windows = torch.rand(shape, generator=torch.Generator().manual_seed(0))
    network = model.network.folded().to(device)
    precision = fast_precision(device) if bulk and device != CPU else torch.float32
    with autocast(device, precision):
        return network(windows.to(device))
