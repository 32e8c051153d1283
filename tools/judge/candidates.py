"""Poses such as a search turns up, on people and on things."""

import math
from collections.abc import Iterator

import numpy as np

from stgcn.pose.blazepose import Pose, Runtime, Square
from stgcn.pose.judge import is_possible
from tools.judge.stills import Still

_LOOKS = 3  # at each place, since the model settles on things just as it does on people

# How many places of each kind, in one still.
_DETECTIONS = 4
_BLIND_CROPS = 2
_BOXES = 2
_BACKGROUND_TILES = 2
_BACKGROUND_CROPS = 4

_ANGLES = (0, math.pi / 2, -math.pi / 2, math.pi)
_ANGLE_SHARES = (0.7, 0.12, 0.12, 0.06)
_TRIES = 20  # to find a place that is away from everybody
_AWAY = 0.2  # of a crop's side, from its centre to the nearest box


def candidates(runtime: Runtime, still: Still, random: np.random.Generator) -> Iterator[Pose]:
    """From each of many places, the poses that the model gives as it is left to centre itself."""
    for square in _places(runtime, still, random):
        for _ in range(_LOOKS):
            (pose,) = runtime.landmarks(still.image, [square])
            if not is_possible(pose, still.image.shape):
                break
            yield pose
            square = pose.square


def _places(runtime: Runtime, still: Still, random: np.random.Generator) -> Iterator[Square]:
    """At detections, at the teacher's boxes, anywhere, and in the background."""
    height, width = still.image.shape[:2]

    def anywhere(least: float, most: float) -> Square:
        """Its side is between these shares of the picture's shorter one."""
        x, y = random.uniform(0.1, 0.9, 2) * (width, height)
        side = min(height, width) * math.exp(random.uniform(math.log(least), math.log(most)))
        return Square(x, y, side, random.choice(_ANGLES, p=_ANGLE_SHARES))

    def in_the_background(count: int, least: float, most: float) -> list[Square]:
        tried = (anywhere(least, most) for _ in range(_TRIES))
        return [square for square in tried if _is_away(square, still.boxes)][:count]

    def detections(regions: list[Square]) -> list[Square]:
        return [one.square for found in runtime.detect(still.image, regions) for one in found][:_DETECTIONS]

    yield from detections([Square(width / 2, height / 2, max(height, width)), anywhere(0.5, 1)])
    for left, top, right, bottom, _ in random.permutation(still.boxes)[:_BOXES]:
        side = random.uniform(1.2, 1.6) * max(right - left, bottom - top)
        yield Square((left + right) / 2, (top + bottom) / 2, side)
    yield Square(width / 2, height, 2.2 * height)  # somebody from the waist up
    yield from (anywhere(0.3, 2) for _ in range(_BLIND_CROPS))
    yield from detections(in_the_background(_BACKGROUND_TILES, 0.4, 0.8))
    yield from in_the_background(_BACKGROUND_CROPS, 0.3, 1.2)


def _is_away(square: Square, boxes: np.ndarray) -> bool:
    centre = np.array([square.x, square.y])
    gaps = np.maximum(boxes[:, :2] - centre, centre - boxes[:, 2:4]).max(1)
    return bool((gaps > _AWAY * square.side).all())
