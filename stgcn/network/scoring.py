"""Class probabilities for windows, and for each moment of a clip. What they mean is decided in `timeline`."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from stgcn.cuda_graphs import CudaGraphRunner
from stgcn.devices import autocast, fast_precision, send
from stgcn.errors import StgcnError
from stgcn.network.model import Model
from stgcn.skeleton.sequence import RATE
from stgcn.windows.bank import Bank, present_bodies
from stgcn.windows.camera import through_fixed_camera
from stgcn.windows.sampling import HOP

_CUDA_BATCH = 512  # windows
_CPU_BATCH = 32768  # joints x frames: about what stays in the processor's cache


class Scorer:
    """Banks given to it must be on the model's joints.

    `bulk` work is done in 16 bits where the hardware can, with scores within about 0.01; and as CUDA graphs.
    """

    def __init__(self, model: Model, device: torch.device, bulk: bool = False) -> None:
        self.model = model
        self.device = device
        self.network = model.network.folded().to(device)
        self._description = model.description
        self._window = model.description.window
        self._precision = fast_precision(device) if bulk else torch.float32
        cpu_batch = max(1, _CPU_BATCH // (len(model.layout) * self._window.frames))
        self._batch = _CUDA_BATCH if device.type == "cuda" else cpu_batch
        self._forward = CudaGraphRunner(self._probabilities, bulk)

    def windows(self, bank: Bank, clips: np.ndarray, positions: np.ndarray) -> Tensor:
        """What the network is given for `clips` at `positions`, which are (windows, frames)."""
        windows = send(bank.gather(clips, positions, self._description.people), self.device)
        dims = windows.shape[-1] - 1
        if dims < self._description.dims:
            raise StgcnError(f"{self.model.source}: needs 3D keypoints, and these are 2D")
        if dims > self._description.dims:
            return through_fixed_camera(windows, send(clips, self.device))
        return windows

    @torch.no_grad()
    def of_windows(self, bank: Bank, clips: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """(windows, classes); all 0 for a window with nobody in it."""
        scores = [self._forward(*batch).clone() for batch in self._batches(bank, clips, positions)]
        return torch.cat(scores).cpu().numpy()

    def of_whole_clips(self, bank: Bank, clips: np.ndarray) -> np.ndarray:
        """(clips, classes), for weights that stretch each clip over one window."""
        return self.of_windows(bank, clips, self._window.positions(np.zeros(len(clips)), bank.frames[clips] - 1.0))

    def timelines(self, bank: Bank, clips: np.ndarray) -> list[np.ndarray]:
        """For each clip (moments, classes): a moment every `HOP` seconds, judged by the windows centred on it."""
        window = self._window
        slides = [(clip, *window.sliding(bank.frames[clip], span)) for clip in clips for span in window.spans]
        owners = np.concatenate([np.full(len(starts), clip) for clip, starts, _ in slides])
        spans = np.concatenate([np.full(len(starts), span) for _, starts, span in slides])
        all_starts = np.concatenate([starts for _, starts, _ in slides])
        scores = self.of_windows(bank, owners, window.positions(all_starts, spans))

        views = []  # (moments, classes) for each clip and length of window
        first = 0
        for clip, starts, span in slides:
            moments = np.arange(0, bank.frames[clip], HOP * RATE)
            nearest_window = np.interp(moments, starts + span / 2, first + np.arange(len(starts)))
            views.append(scores[np.rint(nearest_window).astype(int)])
            first += len(starts)
        lengths = len(window.spans)
        return [_blend(np.array(views[index : index + lengths])) for index in range(0, len(views), lengths)]

    def latest(self, bank: Bank, clips: np.ndarray) -> np.ndarray:
        """(clips, classes), from the windows that end at each clip's last frame; the shortest counts most."""
        last_frames = bank.frames[clips] - 1.0
        full_spans = np.array(self._window.spans)[:, None]
        spans = np.minimum(last_frames, full_spans)  # (lengths of window, clips)
        positions = self._window.positions((last_frames - spans).ravel(), spans.ravel())
        scores = self.of_windows(bank, np.tile(clips, len(spans)), positions)
        return _blend(scores.reshape(*spans.shape, -1), emphasis=1 / full_spans[..., None])

    def _batches(self, bank: Bank, clips: np.ndarray, positions: np.ndarray) -> Iterator[tuple[Tensor, Tensor]]:
        """The windows of each batch, and which of their bodies are there."""
        for start in range(0, len(clips), self._batch):
            batch = slice(start, start + self._batch)
            bodies = present_bodies(bank.people[clips[batch]], self._description.people, self.device)
            yield self.windows(bank, clips[batch], positions[batch]), bodies

    def _probabilities(self, windows: Tensor, bodies: Tensor) -> Tensor:
        with autocast(self.device, self._precision):
            logits = self.network(windows, bodies)
        scores = (logits.float() / self._description.temperature).softmax(-1)
        has_somebody = windows[..., -1].flatten(1).amax(1, keepdim=True) > 0
        return scores * has_somebody


def _blend(views: np.ndarray, emphasis: np.ndarray | float = 1.0) -> np.ndarray:
    """The mean of (views, moments, classes) over the views that saw somebody."""
    shares = emphasis * views.any(-1, keepdims=True)
    return (views * shares).sum(0) / np.maximum(shares.sum(0), 1e-12)
