"""A jointed body: from angles to the `body13` joints, in metres. It faces +z, with y up and its left at +x."""

from typing import NamedTuple

import numpy as np

X, Y, Z = range(3)
GROUND = slice(X, None, 2)
"""The two level axes, x and z."""

# The joints of `body13`, by index. A pair is [left, right].
LEFT, RIGHT = range(2)
HEAD = 0
SHOULDERS = [1, 2]
ELBOWS = [3, 4]
WRISTS = [5, 6]
HIPS = [7, 8]
KNEES = [9, 10]
ANKLES = [11, 12]
UPPER_BODY = [HEAD, *SHOULDERS, *ELBOWS, *WRISTS]

# An adult's build, in metres. Places are measured from between the hips.
_HEAD_PLACE = (0.0, 0.7, 0.04)
_LEFT_SHOULDER_PLACE = (0.18, 0.5, 0.0)
_LEFT_HIP_PLACE = (0.1, 0.0, 0.0)
_ARM_LENGTH = 0.28
_FOREARM_LENGTH = 0.26
_THIGH_LENGTH = 0.42
_SHIN_LENGTH = 0.41

Angle = float | np.ndarray
"""Radians: one value, one for each frame, or (2, frames) for left and right."""


class Bone(NamedTuple):
    """Where a bone points. With both angles at 0 it hangs straight down, whatever the bone above it does."""

    swing: Angle
    """Forwards."""
    spread: Angle
    """Outwards, away from the body's middle."""


_RESTING_ARM = Bone(swing=0.0, spread=0.12)
_RESTING_FOREARM = Bone(swing=0.2, spread=0.08)
_RESTING_LEG = Bone(swing=0.0, spread=0.05)


def body(
    frames: int,
    arm: Bone = _RESTING_ARM,
    forearm: Bone = _RESTING_FOREARM,
    thigh: Bone = _RESTING_LEG,
    shin: Bone = _RESTING_LEG,
    lean: Angle = 0.0,
    pitch: Angle = 0.0,
    roll: Angle = 0.0,
) -> np.ndarray:
    """The joints, as (frames, 13, 3), with the lowest on the floor.

    `arm` and `forearm` are measured against the torso, which bends forwards from the hips by `lean`. Then the whole
    body tips: to its right by `roll`, and forwards by `pitch`.
    """
    head = np.broadcast_to(_HEAD_PLACE, (frames, 1, 3))
    shoulders = _both_sides(_LEFT_SHOULDER_PLACE, frames)  # (frames, 2, 3), like every pair below
    elbows = shoulders + _ARM_LENGTH * _direction(arm, frames)
    wrists = elbows + _FOREARM_LENGTH * _direction(forearm, frames)
    upper_body = pitched(np.concatenate([head, shoulders, elbows, wrists], axis=1), lean)

    hips = _both_sides(_LEFT_HIP_PLACE, frames)
    knees = hips + _THIGH_LENGTH * _direction(thigh, frames)
    ankles = knees + _SHIN_LENGTH * _direction(shin, frames)

    points = np.concatenate([upper_body, hips, knees, ankles], axis=1)
    return _grounded(pitched(rolled(points, roll), pitch))


def left_right(left: float, right: float) -> np.ndarray:
    """(2, 1): a value for each side, which broadcasts over frames."""
    return np.array([[left], [right]])


def midpoint(points: np.ndarray, joints: list[int]) -> np.ndarray:
    """(frames, joints, 3) -> (frames, 3)"""
    return points[:, joints].mean(axis=1)


def yawed(points: np.ndarray, angle: Angle) -> np.ndarray:
    """Turned to the body's left."""
    return turned(points, angle, Z, X)


def pitched(points: np.ndarray, angle: Angle) -> np.ndarray:
    """Tipped forwards."""
    return turned(points, angle, Y, Z)


def rolled(points: np.ndarray, angle: Angle) -> np.ndarray:
    """Tipped to the body's right."""
    return turned(points, angle, X, Y)


def turned(points: np.ndarray, angle: Angle, first: int, second: int) -> np.ndarray:
    """(frames, joints, 3), rotated about the origin from the axis `first` towards the axis `second`."""
    cos = np.cos(angle)[..., None]
    sin = np.sin(angle)[..., None]
    result = points.copy()
    result[..., first] = cos * points[..., first] - sin * points[..., second]
    result[..., second] = sin * points[..., first] + cos * points[..., second]
    return result


def _both_sides(left: tuple[float, float, float], frames: int) -> np.ndarray:
    x, y, z = left
    return np.broadcast_to([(x, y, z), (-x, y, z)], (frames, 2, 3))


def _direction(bone: Bone, frames: int) -> np.ndarray:
    """(frames, 2, 3): a unit vector for each side."""
    swing, spread = (np.broadcast_to(angle, (2, frames)) for angle in bone)
    x = left_right(1, -1) * np.sin(spread)
    y = -np.cos(spread) * np.cos(swing)
    z = np.cos(spread) * np.sin(swing)
    return np.stack([x, y, z]).T


def _grounded(points: np.ndarray) -> np.ndarray:
    """With the ankles' midpoint staying put, and the lowest joint on the floor."""
    shift = midpoint(points, ANKLES)
    shift[:, Y] = points[..., Y].min(axis=1)
    return points - shift[:, None]
