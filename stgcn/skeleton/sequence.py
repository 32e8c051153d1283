"""Skeletons over time: the one type that video, datasets and users' own keypoints all become."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stgcn.errors import StgcnError
from stgcn.limits import check_clip
from stgcn.skeleton.layout import Layout

RATE = 30
"""Frames a second of everything stored or windowed, and of formats that state no rate."""
LONGEST_GAP = 0.45
"""Seconds between two sightings of a joint that are still bridged by interpolation."""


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
        cls, positions: np.ndarray, layout: Layout, confidence: np.ndarray | None = None, fps: float = RATE
    ) -> "Skeletons":
        """From (frames, people, joints, 2 or 3). Joints that are all zero or not finite count as unseen."""
        with np.errstate(all="ignore"):
            positions = np.asarray(positions, np.float32)
            score = np.ones(positions.shape[:-1]) if confidence is None else confidence
            keypoints = np.concatenate([positions, np.asarray(score, np.float32)[..., None]], axis=-1)
            seen = (np.abs(keypoints) < 1e9).all(-1) & positions.any(-1) & (keypoints[..., -1] > 0)
        keypoints[~seen] = 0
        return cls(keypoints, np.arange(len(keypoints)) / fps, layout)

    @classmethod
    def of_one(cls, sightings: Iterable[tuple[float, np.ndarray]], layout: Layout) -> "Skeletons":
        """From one person's times and (joints, channels) poses."""
        times, poses = zip(*sightings)
        return cls(np.array(poses)[:, None], np.array(times), layout)

    def between(self, start: float, end: float) -> "Skeletons":
        return self.frames(slice(*np.searchsorted(self.times, (start, end))))

    def __len__(self) -> int:
        return len(self.times)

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

    def frames(self, which: slice | np.ndarray) -> "Skeletons":
        return replace(self, keypoints=self.keypoints[which], times=self.times[which])

    def trimmed(self) -> "Skeletons":
        """Without the empty frames at either end, and without people who are never seen."""
        present = np.asarray(self.seen.any(2))
        frames = np.flatnonzero(present.any(1))
        kept = self.frames(slice(frames[0], frames[-1] + 1) if len(frames) else slice(0))
        return replace(kept, keypoints=kept.keypoints[:, present.any(0)])

    def converted(self, layout: Layout) -> "Skeletons":
        """The same motion on other joints. A joint made from several is seen only if they all are."""
        if layout.joints == self.layout.joints:
            return replace(self, layout=layout)
        matrix = layout.conversion_from(self.layout)
        keypoints = matrix @ self.keypoints
        keypoints[~self.seen @ matrix.T > 0] = 0
        return Skeletons(keypoints, self.times, layout)

    def at(self, times: np.ndarray) -> "Skeletons":
        """Interpolated to other moments. Nothing is made up across a long gap, or beyond either end."""
        after = np.searchsorted(self.times, times).clip(0, len(self) - 1)
        before = (after - 1).clip(0)
        gap = self.times[after] - self.times[before]
        share = ((times - self.times[before]) / np.maximum(gap, 1e-9)).clip(0, 1).astype(np.float32)
        a, b = self.keypoints[before], self.keypoints[after]
        closest = np.where(share < 0.5, before, after)
        keypoints = a + (b - a) * share[:, None, None, None]
        keypoints = np.where(np.minimum(a, b)[..., -1:] > 0, keypoints, self.keypoints[closest])
        bridged = (
            (gap <= max(LONGEST_GAP, min(1.5 * self.interval, 1.1)))
            & (times >= self.times[0])
            & (times <= self.times[-1])
        )
        keypoints[~bridged & (np.abs(times - self.times[closest]) > 0.51 / RATE)] = 0
        return Skeletons(keypoints, times, self.layout)

    @property
    def regular_length(self) -> int:
        count = int((self.times[-1] - self.times[0]) * RATE + 1e-3) + 1
        check_clip((count, *self.keypoints.shape[1:3]), "keypoints")
        return count

    def regular(self) -> "Skeletons":
        """At `RATE` frames a second, from the first frame on."""
        if len(self) < 2 or np.allclose(np.diff(self.times), 1 / RATE):
            return self
        return self.at(self.times[0] + np.arange(self.regular_length) / RATE)


def body_size(keypoints: np.ndarray) -> np.ndarray:
    """(..., joints, channels) -> (...): the seen joints' RMS distance from their centre."""
    seen = keypoints[..., -1:] > 0
    count = np.maximum(seen.sum(-2), 1)
    offsets = (keypoints[..., :-1] - body_centre(keypoints)[..., None, :]) * seen
    return np.sqrt(((offsets**2).sum(-2) / count).sum(-1))


def body_centre(keypoints: np.ndarray) -> np.ndarray:
    """(..., joints, channels) -> (..., dims): the mean of the seen joints."""
    seen = keypoints[..., -1:] > 0
    return (keypoints[..., :-1] * seen).sum(-2) / np.maximum(seen.sum(-2), 1)


def prominence(person: Skeletons) -> float:
    """How much of a video is about this one person: their size on screen, the time they are there, and their motion."""
    track = person.at(np.arange(person.times[0], person.times[-1] + 1e-6, 0.2))
    size = body_size(track.keypoints)
    moved = np.linalg.norm(np.diff(track.keypoints[..., :-1], axis=0), axis=-1)
    moved = (moved * (track.seen[1:] & track.seen[:-1])).mean(-1)
    return float(size.sum() + 4 * np.minimum(moved, 0.25 * size[1:]).sum())
