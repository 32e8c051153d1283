"""Counting the repetitions of an exercise."""

import numpy as np

from stgcn.skeleton.sequence import Skeletons, body_centre

_FEWEST_FRAMES = 6
_SMOOTHING = (0.25, 0.5, 0.25)
_SWING = 0.4  # of the movement's range: a turn back by less than this is a wobble
_RANGE = (5, 95)  # percentiles


def count_repetitions(person: Skeletons) -> int:
    """How often the body goes there and back along the direction in which it moves most."""
    keypoints = person.keypoints[person.present[:, 0], 0]
    if len(keypoints) < _FEWEST_FRAMES:
        return 0
    signal = _main_movement(keypoints)
    low, high = np.percentile(signal, _RANGE)
    return _swings(signal, _SWING * (high - low)) // 2


def _main_movement(keypoints: np.ndarray) -> np.ndarray:
    """(frames, joints, channels) -> (frames): the first principal component of the pose, smoothed."""
    seen = keypoints[..., -1:] > 0
    points = keypoints[..., :-1].copy()
    points[..., 0] -= body_centre(keypoints)[:, :1]  # wandering sideways is no repetition
    mean_pose = (points * seen).sum(0) / np.maximum(seen.sum(0), 1)
    offsets = ((points - mean_pose) * seen).reshape(len(points), -1)
    _, directions = np.linalg.eigh(offsets.T @ offsets)
    signal = offsets @ directions[:, -1]
    return np.convolve(np.pad(signal, 1, "edge"), _SMOOTHING, "valid")


def _swings(signal: np.ndarray, least: float) -> int:
    """How many times the signal sets off by more than `least` in a direction in which it was not going."""
    swings = 0
    direction = None
    low = high = signal[0]
    for value in signal:
        low = min(low, value)
        high = max(high, value)
        if direction != "up" and value > low + least:
            direction = "up"
        elif direction != "down" and value < high - least:
            direction = "down"
        else:
            continue
        swings += 1
        low = high = value
    return swings
