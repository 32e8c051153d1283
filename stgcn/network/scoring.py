"""Class probabilities for windows, and for each moment of a clip. What they mean is decided in `timeline`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from stgcn.devices import CPU, leave_device, send
from stgcn.errors import StgcnError
from stgcn.network.inference import Inference
from stgcn.network.model import Model
from stgcn.network.stgcn import STGCN
from stgcn.proving import cause_of
from stgcn.skeleton.sequence import RATE
from stgcn.windows.bank import Bank, present_bodies
from stgcn.windows.camera import through_fixed_camera
from stgcn.windows.sampling import HOP

_CUDA_BATCH = 512  # windows
_CPU_BATCH = 32768  # joints x frames: about what stays in the processor's cache


class _Slide(NamedTuple):
    """Windows of one length along one clip, in frames."""

    clip: int
    starts: np.ndarray
    span: float


class Scorer:
    """Banks given to it must be on the model's joints.

    `bulk` work is done in 16 bits where the hardware can, with scores within about 0.01; and as CUDA graphs.
    If `device` fails, at first or later, the work moves to the CPU; or if it is `required`, that is a `StgcnError`.
    Where a method is asked to `embed`, each row of scores goes on with the embedding that they were made from.
    """

    def __init__(self, model: Model, device: torch.device, bulk: bool = False, required: bool = False) -> None:
        self.model = model
        self._description = model.description
        self._window = model.description.window
        self._bulk = bulk
        self._required = required
        self._inference = Inference(model, device, bulk, required)

    @property
    def device(self) -> torch.device:
        return self._inference.device

    @property
    def network(self) -> STGCN:
        """The copy of the model's network that does the scoring, on `device`."""
        return self._inference.network

    def refresh(self) -> None:
        """Take the weights that the model's network has now, as it is trained. CUDA graphs are kept."""
        self._inference.take_weights(self.model.network)

    def windows(self, bank: Bank, clips: np.ndarray, positions: np.ndarray) -> Tensor:
        """What the network is given for `clips` at `positions`, which are (windows, frames)."""
        windows = send(bank.gather(clips, positions, self._description.people), self.device)
        dims = windows.shape[-1] - 1
        if dims < self._description.dims:
            raise StgcnError(f"{self.model.source}: needs 3D keypoints, and these are 2D")
        if dims > self._description.dims:
            return through_fixed_camera(windows, send(clips, self.device))
        return windows

    def of_windows(self, bank: Bank, clips: np.ndarray, positions: np.ndarray, embed: bool = False) -> np.ndarray:
        """(windows, classes); all 0 for a window with nobody in it."""
        columns = slice(None if embed else len(self.model.labels))
        try:
            batches = self._batches(bank, clips, positions)
            scores = [self._inference(*batch)[:, columns].contiguous() for batch in batches]
            return torch.cat(scores).cpu().numpy()
        except RuntimeError as error:  # a GPU that passed its trial may still fill up
            if self.device == CPU:
                raise
            device = leave_device(self.device, cause_of(error), self._required)
        self._inference = Inference(self.model, device, self._bulk, self._required)
        return self.of_windows(bank, clips, positions, embed)

    def of_whole_clips(self, bank: Bank, clips: np.ndarray, embed: bool = False) -> np.ndarray:
        """(clips, classes), for weights that stretch each clip over one window."""
        positions = self._window.positions(np.zeros(len(clips)), bank.frames[clips] - 1.0)
        return self.of_windows(bank, clips, positions, embed)

    def timelines(self, bank: Bank, clips: np.ndarray, embed: bool = False) -> list[np.ndarray]:
        """For each clip (moments, classes): a moment every `HOP` seconds, judged by the windows centred on it."""
        window = self._window
        slides = [_Slide(clip, *window.sliding(bank.frames[clip], span)) for clip in clips for span in window.spans]
        counts = [len(slide.starts) for slide in slides]
        owners = np.repeat([slide.clip for slide in slides], counts)
        spans = np.repeat([slide.span for slide in slides], counts)
        starts = np.concatenate([slide.starts for slide in slides])
        scores = self.of_windows(bank, owners, window.positions(starts, spans), embed)

        lengths = len(window.spans)
        by_clip = np.split(scores, np.cumsum(counts)[lengths - 1 : -1 : lengths])
        return [
            _at_each_moment(own, slides[number * lengths : (number + 1) * lengths], bank.frames[clip])
            for number, (clip, own) in enumerate(zip(clips, by_clip))
        ]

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
        size = self._batch_size()
        for start in range(0, len(clips), size):
            batch = slice(start, start + size)
            bodies = present_bodies(bank.people[clips[batch]], self._description.people, self.device)
            yield self.windows(bank, clips[batch], positions[batch]), bodies

    def _batch_size(self) -> int:
        if self.device.type == "cuda":
            return _CUDA_BATCH
        return max(1, _CPU_BATCH // (len(self.model.layout) * self._window.frames))


def _at_each_moment(scores: np.ndarray, slides: list[_Slide], frames: int) -> np.ndarray:
    """From the scores of one clip's windows, slide after slide, to (moments, classes): those of the nearest windows."""
    moments = np.arange(0, frames, HOP * RATE)
    views = []
    first = 0
    for slide in slides:
        middles = slide.starts + slide.span / 2
        nearest = np.interp(moments, middles, first + np.arange(len(middles)))
        views.append(scores[np.rint(nearest).astype(int)])
        first += len(middles)
    return _blend(np.array(views))


def _blend(views: np.ndarray, emphasis: np.ndarray | float = 1.0) -> np.ndarray:
    """The mean of (views, moments, classes) over the views that saw somebody."""
    shares = emphasis * views.any(-1, keepdims=True)
    return (views * shares).sum(0) / np.maximum(shares.sum(0), 1e-12)
