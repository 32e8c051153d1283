"""A copy of a frame to draw on, and the partly transparent pictures that are pasted on it."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from stgcn.boxes import Box
from stgcn.output.colours import Colour
from stgcn.video.frame import Frame

# Pixels. On a tiny frame no label would be legible, so it is enlarged.
_TINY = 240  # the shorter side
_ENLARGED, _MOST_ENLARGED = 360, 1920  # the shorter side, and the longer
_SMALLEST_LETTERS = 12
_LINES_OF_TEXT = 42  # that would fit a square frame
_MARGIN = 0.5  # between the picture's edge and any text, in font sizes
_FRACTION_BITS = 4  # OpenCV takes fixed-point positions, with which slow motion does not go in steps of a pixel
_SUPERSAMPLING = 4  # of a rounded corner


class Sprite(NamedTuple):
    """A picture with premultiplied alpha. Both arrays are (height, width, 3) bytes."""

    colour: np.ndarray
    transparency: np.ndarray

    @classmethod
    def rounded(cls, picture: np.ndarray, radius: int, opacity: np.ndarray | int = 255) -> "Sprite":
        """An RGB picture with its corners rounded off. `opacity` is from 0 to 255, for each pixel or for all."""
        height, width = picture.shape[:2]
        alpha = np.full((height, width), opacity, np.uint8)
        radius = min(radius, height // 2, width // 2)
        if radius:
            for turns in range(4):
                corner = np.rot90(alpha, turns)[:radius, :radius]
                corner[:] = corner * _corner(radius)
        alphas = cv2.cvtColor(alpha, cv2.COLOR_GRAY2RGB)
        return cls(cv2.multiply(picture, alphas, scale=1 / 255), 255 - alphas)

    @property
    def width(self) -> int:
        return int(self.colour.shape[1])

    @property
    def height(self) -> int:
        return int(self.colour.shape[0])


@lru_cache(32)
def _corner(radius: int) -> np.ndarray:
    """(radius, radius): how much of each pixel lies within a top left corner."""
    offsets = 1 - (np.arange(radius * _SUPERSAMPLING) + 0.5) / (radius * _SUPERSAMPLING)
    within = np.hypot(offsets, offsets[:, None]) <= 1
    return np.asarray(within.reshape(radius, _SUPERSAMPLING, radius, _SUPERSAMPLING).mean((1, 3)))


def plain(width: int, height: int, colour: Colour) -> np.ndarray:
    """An RGB picture of one colour."""
    return np.tile(np.array(colour, np.uint8), (height, width, 1))


class Canvas:
    """`letters` is the font size that suits the picture, and `bounds` the part of it where text may go."""

    def __init__(self, frame: Frame, mirror: bool = False) -> None:
        short, long = sorted(frame.image.shape[:2])
        zoom = 1.0
        image = frame.image
        if short < _TINY:
            zoom = min(_ENLARGED / short, _MOST_ENLARGED / long)
            image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        self.image = cv2.flip(image, 1) if mirror else image.copy()
        self.height, self.width = self.image.shape[:2]
        self.letters = max(_SMALLEST_LETTERS, round((self.height * self.width) ** 0.5 / _LINES_OF_TEXT))
        margin = min(round(_MARGIN * self.letters), min(self.height, self.width) // 4)
        self.bounds = Box(0, 0, self.width, self.height).grown(-margin)
        self._mirror = mirror
        self._from_source = zoom / frame.scale

    def pixels(self, keypoints: np.ndarray) -> np.ndarray:
        """(joints, 2): where keypoints in the source's pixels lie on the canvas."""
        points = keypoints[:, :2].astype(float) * self._from_source
        if self._mirror:
            points[:, 0] = self.width - 1 - points[:, 0]
        return points

    def lines(self, lines: np.ndarray, colour: Colour, thickness: int) -> None:
        """`lines` is (lines, points, 2)."""
        cv2.polylines(self.image, list(_fixed_point(lines)), False, colour, thickness, cv2.LINE_AA, _FRACTION_BITS)

    def dots(self, centres: np.ndarray, radius: float, colour: Colour) -> None:
        """`centres` is (dots, 2)."""
        fixed_radius = round(radius * 2**_FRACTION_BITS)
        for centre in _fixed_point(centres).tolist():
            cv2.circle(self.image, centre, fixed_radius, colour, cv2.FILLED, cv2.LINE_AA, _FRACTION_BITS)

    def fill(self, box: Box, colour: Colour) -> None:
        cv2.rectangle(self.image, (box.left, box.top), (box.right - 1, box.bottom - 1), colour, cv2.FILLED)

    def paste(self, sprite: Sprite, left: int, top: int) -> None:
        """Whatever falls outside the picture is cut off."""
        box = Box.at(left, top, sprite.width, sprite.height)
        if not box.overlap(Box(0, 0, self.width, self.height)):
            return
        behind = self.image[max(0, top) : box.bottom, max(0, left) : box.right]
        shown = np.s_[max(0, -top) : self.height - top, max(0, -left) : self.width - left]
        showing_through = cv2.multiply(behind, sprite.transparency[shown], scale=1 / 255)
        behind[:] = cv2.add(showing_through, sprite.colour[shown])


def _fixed_point(points: np.ndarray) -> np.ndarray:
    return np.asarray(np.rint(points * 2**_FRACTION_BITS), np.int32)
