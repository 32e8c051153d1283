"""Upright rectangles on a picture, and finding room for one among others."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Box(NamedTuple):
    """In whole pixels. `right` and `bottom` lie just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def at(cls, left: float, top: float, width: int, height: int) -> "Box":
        return cls(round(left), round(top), round(left) + width, round(top) + height)

    @classmethod
    def around(cls, points: np.ndarray) -> "Box":
        """Of (points, 2)."""
        left, top = points.min(0).tolist()
        right, bottom = points.max(0).tolist()
        return cls(math.floor(left), math.floor(top), math.floor(right) + 1, math.floor(bottom) + 1)

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def grown(self, margin: int) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def overlap(self, other: "Box") -> int:
        """The area that the two share."""
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(0, width) * max(0, height)

    def iou(self, other: "Box") -> float:
        shared = self.overlap(other)
        return shared / max(1, self.width * self.height + other.width * other.height - shared)

    def nearest_to(self, point: np.ndarray) -> np.ndarray:
        """The point of the box that is nearest to (x, y)."""
        x, y = point.tolist()
        return np.array([min(max(x, self.left), self.right), min(max(y, self.top), self.bottom)])

    def moved_inside(self, bounds: "Box") -> "Box":
        left = max(bounds.left, min(self.left, bounds.right - self.width))
        top = max(bounds.top, min(self.top, bounds.bottom - self.height))
        return Box.at(left, top, self.width, self.height)


def nearest_free(wanted: Box, obstacles: Sequence[Box], bounds: Box) -> Box | None:
    """`wanted`, moved as little as it takes to lie in `bounds` and on no obstacle. None if there is no such place."""
    inside = wanted.moved_inside(bounds)
    if not any(inside.overlap(obstacle) for obstacle in obstacles):
        return inside

    # Along each axis, the nearest free place is either where the box is now or flush against an obstacle.
    lefts, tops, rights, bottoms = np.array(obstacles).T
    last_x = max(bounds.left, bounds.right - wanted.width)
    last_y = max(bounds.top, bounds.bottom - wanted.height)
    xs = np.concatenate([[inside.left], lefts - wanted.width, rights]).clip(bounds.left, last_x)[:, None]
    ys = np.concatenate([[inside.top], tops - wanted.height, bottoms]).clip(bounds.top, last_y)[:, None]
    meets_across = (xs < rights) & (lefts < xs + wanted.width)  # (xs, obstacles)
    meets_down = (ys < bottoms) & (tops < ys + wanted.height)  # (ys, obstacles)
    blocked = meets_across @ meets_down.T  # (xs, ys)
    if blocked.all():
        return None
    distances = np.hypot(xs - inside.left, ys.T - inside.top)
    distances[blocked] = np.inf
    column, row = np.unravel_index(distances.argmin(), distances.shape)
    return Box.at(xs[column].item(), ys[row].item(), wanted.width, wanted.height)
