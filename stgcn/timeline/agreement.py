"""How well predicted timelines agree with true ones: frame by frame, and segment by segment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stgcn.labels import UNKNOWN
from stgcn.timeline.segments import runs

OVERLAPS = (10, 25, 50)
"""Percentages of intersection over union, from which a predicted segment has found a true one."""
BACKGROUND = -1
NOT_SCORED = -2


@dataclass(frozen=True, eq=False)
class Strip:
    """One person's timelines: for each frame the index of a label, or `BACKGROUND`; the truth may be `NOT_SCORED`."""

    name: str
    truth: np.ndarray
    predicted: np.ndarray


@dataclass(frozen=True, eq=False)
class Agreement:
    """Background counts among the frames, and has no segments. Each figure pools all strips."""

    labels: tuple[str, ...]
    strips: Sequence[Strip]

    @property
    def frame_accuracy(self) -> float:
        return self._frames.agreed.total() / max(1, self._frames.true.total())

    @property
    def scored_share(self) -> float:
        """Of all the frames. Where the rest begins, a prediction is cut off, so it cannot run on too far."""
        return self._frames.true.total() / max(1, sum(len(strip.truth) for strip in self.strips))

    @property
    def kappa(self) -> float:
        """Cohen's: the frame accuracy, with what chance would give as 0."""
        frames = self._frames
        agreeing_pairs = sum(count * frames.predicted[label] for label, count in frames.true.items())
        by_chance = agreeing_pairs / max(1, frames.true.total()) ** 2
        return 1.0 if by_chance == 1 else (self.frame_accuracy - by_chance) / (1 - by_chance)

    def f1(self, overlap: int, label: int | None = None) -> float:
        """Of the segments of one label, or of all. It is 1 where there are none, and none are predicted."""
        true, predicted, found = (
            counts.total() if label is None else counts[label] for counts in self._segments[overlap].all()
        )
        return 2 * found / (true + predicted) if true + predicted else 1.0

    def per_class(self) -> dict[str, dict[str, Any]]:
        """For the labels that either timeline has. A class's frame accuracy is the share of its true frames."""
        segments = self._segments[OVERLAPS[0]]
        figures = {}
        for label in [*sorted(segments.true | segments.predicted), BACKGROUND]:
            true_frames = self._frames.true[label]
            own: dict[str, Any] = {"frame_accuracy": self._frames.agreed[label] / true_frames if true_frames else None}
            if label != BACKGROUND:
                own |= {"segments": segments.true[label], "predicted": segments.predicted[label]}
                figures[self.labels[label]] = own | {f"f1_{overlap}": self.f1(overlap, label) for overlap in OVERLAPS}
            elif true_frames:
                figures[UNKNOWN] = own
        return figures

    def to_dict(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"frame_accuracy": self.frame_accuracy, "kappa": self.kappa}
        figures |= {f"f1_{overlap}": self.f1(overlap) for overlap in OVERLAPS}
        figures |= {"segments": self._segments[OVERLAPS[0]].true.total(), "scored_share": self.scored_share}
        return figures | {"per_class": self.per_class()}

    @cached_property
    def _frames(self) -> "_Counts":
        counts = _Counts()
        for strip in self.strips:
            is_scored = strip.truth != NOT_SCORED
            counts.true.update(_counted(strip.truth[is_scored]))
            counts.predicted.update(_counted(strip.predicted[is_scored]))
            counts.agreed.update(_counted(strip.truth[strip.truth == strip.predicted]))
        return counts

    @cached_property
    def _segments(self) -> dict[int, "_Counts"]:
        counts = {overlap: _Counts() for overlap in OVERLAPS}
        for strip in self.strips:
            true = _segments_in(strip.truth)
            predicted = _segments_in(np.where(strip.truth == NOT_SCORED, BACKGROUND, strip.predicted))
            best_overlaps = _best_overlaps(true, predicted)
            for overlap, own in counts.items():
                own.true.update(true[:, 2].tolist())
                own.predicted.update(predicted[:, 2].tolist())
                own.agreed.update(true[best_overlaps >= overlap / 100, 2].tolist())
        return counts


class _Counts:
    """Of frames or of segments, by label."""

    def __init__(self) -> None:
        self.true: Counter[int] = Counter()
        self.predicted: Counter[int] = Counter()
        self.agreed: Counter[int] = Counter()

    def all(self) -> tuple[Counter[int], ...]:
        return self.true, self.predicted, self.agreed


def _counted(labels: np.ndarray) -> dict[int, int]:
    values, counts = np.unique(labels, return_counts=True)
    return dict(zip(values.tolist(), counts.tolist()))


def _segments_in(frames: np.ndarray) -> np.ndarray:
    """(segments, 3): the start, end and label of each run of one action."""
    found = [(start, end, frames[start]) for start, end in runs(frames) if frames[start] >= 0]
    return np.array(found, int).reshape(-1, 3)


def _best_overlaps(true: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """For each true segment, its best among the predicted ones that overlap no other more (Lea et al. 2017)."""
    best = np.zeros(len(true))
    for start, end, label in predicted:
        near = np.arange(np.searchsorted(true[:, 1], start, "right"), np.searchsorted(true[:, 0], end))
        near = near[true[near, 2] == label]
        if len(near):
            shared = np.minimum(end, true[near, 1]) - np.maximum(start, true[near, 0])
            overlaps = shared / (np.maximum(end, true[near, 1]) - np.minimum(start, true[near, 0]))
            nearest = near[overlaps.argmax()]
            best[nearest] = max(best[nearest], overlaps.max())
    return best
