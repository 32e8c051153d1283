"""The one rule for whether a joint counts as seen, whoever estimated it."""

import numpy as np

Size = tuple[int, int]
"""A picture's width and height in pixels."""

LEAST_CONFIDENCE = 0.25
"""Below this an estimator is guessing where a hidden joint might be."""
_MARGIN = 0.02  # of the picture: a joint on its very edge may be placed just outside
_LARGEST = 1e9  # anything larger is a marker for "missing", and would overflow


def is_seen(keypoints: np.ndarray, size: Size | None = None) -> np.ndarray:
    """(..., joints, channels) -> (..., joints). The last channel is the confidence; `size` is the picture's."""
    positions, confidence = keypoints[..., :-1], keypoints[..., -1]
    with np.errstate(all="ignore"):
        seen = (confidence >= LEAST_CONFIDENCE) & (np.abs(keypoints) < _LARGEST).all(-1)
        seen &= ~_is_blank(positions)
        if size is not None:
            seen &= (np.abs(positions[..., :2] / size - 0.5) < 0.5 + _MARGIN).all(-1)
    return seen


def _is_blank(positions: np.ndarray) -> np.ndarray:
    """Tools write zeros for a joint that they lack. But a lone zero amid the body is the joint it was centred on."""
    blank = np.asarray(~positions.any(-1))
    lone = np.asarray(blank.sum(-1) == 1)
    if lone.any():
        bodies = positions[lone]  # (bodies, joints, dims)
        surrounded = (bodies > 0).any(-2) & (bodies < 0).any(-2)
        is_origin = surrounded.sum(-1) >= 2
        blank[lone] &= ~is_origin[:, None]
    return blank
