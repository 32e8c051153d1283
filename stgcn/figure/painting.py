"""Painting figures into a room. BlazePose needs thick limbs, clothes, and a face with hair."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from stgcn.figure.body import ANKLES, ELBOWS, HEAD, HIPS, KNEES, LEFT, RIGHT, SHOULDERS, WRISTS, Z

Colour = tuple[int, int, int]
"""Red, green and blue."""

SHIRTS: tuple[Colour, ...] = ((200, 60, 50), (40, 130, 200), (60, 160, 90), (230, 180, 40))
_TROUSERS = (45, 55, 90)
_SHOES = (30, 30, 30)
_SKIN = (224, 172, 135)
_HAIR = (60, 40, 25)
_EYE_WHITE = (250, 250, 250)
_PUPIL = (30, 30, 30)
_NOSE = (195, 140, 110)
_LIPS = (160, 70, 70)
_WALL_TOP = (226, 230, 235)
_WALL_BOTTOM = (200, 205, 212)
_FLOOR = (176, 160, 140)

# Down from the top, as fractions of the image's height.
_FLOOR_STARTS = 0.8
_SOLES = 0.9

# In metres.
_FIGURE_HEIGHT = 1.72
_ANKLE_HEIGHT = 0.06

# A darker edge keeps a limb distinct from whatever is behind it.
_OUTLINE_PIXELS = 2
_OUTLINE_BRIGHTNESS = 0.6

_SUBPIXEL_BITS = 4  # OpenCV takes places between pixels as fixed-point numbers


def room(width: int, height: int) -> np.ndarray:
    """A new image of an empty room."""
    return _room(width, height).copy()


@cache
def _room(width: int, height: int) -> np.ndarray:
    image = np.empty((height, width, 3), np.uint8)
    image[:] = np.linspace(_WALL_TOP, _WALL_BOTTOM, height)[:, None]
    image[int(_FLOOR_STARTS * height) :] = _FLOOR
    return image


def paint(image: np.ndarray, joints: np.ndarray, x: float, tall: float = 0.7, shirt: Colour = SHIRTS[0]) -> np.ndarray:
    """Paint one (13, 3) pose into `image`, and return its joints in pixels, as (13, 2).

    The figure stands at the fraction `x` of the image's width, and its height is the fraction `tall` of the image's.
    """
    height, width = image.shape[:2]
    metre = tall * height / _FIGURE_HEIGHT
    origin = (x * width, _SOLES * height - _ANKLE_HEIGHT * metre)
    pixels = joints[:, :2] * (metre, -metre) + origin  # an image's y points down

    left_shoulder, right_shoulder = joints[SHOULDERS]
    across = left_shoulder - right_shoulder
    facing = -across[Z] / np.linalg.norm(across)
    if right_shoulder[Z] < left_shoulder[Z]:
        far, near = RIGHT, LEFT
    else:
        far, near = LEFT, RIGHT

    # From back to front, so that nearer parts hide farther ones.
    painter = _Painter(image, pixels, metre, facing, shirt)
    painter.arm(far)
    painter.leg(far)
    painter.leg(near)
    painter.torso()
    painter.head()
    painter.arm(near)
    return pixels


@dataclass
class _Painter:
    """Paints the parts of one figure. Thicknesses, offsets and radii are in metres."""

    image: np.ndarray
    pixels: np.ndarray
    """(13, 2): the joints."""
    metre: float
    """In pixels."""
    facing: float
    """From -1, towards the left of the picture, through 0, at the camera, to 1."""
    shirt: Colour

    def arm(self, side: int) -> None:
        shoulder, elbow, wrist = self.pixels[[SHOULDERS[side], ELBOWS[side], WRISTS[side]]]
        fingers = wrist + 0.3 * (wrist - elbow)
        self._stroke(wrist, fingers, _SKIN, thickness=0.08)
        self._stroke(elbow, wrist, _SKIN, thickness=0.07)
        self._stroke(shoulder, elbow, self.shirt, thickness=0.1)

    def leg(self, side: int) -> None:
        hip, knee, ankle = self.pixels[[HIPS[side], KNEES[side], ANKLES[side]]]
        heel = ankle + np.array([0, 0.04]) * self.metre
        toes = ankle + np.array([0.14 * self.facing, 0.05]) * self.metre
        self._stroke(heel, toes, _SHOES, thickness=0.08)
        self._stroke(knee, ankle, _TROUSERS, thickness=0.11)
        self._stroke(hip, knee, _TROUSERS, thickness=0.15)

    def torso(self) -> None:
        neck = self.pixels[SHOULDERS].mean(axis=0)
        self._stroke(neck, self.pixels[HEAD], _SKIN, thickness=0.09)

        # A thick border rounds the corners and gives depth from the side; the corners are drawn in to leave it room.
        corners = self.pixels[[SHOULDERS[LEFT], SHOULDERS[RIGHT], HIPS[RIGHT], HIPS[LEFT]]]
        drawn_in = 0.85 * corners + 0.15 * corners.mean(axis=0)
        polygon = np.rint(drawn_in).astype(np.int32)
        border = self._whole_pixels(0.16)
        cv2.fillConvexPoly(self.image, polygon, self.shirt, cv2.LINE_AA)
        cv2.polylines(self.image, [polygon], isClosed=True, color=self.shirt, thickness=border, lineType=cv2.LINE_AA)

    def head(self) -> None:
        self._oval(_HAIR, offset=(-0.015 * self.facing, -0.03), radii=(0.1, 0.105))
        self._oval(_SKIN, offset=(0.01 * self.facing, 0.012), radii=(0.085, 0.105))

        # As the head turns, the features move to that side and the eyes draw together.
        middle = 0.045 * self.facing
        to_each_eye = 0.036 * (1 - 0.45 * self.facing**2)
        for eye in middle - to_each_eye, middle + to_each_eye:
            self._oval(_HAIR, offset=(eye, -0.032), radii=(0.02, 0.005))  # the eyebrow
            self._oval(_EYE_WHITE, offset=(eye, -0.008), radii=(0.017, 0.011))
            self._oval(_PUPIL, offset=(eye, -0.008), radii=(0.009, 0.01))
        self._oval(_NOSE, offset=(1.3 * middle, 0.028), radii=(0.012, 0.014))
        self._oval(_LIPS, offset=(middle, 0.066), radii=(0.028, 0.009))

    def _stroke(self, start: np.ndarray, end: np.ndarray, colour: Colour, thickness: float) -> None:
        """An outlined line between two places in pixels."""
        ends = _fixed_point(start), _fixed_point(end)
        width = self._whole_pixels(thickness)
        darker = [_OUTLINE_BRIGHTNESS * channel for channel in colour]
        cv2.line(self.image, *ends, darker, width + _OUTLINE_PIXELS, cv2.LINE_AA, _SUBPIXEL_BITS)
        cv2.line(self.image, *ends, colour, width, cv2.LINE_AA, _SUBPIXEL_BITS)

    def _oval(self, colour: Colour, offset: tuple[float, float], radii: tuple[float, float]) -> None:
        """A filled ellipse, at `offset` right of and below the head's centre."""
        cv2.ellipse(
            self.image,
            center=_fixed_point(self.pixels[HEAD] + np.array(offset) * self.metre),
            axes=_fixed_point(np.array(radii) * self.metre),
            angle=0,
            startAngle=0,
            endAngle=360,
            color=colour,
            thickness=cv2.FILLED,
            lineType=cv2.LINE_AA,
            shift=_SUBPIXEL_BITS,
        )

    def _whole_pixels(self, metres: float) -> int:
        return max(1, round(metres * self.metre))


def _fixed_point(pixels: np.ndarray) -> list[int]:
    return [round(value * 2**_SUBPIXEL_BITS) for value in pixels.tolist()]
