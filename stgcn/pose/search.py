"""Deciding where to look for people who are not being followed yet. Looking is dear, so it is rationed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from stgcn.pose.blazepose import Square
from stgcn.pose.scene import Scene

_STALE = 8.0  # seconds after which a region is searched even though nothing in it has changed


@dataclass
class _Region:
    square: Square
    soonest: float  # the wait between two looks doubles from this...
    latest: float  # ...to this, while they find nobody
    wait: float = 0.0
    looked: float = -math.inf
    picture: np.ndarray | None = None


def _regions(height: int, width: int) -> list[_Region]:
    """The whole frame; then, for the bodies too small to be found in that, tiles; then the frame on its sides."""
    long, short = max(height, width), min(height, width)
    whole = Square(width / 2, height / 2, long)
    regions = [_Region(whole, 0.06, 0.25)]
    side = max(0.6 * short, 0.2 * long, 96)
    if side < 0.8 * long:
        xs, ys = (
            np.linspace(side / 2, length - side / 2, max(1, math.ceil((length - side) / (0.7 * side)) + 1))
            for length in (width, height)
        )
        regions += [_Region(Square(x, y, side), 0.25, 2.0) for x in xs for y in ys]
    regions += [_Region(whole._replace(angle=turn * math.pi / 2), 0.25, 2.0) for turn in (-1, 1)]
    return regions


class Search:
    """A region is searched when something in it has changed, less often each time that finds nobody."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._scale = scene, scene.scale
        self._regions = _regions(*scene.shape[:2])

    def hurry(self) -> None:
        """Somebody was just lost: look for them at once."""
        for region in self._regions:
            region.wait = min(region.wait, region.soonest)

    def places(self, time: float, followed: Sequence[np.ndarray]) -> tuple[list[Square], list[Square]]:
        """Squares for the detector, and guesses for the landmark model. `followed` holds known people's keypoints."""
        patience = 2.0 if followed else 1.0
        due = [region for region in self._regions if time - region.looked >= region.wait * patience]
        if not due:
            return [], []
        picture, guesses = self._scene.picture, []
        squares: list[Square] = []
        free = np.ones(picture.shape, bool)
        for keypoints in followed:
            low, high = keypoints[:, :2].min(0), keypoints[:, :2].max(0)
            margin = 0.15 * (high - low).max()
            free[self._cells(low - margin, high + margin)] = False
        for region in sorted(due, key=lambda region: region.looked + region.wait):
            x, y, side, _ = region.square
            cells = self._cells(np.array([x, y]) - side / 2, np.array([x, y]) + side / 2)
            if region.picture is not None:
                changed = np.count_nonzero((cv2.absdiff(picture, region.picture) > 10)[cells] & free[cells])
                if len(squares) >= 2 or (changed < 3 and time - region.looked < _STALE * region.latest):
                    continue
                region.wait = min(2 * region.wait, region.latest) if changed >= 3 else 0.0
            if region is self._regions[0]:
                guesses = self._guess(picture, region.picture, free)
            region.wait = max(region.wait, region.soonest)
            region.looked, region.picture = time, picture
            squares.append(region.square)
        return squares, guesses

    def _guess(self, picture: np.ndarray, before: np.ndarray | None, free: np.ndarray) -> list[Square]:
        """The detector needs a face. Somebody blurred or seen from behind may be what moves, or fill the picture."""
        height, width = picture.shape
        boxes = [(0, 0, width, height)] if free.all() else []
        if before is not None:
            moved = cv2.dilate(((cv2.absdiff(picture, before) > 12) & free).astype(np.uint8), np.ones((5, 3), np.uint8))
            count, _, blobs, _ = cv2.connectedComponentsWithStats(moved)
            if count > 1:
                left, top, wide, tall, _ = blobs[1 + blobs[1:, cv2.CC_STAT_AREA].argmax()]
                # What moves may be only the arms of somebody as tall as the picture.
                boxes = [(left, top, wide, tall), *([(left, 0, wide, height)] if tall < 0.7 * height else [])]
        places = np.array(
            [(left + wide / 2, top + tall / 2, 1.3 * tall) for left, top, wide, tall in boxes if tall > 8]
        )
        return [Square(*place) for place in (places / self._scale).tolist()]

    def _cells(self, low: np.ndarray, high: np.ndarray) -> tuple[slice, slice]:
        (left, top), (right, bottom) = (np.maximum(corner * self._scale, 0).astype(int) for corner in (low, high))
        return slice(top, bottom + 1), slice(left, right + 1)
