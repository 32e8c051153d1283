"""Deciding where to look for people who are not being followed yet. Looking is dear, so it is rationed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from stgcn.pose.blazepose import Square
from stgcn.pose.scene import Scene

# When to look. The seconds between two looks double from the first figure to the second, while they find nobody.
_WHOLE_FRAME_WAITS = (0.06, 0.25)
_OTHER_WAITS = (0.25, 2.0)
_SLOWER_WITH_COMPANY = 2.0  # multiplies the waits while somebody is being followed
_STALE = 8.0  # longest waits, after which a region is searched even though nothing in it has changed
_MOST_REGIONS = 2  # in one frame, except on a shot's first look

# Tiles, for the bodies too small to be found in the whole frame. A tile's side is the largest of these three.
_TILE_OF_SHORT_SIDE = 0.6
_TILE_OF_LONG_SIDE = 0.2
_SMALLEST_TILE = 96  # pixels
_LARGEST_TILE = 0.8  # of the long side; beyond it, tiles show no more than the whole frame does
_TILE_STRIDE = 0.7  # of a tile

# Change, in the scene's thumbnail.
_CHANGED = 10  # grey levels
_FEWEST_CHANGED = 3  # pixels
_MARGIN = 0.15  # of a followed person's extent: change this near them is their own
_MOVING = 12  # grey levels
_BLOB_KERNEL = np.ones((5, 3), np.uint8)  # joins the moving edges of one body, which is taller than wide
_SHORTEST_BLOB = 8  # pixels
_PARTIAL_BLOB = 0.7  # of the picture's height
_CROP_OF_BLOB = 1.3  # times its height

_Cells = tuple[slice, slice]


@dataclass
class _Region:
    """`picture` is the thumbnail at the last look."""

    square: Square
    shortest_wait: float
    longest_wait: float
    wait: float = 0.0
    looked_at: float = -math.inf
    picture: np.ndarray | None = None


def _regions(height: int, width: int) -> list[_Region]:
    """The whole frame; then tiles; then the frame on each side, for people who are lying."""
    whole = Square(width / 2, height / 2, max(height, width))
    sideways = [whole._replace(angle=-math.pi / 2), whole._replace(angle=math.pi / 2)]
    others = [_Region(square, *_OTHER_WAITS) for square in _tiles(height, width) + sideways]
    return [_Region(whole, *_WHOLE_FRAME_WAITS), *others]


def _tiles(height: int, width: int) -> list[Square]:
    short, long = sorted((height, width))
    side = max(_TILE_OF_SHORT_SIDE * short, _TILE_OF_LONG_SIDE * long, _SMALLEST_TILE)
    if side >= _LARGEST_TILE * long:
        return []

    def centres(length: int) -> np.ndarray:
        count = max(1, math.ceil((length - side) / (_TILE_STRIDE * side)) + 1)
        return np.linspace(side / 2, length - side / 2, count)

    return [Square(x, y, side) for x in centres(width) for y in centres(height)]


class Search:
    """A region is searched when something in it has changed, less often each time that finds nobody."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._regions = _regions(*scene.shape[:2])

    def hurry(self) -> None:
        """Somebody was just lost: look for them at once."""
        for region in self._regions:
            region.wait = min(region.wait, region.shortest_wait)

    def places(self, time: float, followed: Sequence[np.ndarray]) -> tuple[list[Square], list[Square]]:
        """Squares for the detector, and guesses for the landmark model. `followed` holds known people's keypoints."""
        slowness = _SLOWER_WITH_COMPANY if followed else 1.0
        due = [region for region in self._regions if time - region.looked_at >= region.wait * slowness]
        if not due:
            return [], []
        free = self._free_of(followed)
        squares: list[Square] = []
        guesses: list[Square] = []
        for region in sorted(due, key=lambda region: region.looked_at + region.wait):
            if region.picture is not None:
                if len(squares) >= _MOST_REGIONS:
                    continue
                if self._has_changed(region.square, region.picture, free):
                    region.wait = min(2 * region.wait, region.longest_wait)
                elif time - region.looked_at >= _STALE * region.longest_wait:
                    region.wait = 0.0
                else:
                    continue
            if region is self._regions[0]:
                guesses = self._guesses(region.picture, free)
            region.wait = max(region.wait, region.shortest_wait)
            region.looked_at = time
            region.picture = self._scene.picture
            squares.append(region.square)
        return squares, guesses

    def _free_of(self, followed: Sequence[np.ndarray]) -> np.ndarray:
        """The thumbnail's pixels in which no known person is."""
        free = np.ones(self._scene.picture.shape, bool)
        for keypoints in followed:
            low = keypoints[:, :2].min(0)
            high = keypoints[:, :2].max(0)
            margin = _MARGIN * (high - low).max()
            free[self._cells(low - margin, high + margin)] = False
        return free

    def _has_changed(self, square: Square, before: np.ndarray, free: np.ndarray) -> bool:
        centre = np.array([square.x, square.y])
        cells = self._cells(centre - square.side / 2, centre + square.side / 2)
        changed = (cv2.absdiff(self._scene.picture, before) > _CHANGED) & free
        return bool(np.count_nonzero(changed[cells]) >= _FEWEST_CHANGED)

    def _guesses(self, before: np.ndarray | None, free: np.ndarray) -> list[Square]:
        """The detector needs a face. Somebody blurred or seen from behind may be what moves, or fill the picture."""
        height, width = free.shape
        boxes = []
        if before is not None and (blob := self._largest_moving_blob(before, free)):
            left, _, blob_width, blob_height = blob
            boxes.append(blob)
            if blob_height < _PARTIAL_BLOB * height:  # it may be only the arms of somebody as tall as the picture
                boxes.append((left, 0, blob_width, height))
        elif free.all():
            boxes.append((0, 0, width, height))

        scale = self._scene.scale
        return [
            Square((left + wide / 2) / scale, (top + tall / 2) / scale, _CROP_OF_BLOB * tall / scale)
            for left, top, wide, tall in boxes
            if tall > _SHORTEST_BLOB
        ]

    def _largest_moving_blob(self, before: np.ndarray, free: np.ndarray) -> tuple[int, int, int, int] | None:
        """Its left, top, width and height."""
        moving = (cv2.absdiff(self._scene.picture, before) > _MOVING) & free
        _, _, statistics, _ = cv2.connectedComponentsWithStats(cv2.dilate(moving.astype(np.uint8), _BLOB_KERNEL))
        blobs = statistics[1:]  # the first is the background
        if not len(blobs):
            return None
        left, top, width, height, _ = blobs[blobs[:, cv2.CC_STAT_AREA].argmax()].tolist()
        return left, top, width, height

    def _cells(self, low: np.ndarray, high: np.ndarray) -> _Cells:
        """The thumbnail's rows and columns between two corners in the frame."""
        left, top = np.maximum(low * self._scene.scale, 0).astype(int)
        right, bottom = np.maximum(high * self._scene.scale, 0).astype(int)
        return slice(top, bottom + 1), slice(left, right + 1)
