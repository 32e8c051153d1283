"""Which way up a frame is shown, and where it lies on the one canvas that all frames of a video share."""

from dataclasses import dataclass
from typing import NamedTuple

import av
import cv2
import numpy as np

LONGEST_SIDE = 1920
"""Larger frames are shrunk to this: the pose models look at 256 px crops."""


class Size(NamedTuple):
    width: float
    height: float


@dataclass(frozen=True)
class Orientation:
    """One of the eight ways to turn and mirror a picture. The flips come after the transposition."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, matrix: bytes) -> "Orientation":
        """What a display matrix asks for, to the nearest quarter turn."""
        # The stored pixel (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
        if abs(b) + abs(c) > abs(a) + abs(d):
            return cls(transpose=True, flip_x=c < 0, flip_y=b < 0)
        return cls(flip_x=a < 0, flip_y=d < 0)

    def apply(self, image: np.ndarray) -> np.ndarray:
        if self.transpose:
            image = cv2.transpose(image)
        if self.flip_x:
            image = cv2.flip(image, 1)
        if self.flip_y:
            image = cv2.flip(image, 0)
        return image


@dataclass(frozen=True)
class Display:
    """How a stored frame is meant to be shown. `pixel_aspect` is a pixel's width over its height."""

    pixel_aspect: float
    orientation: Orientation

    def size_of(self, decoded: av.VideoFrame) -> Size:
        """Its size once it is upright and has square pixels."""
        width = decoded.width * self.pixel_aspect
        if self.orientation.transpose:
            return Size(decoded.height, width)
        return Size(width, decoded.height)


@dataclass(frozen=True)
class Canvas:
    """The size at which all frames of a video come out. `scale` turns its pixels into those of the source.

    A video may change its size or shape as it goes. On one canvas, people keep their place and their proportions.
    """

    width: int
    height: int
    scale: float = 1.0

    @classmethod
    def around(cls, first: Size) -> "Canvas":
        """The canvas of a video whose first frame is shown at this size."""
        scale = max(1.0, max(first) / LONGEST_SIDE)
        return cls(_whole_pixels(first.width / scale), _whole_pixels(first.height / scale), scale)

    def fit(self, size: Size) -> tuple[int, int]:
        """The largest (width, height) of the same shape as `size` that the canvas holds."""
        zoom = min(self.width / size.width, self.height / size.height)
        width = size.width * zoom
        height = size.height * zoom
        # The canvas's sides were rounded, so a picture that fills it can fall short by half a pixel of each.
        rounding = 0.5 / self.width + 0.5 / self.height
        if min(width / self.width, height / self.height) >= 1 - 2 * rounding:
            return self.width, self.height
        return _whole_pixels(width), _whole_pixels(height)

    def letterbox(self, image: np.ndarray) -> np.ndarray:
        """An image that fits the canvas, centred on it between black bars."""
        spare_rows = self.height - image.shape[0]
        spare_columns = self.width - image.shape[1]
        if not spare_rows and not spare_columns:
            return np.ascontiguousarray(image)
        top = spare_rows // 2
        left = spare_columns // 2
        return np.pad(image, [(top, spare_rows - top), (left, spare_columns - left), (0, 0)])

    def place(self, image: np.ndarray) -> np.ndarray:
        """An image of any size, fitted to the canvas."""
        height, width = image.shape[:2]
        fitted = self.fit(Size(width, height))
        if fitted != (width, height):
            image = cv2.resize(image, fitted, interpolation=cv2.INTER_AREA)
        return self.letterbox(image)


def _whole_pixels(length: float) -> int:
    return max(1, round(length))
