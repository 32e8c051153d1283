"""A labelled piece of motion, and ways to cut and retime one. `points` is always (frames, 13, 3)."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import RATE, Skeletons
from stgcn.timeline.segments import runs

_EVENT_SECONDS = 2.5  # the clip around a single event, such as a kick
_PIECE_FRAMES = 120  # a long stretch of one action is divided into pieces of at least this
_EXERCISE_FRAMES = 130  # a single repetition is played to and fro until it fills this

_PICTURE_TO_SPACE = np.array([1, -1, 0], np.float32)  # its y points down, and the confidence gives way to a z of 0


@dataclass
class Motion:
    action: str
    """A label, or a kind of motion that has none."""
    points: np.ndarray
    """(frames, 13, 3); z is 0 for 2D sources, and an unseen joint is NaN."""
    source: str
    performer: str
    """A person or a recording; empty for motion made from angles alone."""
    name: str
    share: float = 1.0
    """Of one clip. The pieces of a real video share its weight."""


def points_of(skeletons: Skeletons) -> np.ndarray:
    """The first person, as `Motion.points`."""
    keypoints = skeletons.converted(get_layout("body13")).regular().keypoints[:, 0]  # (frames, 13, channels)
    points = keypoints[..., :3]
    if skeletons.dims == 2:
        points = points * _PICTURE_TO_SPACE
    seen = keypoints[..., -1:] > 0
    return np.where(seen, points, np.nan)


def skeletons_of(points: np.ndarray) -> Skeletons:
    """`Motion.points`, as they are stored."""
    one_person = points[:, None]
    return Skeletons.of(one_person, get_layout("body13"), np.ones(one_person.shape[:-1]))


def faster(points: np.ndarray, factor: float) -> np.ndarray:
    """Played `factor` times as fast, with poses interpolated between frames."""
    last = len(points) - 1
    positions = np.arange(0, last, factor).clip(0, last)
    before = positions.astype(int)
    after = np.ceil(positions).astype(int)
    share = (positions - before)[:, None, None]
    return points[before] * (1 - share) + points[after] * share


def around(points: np.ndarray, frame: float) -> np.ndarray:
    """The clip of an event that happens at `frame`."""
    half = round(_EVENT_SECONDS * RATE / 2)
    start = max(0, int(frame) - half)
    return points[start : int(frame) + half]


def to_and_fro(points: np.ndarray, frames: int = _EXERCISE_FRAMES) -> np.ndarray:
    """Played forwards and backwards in turn, until there are at least `frames`."""
    return _lengthened(points, frames, "reflect")


def held(points: np.ndarray, frames: int) -> np.ndarray:
    """With the last pose held, until there are at least `frames`."""
    return _lengthened(points, frames, "edge")


def _lengthened(points: np.ndarray, frames: int, mode: Literal["reflect", "edge"]) -> np.ndarray:
    missing = max(0, frames - len(points))
    return np.pad(points, ((0, missing), (0, 0), (0, 0)), mode)


def stretches(flags: np.ndarray) -> list[tuple[int, int]]:
    """The start and end of each run of frames in which `flags` holds."""
    return [(start, end) for start, end in runs(flags) if flags[start]]


def pieces(points: np.ndarray, flags: np.ndarray, least_seconds: float, most: int) -> list[np.ndarray]:
    """Up to `most` pieces, spread evenly over the stretches in which `flags` holds for `least_seconds` or more."""
    found = []
    for start, end in stretches(flags):
        frames = end - start
        if frames >= least_seconds * RATE:
            found += np.array_split(points[start:end], max(1, frames // _PIECE_FRAMES))
    step = max(1, math.ceil(len(found) / most))
    return found[::step]
