"""Poses made fit for finding repetitions in, and the differences between them. An unseen joint is NaN."""

from collections import deque
from typing import NamedTuple

import numpy as np

from stgcn.skeleton.layout import Layout

_Y = 1
_FEWEST_JOINTS = 4

# From one pose to the next, only a cut does this:
_CUT_JUMP = 1.5  # body sizes
_CUT_ZOOM = 1.35
_MOST_SCALE = 1000


class Shape(NamedTuple):
    time: float
    points: np.ndarray  # (joints, dims)


class Shaper:
    """Steadies one person's poses, and makes them blind to left and right and to cuts.

    `inertia` is the share of the last shape that stays in the next.
    """

    def __init__(self, layout: Layout, inertia: float) -> None:
        self._inertia = inertia
        self._other_side = np.array(layout.mirrored)
        self._side = np.sign(self._other_side - np.arange(len(layout)))[:, None]  # 1 and -1 for a pair, 0 between them
        self._last_three: deque[Shape] = deque(maxlen=3)
        self._steadied: np.ndarray | None = None
        self._scale = 1.0  # these two take the present shot to the first
        self._shift: np.ndarray | float = 0.0

    def push(self, time: float, keypoints: np.ndarray) -> Shape | None:
        """The shape of the pose before this one, since a glitch shows only by what follows it."""
        seen = keypoints[:, -1] > 0
        if seen.sum() < min(_FEWEST_JOINTS, len(seen)):
            return None
        self._last_three.append(Shape(time, self._sideless(np.where(seen[:, None], keypoints[:, :-1], np.nan))))
        if len(self._last_three) < 3:
            return self._last_three[0] if len(self._last_three) == 1 else None

        before, middle, after = (shape.points for shape in self._last_three)
        points = np.fmax(np.fmin(before, middle), np.fmin(np.fmax(before, middle), after))  # the median
        points = points * self._scale + self._shift
        if self._steadied is not None:
            points = self._across_a_cut(self._steadied, points)
            points += self._inertia * np.nan_to_num(self._steadied - points)
        self._steadied = points
        return Shape(self._last_three[1].time, points)

    def _across_a_cut(self, before: np.ndarray, points: np.ndarray) -> np.ndarray:
        """After a cut, `points` and all later ones are moved and scaled to where the body was `before`."""
        in_both = np.isfinite(before[:, 0] + points[:, 0])
        if in_both.sum() < _FEWEST_JOINTS:
            return points
        old, new = before[in_both], points[in_both]
        old_size, new_size = (np.sqrt(one.var(0).sum()) + 1e-9 for one in (old, new))
        has_jumped = np.linalg.norm(new.mean(0) - old.mean(0)) > _CUT_JUMP * old_size
        if not has_jumped and 1 / _CUT_ZOOM < new_size / old_size < _CUT_ZOOM:
            return points
        scale = old_size / new_size
        shift = old.mean(0) - scale * new.mean(0)
        if not 1 / _MOST_SCALE < self._scale * scale < _MOST_SCALE:  # many zooms have added up, so begin afresh
            scale = 1 / self._scale
            shift = -self._shift * scale
        self._scale *= scale
        self._shift = self._shift * scale + shift
        return points * scale + shift

    def _sideless(self, points: np.ndarray) -> np.ndarray:
        """Each pair of joints as its middle, and how far apart the two are along the body.

        So limbs that take turns count alike, and legs that only swing past each other, as in walking, do not count.
        """
        twins = points[self._other_side]
        own = np.where(np.isnan(points), twins, points)
        twins = np.where(np.isnan(twins), points, twins)

        spread = points[np.isfinite(points[:, 0])].var(0)
        levelness = 1 - spread[_Y] / max(spread.sum(), 1e-12)
        along_the_body = np.full(points.shape[1], levelness**2)
        along_the_body[_Y] = 1
        return (own + twins) / 2 + self._side * along_the_body * np.abs(own - twins) / 2


def offsets_from(own: np.ndarray, others: np.ndarray, rise: float) -> np.ndarray:
    """(shapes, joints, dims): from the points `own` to each of `others`, in body sizes, on the joints that both have.

    Each is centred, so a camera that moves matters little. A change of size counts half, and the whole
    body's going up or down `rise` times.
    """
    in_both = np.isfinite(others[..., :1] + own[:, :1])  # (shapes, joints, 1)
    count = np.maximum(in_both.sum(1, keepdims=True), 1)

    def measured(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        points = np.where(in_both, points, 0)
        centre = points.sum(1, keepdims=True) / count
        centred = (points - centre) * in_both
        return centred, centre, np.sqrt(np.square(centred).sum((1, 2), keepdims=True) / count) + 1e-9

    theirs, their_centre, their_size = measured(others)
    ours, our_centre, our_size = measured(own)
    size = (their_size + our_size) / 2
    offsets = 2 * (theirs / (their_size + size) - ours / (our_size + size))
    offsets[..., _Y : _Y + 1] += rise * (their_centre - our_centre)[..., _Y : _Y + 1] / size * in_both
    return offsets * np.sqrt(len(own) / count)  # as if the missing joints had moved as much


def travel(before: np.ndarray, after: np.ndarray) -> float:
    """How far a body has gone across the picture, in its own sizes."""
    in_both = np.isfinite(before[:, 0] + after[:, 0])
    if not in_both.any():
        return 0.0
    size = np.sqrt(after[in_both].var(0).sum()) + 1e-9
    return float(abs((after - before)[in_both, 0].mean()) / size)


def lengths(offsets: np.ndarray) -> np.ndarray:
    """(..., joints, dims) -> (...): the RMS over the joints."""
    return np.sqrt(np.square(offsets).sum(-1).mean(-1))
