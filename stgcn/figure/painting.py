"""Painting figures into a room. BlazePose needs thick limbs, clothes, and a face with hair."""

from functools import cache

import cv2
import numpy as np

Colour = tuple[int, int, int]
SHIRTS: tuple[Colour, ...] = ((200, 60, 50), (40, 130, 200), (60, 160, 90), (230, 180, 40))
_SKIN, _HAIR, _TROUSERS, _SHOES = (224, 172, 135), (60, 40, 25), (45, 55, 90), (30, 30, 30)


@cache
def _room(width: int, height: int) -> np.ndarray:
    image = np.empty((height, width, 3), np.uint8)
    image[:] = np.linspace((226, 230, 235), (200, 205, 212), height)[:, None]
    image[int(0.8 * height) :] = 176, 160, 140
    return image


def room(width: int, height: int) -> np.ndarray:
    return _room(width, height).copy()


def paint(image: np.ndarray, joints: np.ndarray, x: float, tall: float = 0.7, shirt: Colour = SHIRTS[0]) -> np.ndarray:
    """Paint one (13, 3) pose, standing at the fraction `x` of the width; returns its joints in pixels.

    `tall` is the figure's height as a fraction of the image's.
    """
    height, width = image.shape[:2]
    metre = tall * height / 1.72
    pixels = joints[:, :2] * (metre, -metre) + (x * width, 0.9 * height - 0.06 * metre)
    across = joints[1] - joints[2]
    facing = -across[2] / np.linalg.norm(across)  # towards the right of the picture

    def stroke(a: np.ndarray, b: np.ndarray, thickness: float, colour: Colour) -> None:
        start, end = np.rint(np.array([a, b]) * 16).astype(int).tolist()
        for extra, ink in (2, tuple(0.6 * c for c in colour)), (0, colour):
            cv2.line(image, start, end, ink, max(1, round(thickness * metre)) + extra, cv2.LINE_AA, 4)

    def leg(side: int) -> None:
        hip, knee, ankle = pixels[7 + side :: 2]
        stroke(ankle + (0, 0.04 * metre), ankle + np.array([0.14 * facing, 0.05]) * metre, 0.08, _SHOES)
        stroke(knee, ankle, 0.11, _TROUSERS)
        stroke(hip, knee, 0.15, _TROUSERS)

    def arm(side: int) -> None:
        shoulder, elbow, wrist = pixels[1 + side : 7 : 2]
        stroke(wrist, wrist + 0.3 * (wrist - elbow), 0.08, _SKIN)
        stroke(elbow, wrist, 0.07, _SKIN)
        stroke(shoulder, elbow, 0.1, shirt)

    far = int(joints[2, 2] < joints[1, 2])
    arm(far)
    leg(far)
    leg(1 - far)
    neck = pixels[1:3].mean(0)
    stroke(neck, pixels[0], 0.09, _SKIN)
    torso = np.rint(pixels[[1, 2, 8, 7]] * 0.85 + 0.15 * pixels[[1, 2, 8, 7]].mean(0)).astype(np.int32)
    cv2.fillConvexPoly(image, torso, shirt, cv2.LINE_AA)
    cv2.polylines(image, [torso], True, shirt, max(1, round(0.16 * metre)), cv2.LINE_AA)
    _head(image, pixels[0], metre, facing)
    arm(1 - far)
    return pixels


def _head(image: np.ndarray, centre: np.ndarray, metre: float, facing: float) -> None:
    def oval(dx: float, dy: float, wide: float, tall: float, colour: Colour) -> None:
        place, axes = np.rint(16 * np.array([centre + (dx * metre, dy * metre), (wide * metre, tall * metre)])).astype(
            int
        )
        cv2.ellipse(image, place.tolist(), axes.tolist(), 0, 0, 360, colour, -1, cv2.LINE_AA, 4)

    oval(-0.015 * facing, -0.03, 0.1, 0.105, _HAIR)
    oval(0.01 * facing, 0.012, 0.085, 0.105, _SKIN)
    look, apart = 0.045 * facing, 0.036 * (1 - 0.45 * facing**2)
    for eye in look - apart, look + apart:
        oval(eye, -0.032, 0.02, 0.005, _HAIR)
        oval(eye, -0.008, 0.017, 0.011, (250, 250, 250))
        oval(eye, -0.008, 0.009, 0.01, _SHOES)
    oval(1.3 * look, 0.028, 0.012, 0.014, (195, 140, 110))
    oval(look, 0.066, 0.028, 0.009, (160, 70, 70))
