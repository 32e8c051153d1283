"""The one judgement of whether a pose is on a person: a tiny network, fitted by `tools.judge`.

The landmark model finds a body in anything, and its own presence score stays near 1 on chairs, cars and hands.
"""

import math
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from stgcn.pose.blazepose import BODY, LANDMARK_SIZE, LAYOUT, Pose, Sign

WEIGHTS = Path(__file__).with_name("judge.safetensors")


class Odds:
    """What to do at each of the judge's log odds."""

    CERTAIN = 3.0
    """A person, on this one look."""
    CLEAR = 1.5
    """A person of their own, even where they overlap somebody else."""
    EVEN = 0.0
    """From here up, nobody else need be looked for in this place."""
    FAINT = -1.5
    """Below this, somebody is followed only for a moment."""
    HOPELESS = -3.0
    """Not worth another look."""
    NOBODY = -7.0
    """Whoever was followed here is gone."""


_LEAST_PRESENCE = 0.02
_SMALLEST_CROP = 16  # pixels
_LARGEST_CROP = 8  # times the image
_FEWEST_IN_VIEW = 3  # joints

# Bounds, so that no input of the network strays far from those that it was fitted on.
_SUREST = 1 - 1e-6
_SHARP_CROP = 300  # pixels; a smaller crop is enlarged, and so blurred whoever is in it
_LOGIT_SCALE = 6
_MOST_DISAGREEMENT = 10  # pixels
_NEAR_THE_CROP = (-0.3, 1.3)  # of its side

_FACE = list(LAYOUT.anatomy.face)


def odds_of(pose: Pose, image: np.ndarray) -> float:
    """The log odds that the pose is a real person's, and roughly right."""
    if not is_possible(pose, image.shape):
        return Odds.NOBODY
    return forward(_weights(), evidence(pose, image.shape)).item()


def forward(weights: dict[str, np.ndarray], inputs: np.ndarray) -> np.ndarray:
    """(..., inputs) -> (...)."""
    hidden = inputs @ weights["hidden.weight"].T + weights["hidden.bias"]
    return np.maximum(hidden, 0) @ weights["odds.weight"][0] + weights["odds.bias"][0]


def is_possible(pose: Pose, shape: tuple[int, ...]) -> bool:
    """Whether the pose is worth judging, in an image of this shape."""
    if pose.presence < _LEAST_PRESENCE or not _SMALLEST_CROP < pose.square.side < _LARGEST_CROP * max(shape):
        return False
    return bool(_in_view(pose, shape).sum() >= _FEWEST_IN_VIEW)


def evidence(pose: Pose, shape: tuple[int, ...]) -> np.ndarray:
    """The network's input."""
    looked_at, found = pose.looked_at, pose.square
    presence = min(pose.presence, _SUREST)
    of_the_crop = [
        math.log(presence / (1 - presence)),
        looked_at.distance(found) / looked_at.side,
        abs(math.log(found.side / looked_at.side)),
        math.cos(found.angle - looked_at.angle),
        math.cos(found.angle),
        math.log(min(found.side, _SHARP_CROP)),
        math.log(found.side / min(shape[:2])),
    ]
    peaks = pose.signs[:, Sign.PEAK]
    body = pose.signs[BODY]
    parts = [
        np.array(of_the_crop),
        peaks,
        np.sort(peaks[BODY]),  # some joints are always hidden, so how many are sharp says more than which
        np.sort(peaks[_FACE]),
        _in_view(pose, shape),
        np.tanh(body[:, Sign.LOGITS] / _LOGIT_SCALE).ravel(),
        body[:, Sign.DISAGREEMENT].clip(0, _MOST_DISAGREEMENT),
        (body[:, Sign.PLACE] / LANDMARK_SIZE).clip(*_NEAR_THE_CROP).ravel(),
    ]
    return np.concatenate(parts, dtype=np.float32)


def _in_view(pose: Pose, shape: tuple[int, ...]) -> np.ndarray:
    height, width = shape[:2]
    points = pose.keypoints[BODY, :2]
    return np.all((points >= 0) & (points <= (width, height)), axis=1)


@cache
def _weights() -> dict[str, np.ndarray]:
    return load_file(WEIGHTS)
