"""The one rule for whether a joint counts as seen, whoever estimated it."""

import numpy as np

Size = tuple[int, int]
"""A picture's width and height in pixels."""

LEAST_CONFIDENCE = 0.25
"""Below this an estimator is guessing where a hidden joint might be."""
_MARGIN = 0.02  # of the picture: a joint on its very edge may be placed just outside
_BESIDE = 0.15  # of a body's length
_LARGEST = 1e9  # anything larger is a marker for "missing", and would overflow


def is_seen(keypoints: np.ndarray, size: Size | None = None) -> np.ndarray:
    """(..., joints, channels) -> (..., joints). The last channel is the confidence; `size` is the picture's."""
    positions, confidence = keypoints[..., :-1], keypoints[..., -1]
    with np.errstate(all="ignore"):
        seen = confidence >= LEAST_CONFIDENCE
        for channel in range(keypoints.shape[-1]):  # several times faster than `all` along so short an axis
            seen &= np.abs(keypoints[..., channel]) < _LARGEST
        seen &= ~_is_blank(positions)
        if size is not None:
            seen &= (np.abs(positions[..., :2] / size - 0.5) < 0.5 + _MARGIN).all(-1)
    return seen


def _is_blank(positions: np.ndarray) -> np.ndarray:
    """Tools write 0 or -1 for a joint that they lack. But a lone zero amid the body is the joint it was centred on."""
    return _is_zeroed(positions) | _are_all(positions, -1)


def _are_all(positions: np.ndarray, value: float) -> np.ndarray:
    equal = np.asarray(positions[..., 0] == value)
    for axis in range(1, positions.shape[-1]):
        equal &= positions[..., axis] == value
    return equal


def _is_zeroed(positions: np.ndarray) -> np.ndarray:
    blank = _are_all(positions, 0)
    lone = np.asarray(blank.sum(-1) == 1)
    if lone.any():
        others = positions[lone][~blank[lone]].reshape(lone.sum(), -1, positions.shape[-1])  # (bodies, joints, dims)
        blank[lone] &= ~_surround_the_origin(others)[:, None]
    return blank


def _surround_the_origin(bodies: np.ndarray) -> np.ndarray:
    """Whether it is within each body along two axes, and near along any third: the spine is behind the other joints."""
    low = np.fmin.reduce(bodies, axis=1)
    high = np.fmax.reduce(bodies, axis=1)
    gaps = np.maximum(low, -high)  # from the body to the origin along each axis; negative within it
    length = (high - low).max(1)
    return ((gaps < 0).sum(1) >= 2) & (gaps.max(1) < _BESIDE * length)
