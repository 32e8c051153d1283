"""Class probabilities for windows, for each moment of a track, and for whole clips."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from stgcn.allocator import keep_freed_memory
from stgcn.cuda_graphs import CudaGraphRunner
from stgcn.devices import autocast, fast_precision, send
from stgcn.errors import StgcnError
from stgcn.labels import UNKNOWN
from stgcn.network.model import Model
from stgcn.skeleton.sequence import RATE
from stgcn.windows.bank import Bank, present_bodies
from stgcn.windows.camera import through_fixed_camera
from stgcn.windows.sampling import HOP


def _blend(views: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """The mean of (views, moments, classes) over the views that saw somebody."""
    shares = weights * views.any(-1, keepdims=True)
    return (views * shares).sum(0) / np.maximum(shares.sum(0), 1e-12)


class Scorer:
    """Banks given to it must be on the model's joints. With `labels`, only those classes are considered.

    `bulk` work is done in 16 bits where the hardware can, with scores within about 0.01; and as CUDA graphs.
    """

    def __init__(
        self, model: Model, device: torch.device, labels: Sequence[str] | None = None, bulk: bool = False
    ) -> None:
        self.model, self.device, self._description = model, device, model.description
        if bulk:
            keep_freed_memory()
        self.network = model.network.folded().to(device)
        self._precision = fast_precision(device) if bulk else torch.float32
        self._allowed = torch.tensor([labels is None or label in labels for label in model.labels], device=device)
        self._batch = (
            512 if device.type == "cuda" else max(1, 32768 // (len(model.layout) * self._description.window.frames))
        )
        self._forward = CudaGraphRunner(self._probabilities, bulk)

    def _probabilities(self, windows: Tensor, bodies: Tensor) -> Tensor:
        with autocast(self.device, self._precision):
            logits = self.network(windows, bodies)
        scores = (logits.float() / self._description.temperature).softmax(-1) * self._allowed
        scores = scores / scores.sum(-1, keepdim=True).clamp(min=0.2)  # stays low where no allowed class fits
        return scores * (windows[..., -1].flatten(1).amax(1, keepdim=True) > 0)

    def windows(self, bank: Bank, clips: np.ndarray, positions: np.ndarray) -> Tensor:
        """What the network is given."""
        windows = send(bank.gather(clips, positions, self._description.people), self.device)
        dims = windows.shape[-1] - 1
        if dims < self._description.dims:
            raise StgcnError(f"{self.model.source}: needs 3D keypoints, and these are 2D")
        return through_fixed_camera(windows, send(clips, self.device)) if dims > self._description.dims else windows

    def _batches(self, bank: Bank, clips: np.ndarray, positions: np.ndarray) -> Iterator[tuple[Tensor, Tensor]]:
        for i in range(0, len(clips), self._batch):
            batch = clips[i : i + self._batch]
            bodies = present_bodies(bank.people[batch], self._description.people, self.device)
            yield self.windows(bank, batch, positions[i : i + self._batch]), bodies

    @torch.no_grad()
    def of_windows(self, bank: Bank, clips: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """(windows, classes); all 0 for a window with nobody in it."""
        return (
            torch.cat([self._forward(*batch).clone() for batch in self._batches(bank, clips, positions)]).cpu().numpy()
        )

    def timelines(self, bank: Bank, clips: np.ndarray) -> list[np.ndarray]:
        """For each clip (moments, classes): a moment every `HOP` seconds, judged by the windows centred on it."""
        window = self._description.window
        slides = [(clip, *window.sliding(bank.frames[clip], span)) for clip in clips for span in window.spans]
        counts = [len(starts) for _, starts, _ in slides]
        owners, spans = (np.repeat([slide[column] for slide in slides], counts) for column in (0, 2))
        scores = self.of_windows(bank, owners, window.positions(np.concatenate([slide[1] for slide in slides]), spans))
        views = []
        for (clip, starts, span), (first, last) in zip(slides, pairwise(np.cumsum([0, *counts]))):
            moments = np.arange(0, bank.frames[clip], HOP * RATE)
            place = np.interp(moments, starts + span / 2, np.arange(first, last))
            views.append(scores[np.rint(place).astype(int)])
        return [_blend(np.array(views[i : i + len(window.spans)])) for i in range(0, len(views), len(window.spans))]

    def latest(self, bank: Bank, clips: np.ndarray) -> np.ndarray:
        """(clips, classes), from the windows that end at each clip's last frame; the shortest counts most."""
        window, lengths = self._description.window, bank.frames[clips] - 1.0
        spans = np.minimum(lengths, np.array(window.spans)[:, None])
        positions = window.positions((lengths - spans).ravel(), spans.ravel())
        scores = self.of_windows(bank, np.tile(clips, len(spans)), positions).reshape(len(spans), len(clips), -1)
        return _blend(scores, 1 / np.array(window.spans)[:, None, None])

    def of_clips(self, bank: Bank, clips: np.ndarray) -> np.ndarray:
        """(clips, classes). A clip with no frames scores 0 throughout."""
        scores = np.zeros((len(clips), len(self.model.labels)), np.float32)
        filled, window = np.flatnonzero(bank.frames[clips]), self._description.window
        for chunk in (filled[i : i + 8192] for i in range(0, len(filled), 8192)):
            if window.sampling == "whole_clip":
                positions = window.positions(np.zeros(len(chunk)), bank.frames[clips[chunk]] - 1.0)
                scores[chunk] = self.of_windows(bank, clips[chunk], positions)
            else:
                scores[chunk] = [self.pooled(timeline) for timeline in self.timelines(bank, clips[chunk])]
        return scores

    def pooled(self, timeline: np.ndarray) -> np.ndarray:
        """A clip's scores from its moments', in which action counts for more than the still time around it."""
        return np.average(timeline, axis=0, weights=self.importance(timeline))

    def importance(self, timeline: np.ndarray) -> np.ndarray:
        return np.exp(timeline @ np.log(self.model.salience)) * timeline.max(1) ** 2 + 1e-12

    def decide(self, scores: np.ndarray, strictness: float = 1.0) -> tuple[str, float]:
        """The best label and its score; `unknown` where even that is too low."""
        best = int(scores.argmax())
        return self.model.labels[best] if scores[best] >= strictness * self._description.threshold else UNKNOWN, round(
            float(scores[best]), 4
        )
