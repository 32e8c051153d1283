"""Deciding which of the places that a search turned up really hold somebody new."""

from collections.abc import Sequence

import numpy as np

from stgcn.pose.blazepose import Pose, Runtime, Square
from stgcn.pose.judging import (
    Presence,
    Sharpness,
    distinct,
    is_body,
    overlap,
    same_crop,
    sharpest_first,
    shows_shoulders,
)

_SPARE_LOOKS = 4  # candidates looked at, beyond the number of people wanted
_UPRIGHT = 0.6  # radians from the vertical
_CONFIRMING_SCORE = 0.5  # the detector's
_CONFIRMING_PLACE = 0.15  # of the crop's side


def newcomers(
    runtime: Runtime, image: np.ndarray, candidates: Sequence[Square], known: Sequence[Pose], most: int
) -> list[Pose]:
    """The `candidates`, likeliest first, that prove to be people other than those `known`; the largest first.

    Each gets two looks: the first finds the body's own crop, and the second judges the pose in that.
    """
    crops = _without_repeats(candidates, known)[: most + _SPARE_LOOKS]
    hopeful = [
        pose
        for pose in runtime.landmarks(image, crops)
        if pose.sharpness >= Sharpness.FAINT and is_body(pose, image, Presence.TO_KEEP)
    ]
    hopeful = distinct([*known, *sharpest_first(hopeful)])[len(known) :]

    admitted: list[Pose] = []
    for pose in sharpest_first(runtime.landmarks(image, [pose.square for pose in hopeful])):
        if _is_person(runtime, image, pose, [*known, *admitted]):
            admitted.append(pose)
    return sorted(admitted, key=lambda pose: -pose.square.side)


def _without_repeats(candidates: Sequence[Square], known: Sequence[Pose]) -> list[Square]:
    taken = [pose.square for pose in known]
    for square in candidates:
        if not any(same_crop(other, square) for other in taken):
            taken.append(square)
    return taken[len(known) :]


def _is_person(runtime: Runtime, image: np.ndarray, pose: Pose, others: Sequence[Pose]) -> bool:
    if not is_body(pose, image, Presence.TO_START) or not shows_shoulders(pose, image):
        return False
    crowded = any(overlap(pose, other) for other in others)
    if pose.sharpness < (Sharpness.BESIDE_ANOTHER if crowded else Sharpness.TO_START):
        return False
    upright = abs(pose.square.angle) < _UPRIGHT
    if pose.sharpness >= (Sharpness.CERTAIN_IF_UPRIGHT if upright else Sharpness.CERTAIN):
        return True
    return _detector_agrees(runtime, image, pose)


def _detector_agrees(runtime: Runtime, image: np.ndarray, pose: Pose) -> bool:
    """Whether the detector, shown just this body and upright, sees somebody standing the same way."""
    (found,) = runtime.detect(image, [pose.square])
    return any(
        score >= _CONFIRMING_SCORE and same_crop(pose.square, square, _CONFIRMING_PLACE) for score, square in found
    )
