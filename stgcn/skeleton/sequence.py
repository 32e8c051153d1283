"""Skeletons over time: the one type that video, datasets and users' own keypoints all become."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stgcn.errors import StgcnError
from stgcn.limits import check_clip
from stgcn.samples import sample_of
from stgcn.skeleton.conversion import conversion
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.visibility import Size, is_seen

RATE = 30
"""Frames a second of everything stored or windowed, and of formats that state no rate."""
LONGEST_GAP = 0.45  # seconds between two sightings that are still bridged by interpolation
LONGEST_INTERVAL = 1.1
"""Seconds between the frames of the slowest recording that still shows motion; its every gap is bridged."""
_BLOCK = 1 << 18  # keypoints worked on at once, so that a long clip needs little more memory than its own


@dataclass(frozen=True, eq=False)
class Skeletons:
    """`keypoints` is (frames, people, joints, channels): x, y, then z if there is one, then confidence.

    2D is in pixels with y down; 3D has y up. A confidence of 0 means unseen. `times` is in seconds.
    """

    keypoints: np.ndarray
    times: np.ndarray
    layout: Layout

    def __post_init__(self) -> None:
        shape = self.keypoints.shape
        if len(shape) != 4 or shape[2] != len(self.layout) or shape[3] not in (3, 4):
            raise StgcnError(f"keypoints of shape {shape} are not (frames, people, {len(self.layout)}, 3 or 4)")
        if self.times.shape != shape[:1] or not (np.diff(self.times) > 0).all():
            raise StgcnError("times must rise, with one for each frame")

    @classmethod
    def of(
        cls,
        positions: np.ndarray,
        layout: Layout,
        confidence: np.ndarray | None = None,
        fps: float = RATE,
        size: Size | None = None,
    ) -> "Skeletons":
        """From another tool's (frames, people, joints, 2 or 3), with the unseen joints made all zero.

        `confidence` is (frames, people, joints). Joints outside a picture of `size` are unseen too.
        """
        positions = np.asarray(positions)
        keypoints = np.empty((*positions.shape[:-1], positions.shape[-1] + 1), np.float32)
        with np.errstate(all="ignore"):  # what overflows is unseen
            keypoints[..., :-1] = positions
            keypoints[..., -1] = 1 if confidence is None else confidence
        skeletons = cls(keypoints, np.arange(len(keypoints)) / fps, layout)
        for block in skeletons._blocks(len(keypoints)):
            keypoints[block][~is_seen(keypoints[block], size)] = 0
        return skeletons

    @classmethod
    def of_one(cls, sightings: Iterable[tuple[float, np.ndarray]], layout: Layout) -> "Skeletons":
        """From one person's times and (joints, channels) poses."""
        times, poses = zip(*sightings)
        return cls(np.array(poses)[:, None], np.array(times), layout)

    def __len__(self) -> int:
        return len(self.times)

    @property
    def people(self) -> int:
        return self.keypoints.shape[1]

    @property
    def dims(self) -> int:
        return self.keypoints.shape[-1] - 1

    @cached_property
    def interval(self) -> float:
        """The usual seconds between frames."""
        return float(np.median(np.diff(self.times))) if len(self) > 1 else 1 / RATE

    @property
    def seen(self) -> np.ndarray:
        """(frames, people, joints)"""
        return self.keypoints[..., -1] > 0

    @property
    def present(self) -> np.ndarray:
        """(frames, people): whether any of their joints is seen."""
        return np.asarray(self.seen.any(2))

    def frames(self, which: slice | np.ndarray) -> "Skeletons":
        return replace(self, keypoints=self.keypoints[which], times=self.times[which])

    def sample(self, most: int) -> "Skeletons":
        """At most so many of the frames that have somebody in them, from all over."""
        return self.frames(sample_of(np.flatnonzero(self.present.any(1)), most))

    def between(self, start: float, end: float) -> "Skeletons":
        return self.frames(slice(*np.searchsorted(self.times, (start, end))))

    def person(self, index: int) -> "Skeletons":
        return replace(self, keypoints=self.keypoints[:, index : index + 1])

    def retimed(self, factor: float) -> "Skeletons":
        """With every time multiplied by `factor`."""
        return replace(self, times=self.times * factor)

    def trimmed(self) -> "Skeletons":
        """Without the empty frames at either end, and without people who are never seen."""
        present = self.present
        filled = np.flatnonzero(present.any(1))
        kept = self.frames(slice(filled[0], filled[-1] + 1) if len(filled) else slice(0))
        ever_seen = present.any(0)
        if ever_seen.all():
            return kept
        return replace(kept, keypoints=kept.keypoints[:, ever_seen])

    def converted(self, layout: Layout) -> "Skeletons":
        """The same motion on other joints."""
        if layout.joints == self.layout.joints:
            return replace(self, layout=layout)
        return Skeletons(conversion(self.layout, layout)(self.keypoints), self.times, layout)

    def at(self, times: np.ndarray) -> "Skeletons":
        """Interpolated to other moments. Nothing is made up across a long gap, or beyond either end."""
        keypoints = np.empty((len(times), *self.keypoints.shape[1:]), np.result_type(self.keypoints, np.float32))
        for block in self._blocks(len(times)):
            keypoints[block] = self._interpolated(times[block])
        return Skeletons(keypoints, times, self.layout)

    @property
    def regular_length(self) -> int:
        """How many frames there would be at `RATE`."""
        count = int((self.times[-1] - self.times[0]) * RATE + 1e-3) + 1
        check_clip((count, self.people, len(self.layout)), "keypoints")
        return count

    def regular(self) -> "Skeletons":
        """At `RATE` frames a second, from the first frame on."""
        if len(self) < 2 or np.allclose(np.diff(self.times), 1 / RATE):
            return self
        return self.at(self.times[0] + np.arange(self.regular_length) / RATE)

    def _interpolated(self, times: np.ndarray) -> np.ndarray:
        after = np.searchsorted(self.times, times).clip(0, len(self) - 1)
        before = (after - 1).clip(0)
        gap = self.times[after] - self.times[before]
        share = ((times - self.times[before]) / np.maximum(gap, 1e-9)).clip(0, 1).astype(np.float32)
        closest = np.where(share < 0.5, before, after)

        earlier, later = self.keypoints[before], self.keypoints[after]
        blend = earlier + (later - earlier) * share[:, None, None, None]
        seen_in_both = np.minimum(earlier[..., -1:], later[..., -1:]) > 0
        keypoints = np.where(seen_in_both, blend, self.keypoints[closest])

        longest_gap = max(LONGEST_GAP, min(1.5 * self.interval, LONGEST_INTERVAL))
        bridged = (gap <= longest_gap) & (times >= self.times[0]) & (times <= self.times[-1])
        beside_a_frame = np.abs(times - self.times[closest]) <= 0.51 / RATE
        keypoints[~(bridged | beside_a_frame)] = 0
        return keypoints

    def _blocks(self, frames: int) -> Iterator[slice]:
        step = _BLOCK // max(1, self.people * len(self.layout)) + 1
        return (slice(start, start + step) for start in range(0, frames, step))


def body_centre(keypoints: np.ndarray) -> np.ndarray:
    """(..., joints, channels) -> (..., dims): the mean of the seen joints."""
    seen = keypoints[..., -1:] > 0
    return (keypoints[..., :-1] * seen).sum(-2) / np.maximum(seen.sum(-2), 1)


def body_size(keypoints: np.ndarray) -> np.ndarray:
    """(..., joints, channels) -> (...): the seen joints' RMS distance from their centre."""
    seen = keypoints[..., -1:] > 0
    offsets = (keypoints[..., :-1] - body_centre(keypoints)[..., None, :]) * seen
    variances = (offsets**2).sum(-2) / np.maximum(seen.sum(-2), 1)
    return np.sqrt(variances.sum(-1))
