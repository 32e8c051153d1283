"""From scores for each moment to steady stretches of one label, and the repetitions in them."""

from itertools import pairwise

import numpy as np

from stgcn.skeleton.sequence import Skeletons, body_centre

_SWITCH = 2.2  # nats that a change of label costs: less than a clear one-second event gains


def steady_path(timeline: np.ndarray) -> np.ndarray:
    """The class for each moment that best trades fit against changes (Viterbi)."""
    fit = np.log(timeline + 0.02)
    best, stayed, leader = fit[0], np.ones(fit.shape, bool), np.zeros(len(fit), int)
    for moment in range(1, len(fit)):
        leader[moment], switched = best.argmax(), best.max() - _SWITCH
        stayed[moment] = best >= switched
        best = np.maximum(best, switched) + fit[moment]
    path = np.full(len(fit), best.argmax())
    for moment in range(len(fit) - 1, 0, -1):
        path[moment - 1] = path[moment] if stayed[moment, path[moment]] else leader[moment]
    return path


def runs(values: np.ndarray) -> list[tuple[int, int]]:
    """The start and end of each stretch of equal values."""
    return list(pairwise([0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]))


def repetitions(person: Skeletons) -> int:
    """How often the body goes there and back along the direction in which it moves most."""
    keypoints = person.keypoints[person.seen[:, 0].any(1), 0]
    if len(keypoints) < 6:
        return 0
    seen, points = keypoints[..., -1:] > 0, keypoints[..., :-1].copy()
    points[..., 0] -= body_centre(keypoints)[:, :1]  # wandering sideways is no repetition
    points = ((points - (points * seen).sum(0) / np.maximum(seen.sum(0), 1)) * seen).reshape(len(points), -1)
    signal = points @ np.linalg.eigh(points.T @ points)[1][:, -1]
    signal = np.convolve(np.pad(signal, 1, "edge"), [0.25, 0.5, 0.25], "valid")
    swing = 0.4 * np.subtract(*np.percentile(signal, [95, 5]))
    swings, direction, low, high = 0, 0, signal[0], signal[0]
    for value in signal:
        low, high = min(low, value), max(high, value)
        turn = 1 if direction <= 0 and value > low + swing else -1 if direction >= 0 and value < high - swing else 0
        if turn:
            swings, direction, low, high = swings + 1, turn, value, value
    return swings // 2
