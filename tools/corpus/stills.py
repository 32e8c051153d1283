"""People who keep still, cut from real videos.

No class of real video shows that. Without these, a real estimator's errors would themselves mean "an action".
Lengths are in torsos.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stgcn.figure.body import ANKLES, HIPS, KNEES, SHOULDERS, WRISTS, X, Y, midpoint
from tools.corpus.motion import Motion, faster, to_and_fro

_FRAMES = 9  # the calmest stretch of so many is taken...
_SPEED = 0.5  # ...slowed, and played to and fro
_STILL_FRAMES = 70
_MOST_MOVEMENT = 0.12  # of the mean joint, in that stretch
_MOST_MOVEMENT_LYING = 0.4  # the estimator is far less steady on a body on the floor

# How far one end of a part is above the other.
_ERECT_TORSO = 0.9
_SEATED_TORSO = 0.8
_VERTICAL_THIGH = 0.62
_LEVEL_THIGH = 0.4
_HANGING_ARM = 0.65
_PROPPING_ARM = 0.7

_LYING_SLOPE = 0.5  # of the torso
_NEAR_THE_TOP = 0.9  # of a push-up's height

Posture = Callable[[np.ndarray], np.ndarray]
"""From a person's (frames, 13, 3) in torsos, to whether each frame shows the posture."""


def motions(person: Motion) -> Iterator[Motion]:
    """At most one clip of each posture that this person's action passes through."""
    torsos = np.linalg.norm(midpoint(person.points, SHOULDERS) - midpoint(person.points, HIPS), axis=-1)
    if len(torsos) < _FRAMES or np.isnan(torsos).all():
        return
    points = person.points / np.nanmedian(torsos)
    for label, posture, actions in _POSTURES:
        if person.action not in actions:
            continue
        holds = sliding_window_view(posture(points), _FRAMES).all(1)
        movement = np.where(holds, _movement(points), np.inf)
        start = int(movement.argmin())
        if movement[start] < (_MOST_MOVEMENT_LYING if label == "lying" else _MOST_MOVEMENT):
            still = to_and_fro(faster(person.points[start : start + _FRAMES], _SPEED), _STILL_FRAMES)
            yield replace(person, action=label, points=still, name=f"{person.name}/{label}")


def _movement(points: np.ndarray) -> np.ndarray:
    """For each stretch of `_FRAMES`: how far the joints that are seen throughout range, on average."""
    stretches = sliding_window_view(points, _FRAMES, axis=0)  # (stretches, 13, 3, frames)
    ranges = np.linalg.norm(np.ptp(stretches, axis=-1), axis=-1)
    return np.ma.masked_invalid(ranges).mean(1).filled(np.inf)


def _rise(points: np.ndarray, lower: list[int], upper: list[int]) -> np.ndarray:
    """How far above the `lower` joints the `upper` ones are; NaN where neither side is seen."""
    left, right = (points[:, upper, Y] - points[:, lower, Y]).T
    return np.fmin(left, right)


def _hands_down(points: np.ndarray) -> np.ndarray:
    """Or unseen."""
    below_the_shoulders = midpoint(points, SHOULDERS)[:, None, Y] - points[:, WRISTS, Y]
    return ~(below_the_shoulders < _HANGING_ARM).any(1)


def _standing(points: np.ndarray) -> np.ndarray:
    torso_erect = _rise(points, HIPS, SHOULDERS) > _ERECT_TORSO
    thighs_vertical = _rise(points, KNEES, HIPS) > _VERTICAL_THIGH
    return torso_erect & thighs_vertical & _hands_down(points)


def _sitting(points: np.ndarray) -> np.ndarray:
    torso_up = _rise(points, HIPS, SHOULDERS) > _SEATED_TORSO
    thighs_level = _rise(points, KNEES, HIPS) < _LEVEL_THIGH
    return torso_up & thighs_level


def _lying(points: np.ndarray) -> np.ndarray:
    torso = midpoint(points, SHOULDERS) - midpoint(points, HIPS)
    return np.abs(torso[:, Y]) < _LYING_SLOPE * np.abs(torso[:, X])


def _plank(points: np.ndarray) -> np.ndarray:
    """The top of a push-up."""
    arms = np.nan_to_num(_rise(points, WRISTS, SHOULDERS))
    feet_seen = np.isfinite(points[:, ANKLES, Y]).any(1)
    return feet_seen & (arms > max(_PROPPING_ARM, _NEAR_THE_TOP * arms.max()))


_BEGIN_OR_END_STANDING = (
    *("sitting_down", "standing_up", "squat", "lunge", "bending", "jumping", "throwing", "kicking", "punching"),
    *("waving", "hug", "point", "shoving", "shaking_hands"),
)
_POSTURES: tuple[tuple[str, Posture, tuple[str, ...]], ...] = (
    ("standing", _standing, _BEGIN_OR_END_STANDING),
    ("sitting", _sitting, ("sitting_down", "standing_up")),
    ("lying", _lying, ("falling",)),
    ("plank", _plank, ("push_up",)),
)
