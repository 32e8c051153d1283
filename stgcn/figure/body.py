"""A jointed body: from angles to the `body13` joints, in metres. It faces +z, with y up and its left at +x."""

import numpy as np

Angle = float | np.ndarray
"""Radians: one value, one for each frame, or (2, frames) for left and right."""
Limb = tuple[Angle, Angle]
"""A bone's (swing, spread): from hanging down, forwards and outwards."""
_SIDE = np.array([[1.0], [-1.0]])


def turned(points: np.ndarray, angle: Angle, first: int, second: int) -> np.ndarray:
    """(frames, joints, 3), rotated from the axis `first` towards the axis `second`."""
    cos, sin = np.cos(angle)[..., None], np.sin(angle)[..., None]
    result = points.copy()
    result[..., first] = cos * points[..., first] - sin * points[..., second]
    result[..., second] = sin * points[..., first] + cos * points[..., second]
    return result


def grounded(points: np.ndarray) -> np.ndarray:
    """With the ankles' midpoint staying put, and the lowest joint on the floor."""
    shift = points[:, 11:].mean(1)
    shift[:, 1] = points[..., 1].min(1)
    return points - shift[:, None]


def body(
    frames: int,
    arm: Limb = (0.0, 0.12),
    forearm: Limb = (0.2, 0.08),
    thigh: Limb = (0.0, 0.05),
    shin: Limb = (0.0, 0.05),
    lean: Angle = 0.0,
    pitch: Angle = 0.0,
    roll: Angle = 0.0,
) -> np.ndarray:
    """(frames, 13, 3), grounded. The arms' angles are the torso's own; it leans forwards, then the whole body tips."""

    def bone(limb: Limb, length: float) -> np.ndarray:
        swing, spread = (np.broadcast_to(angle, (2, frames)) for angle in limb)
        return (
            length
            * np.stack([_SIDE * np.sin(spread), -np.cos(spread) * np.cos(swing), np.cos(spread) * np.sin(swing)]).T
        )

    def pair(x: float, y: float) -> np.ndarray:
        return np.broadcast_to([[x, y, 0.0], [-x, y, 0.0]], (frames, 2, 3))

    head, shoulders, hips = np.broadcast_to([0, 0.7, 0.04], (frames, 1, 3)), pair(0.18, 0.5), pair(0.1, 0.0)
    elbows, knees = shoulders + bone(arm, 0.28), hips + bone(thigh, 0.42)
    upper = turned(np.concatenate([head, shoulders, elbows, elbows + bone(forearm, 0.26)], 1), lean, 1, 2)
    points = np.concatenate([upper, hips, knees, knees + bone(shin, 0.41)], 1)
    return grounded(turned(turned(points, roll, 0, 1), pitch, 1, 2))
