"""The squares of a picture in which people are looked for."""

import math
from dataclasses import dataclass

import numpy as np

from stgcn.pose.blazepose import Square

# Tiles, for the bodies too small to be found in the whole frame. A tile's side is the largest of these three.
_TILE_OF_SHORT_SIDE = 0.6
_TILE_OF_LONG_SIDE = 0.2
_SMALLEST_TILE = 96  # pixels
_LARGEST_TILE = 0.8  # of the long side; beyond it, tiles show no more than the whole frame does
_TILE_STRIDE = 0.7  # of a tile

# Around a box.
_CROP_OF_BOX = 1.3  # times its longer side
_REGION_OF_CROP = 1.5
_LYING = 1.2  # its width over its height
_SIDEWAYS = (math.pi / 2, -math.pi / 2)


@dataclass
class Place:
    """A square for the detector; or, if `blind`, for the landmark model, which needs no face but must start near.

    `share` is how often it is searched, against the others. `picture` is the scene's thumbnail at the last look.
    """

    square: Square
    share: float = 1.0
    blind: bool = False
    looked_at: float = -math.inf
    picture: np.ndarray | None = None


def places_in(height: int, width: int, time: float) -> list[Place]:
    """For a shot that starts at `time`. The whole frame is first."""
    whole = Square(width / 2, height / 2, max(height, width))
    tiles = _tiles(height, width)
    standing = whole._replace(side=1.2 * min(height, 1.5 * width))
    waist_up = Square(width / 2, height, 2.2 * height)
    places = [
        Place(whole, share=4),
        Place(standing, share=2, blind=True),
        Place(waist_up, blind=True),
        *(Place(tile) for tile in tiles),
        *(Place(standing._replace(x=across * width), blind=True) for across in (0.28, 0.72)),
        *(Place(whole._replace(y=0.6 * height, angle=angle), share=0.7, blind=True) for angle in _SIDEWAYS),
        Place(standing._replace(angle=math.pi), share=0.5, blind=True),
        *(Place(tile, share=0.5, blind=True) for tile in tiles),
    ]
    for rank, place in enumerate(places):  # overdue by so much that they are first searched in this order
        place.looked_at = time - (2 - rank / len(places)) / place.share
    return places


def around(box: np.ndarray, lying_too: bool) -> tuple[Square, list[Square]]:
    """A region for the detector and crops for the landmark model, for a box that may hold a body."""
    left, top, width, height = box
    upright = Square(left + width / 2, top + height / 2, _CROP_OF_BOX * max(width, height))
    region = upright._replace(side=max(_REGION_OF_CROP * upright.side, _SMALLEST_TILE))
    if lying_too and width > _LYING * height:
        return region, [upright, *(upright._replace(angle=angle) for angle in _SIDEWAYS)]
    return region, [upright]


def _tiles(height: int, width: int) -> list[Square]:
    """From the middle of the picture outwards, and the upper of two first: that is where faces are."""
    short, long = sorted((height, width))
    side = max(_TILE_OF_SHORT_SIDE * short, _TILE_OF_LONG_SIDE * long, _SMALLEST_TILE)
    if side >= _LARGEST_TILE * long:
        return []

    def centres(length: int) -> np.ndarray:
        count = max(1, math.ceil((length - side) / (_TILE_STRIDE * side)) + 1)
        return np.linspace(side / 2, length - side / 2, count)

    tiles = [Square(x, y, side) for x in centres(width) for y in centres(height)]
    return sorted(tiles, key=Square(width / 2, 0.4 * height, side).distance)
