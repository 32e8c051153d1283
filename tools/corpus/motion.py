"""A labelled piece of motion, and the measurements by which motion is labelled."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import uniform_filter1d

from stgcn.skeleton.sequence import RATE

SHOULDERS, WRISTS, HIPS, KNEES, ANKLES = ([i, i + 1] for i in (1, 5, 7, 9, 11))
ARMS = [3, 4, 5, 6]


@dataclass
class Motion:
    """`points` is (frames, 13, 3); z is 0 for 2D sources, and an unseen joint is NaN.

    `performer` is empty for motion made from angles alone. `kind` says what an `unknown` motion is.
    """

    label: str
    points: np.ndarray
    source: str
    performer: str
    name: str
    kind: str = ""


def retimed(points: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """At fractional frames; the first and last poses hold beyond the ends."""
    positions = positions.clip(0, len(points) - 1)
    low = positions.astype(int)
    share = (positions - low)[:, None, None]
    return points[low] * (1 - share) + points[np.ceil(positions).astype(int)] * share


def faster(points: np.ndarray, factor: float) -> np.ndarray:
    return retimed(points, np.arange(0, len(points) - 1, factor))


def around(points: np.ndarray, frame: float, seconds: float = 2.5) -> np.ndarray:
    half = round(seconds * RATE / 2)
    return points[max(0, int(frame) - half) : int(frame) + half]


def to_and_fro(points: np.ndarray, frames: int = 130) -> np.ndarray:
    """One repetition of a reversible exercise, made into several."""
    return np.pad(points, ((0, max(0, frames - len(points))), (0, 0), (0, 0)), "reflect")


def runs(flags: np.ndarray, shortest: float = 0.0) -> Iterator[tuple[int, int]]:
    """The stretches where `flags` holds for at least `shortest` seconds."""
    edges = np.flatnonzero(np.diff(flags.astype(int), prepend=0, append=0)).reshape(-1, 2)
    return ((start, end) for start, end in edges.tolist() if end - start >= shortest * RATE)


def pieces(points: np.ndarray, flags: np.ndarray, shortest: float, most: int) -> list[np.ndarray]:
    """Up to `most` pieces of about four seconds, spread over where `flags` holds."""
    found = [
        piece
        for start, end in runs(flags, shortest)
        for piece in np.array_split(points[start:end], (end - start) // 120 or 1)
    ]
    return found[:: -(-len(found) // most) or 1]


class Kinematics:
    """Per-frame measurements of a 3D take, in units of its performer's leg."""

    def __init__(self, points: np.ndarray) -> None:
        leg = np.linalg.norm(points[:, HIPS] - points[:, KNEES], axis=-1) + np.linalg.norm(
            points[:, KNEES] - points[:, ANKLES], axis=-1
        )
        self.points = points / np.median(leg)
        self.hips = self.points[:, HIPS].mean(1)
        self.tilt = _from_vertical(self.points[:, SHOULDERS].mean(1) - self.hips)
        self.thighs = _from_vertical(self.points[:, HIPS] - self.points[:, KNEES])
        self.lowest = self.points[:, ANKLES, 1].min(1)
        self.hip_height = self.hips[:, 1] - self.lowest
        self.travel = np.linalg.norm(_velocity(self.hips, 15)[:, ::2], axis=-1)
        self.rise = _velocity(self.hips, 3)[:, 1]

    def speed(self, joints: list[int], smoothing: int = 15) -> np.ndarray:
        """Of the fastest of `joints`, relative to the hips."""
        relative = _velocity(self.points[:, joints] - self.hips[:, None], 3)
        return uniform_filter1d(np.linalg.norm(relative, axis=-1).max(1), smoothing)

    @cached_property
    def upright(self) -> np.ndarray:
        return (self.tilt < 0.4) & (self.hip_height > 0.9) & (self.thighs.max(1) < 0.5)

    @cached_property
    def seated(self) -> np.ndarray:
        return (self.thighs.min(1) > 0.85) & (self.tilt < 0.9) & (self.hip_height < 0.8) & (np.abs(self.rise) < 0.12)

    @cached_property
    def lying(self) -> np.ndarray:
        return (
            (self.tilt > 1.2)
            & (np.ptp(self.points[:, [0, *HIPS, *SHOULDERS], 1], axis=1) < 0.45)
            & (self.hip_height < 0.3)
        )

    @cached_property
    def planted(self) -> np.ndarray:
        return (self.travel < 0.2) & (self.speed(ANKLES) < 0.3)

    @cached_property
    def calm(self) -> np.ndarray:
        return self.planted & (self.speed(WRISTS) < 0.35) & (self.speed([0]) < 0.2)

    @cached_property
    def hands_up(self) -> np.ndarray:
        return self.points[:, WRISTS, 1].max(1) > self.points[:, SHOULDERS, 1].mean(1) - 0.12


def _velocity(values: np.ndarray, smoothing: int) -> np.ndarray:
    return uniform_filter1d(np.gradient(values, axis=0), smoothing, axis=0) * RATE


def _from_vertical(vectors: np.ndarray) -> np.ndarray:
    return np.arccos((vectors[..., 1] / np.linalg.norm(vectors, axis=-1)).clip(-1, 1))
