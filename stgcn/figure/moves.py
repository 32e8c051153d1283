"""A few actions for the drawn figure. Each takes times in seconds and gives (frames, 13, 3)."""

import numpy as np

from stgcn.figure.body import body, turned


def standing(times: np.ndarray) -> np.ndarray:
    return body(len(times), lean=0.01 * np.sin(times))


def running(times: np.ndarray) -> np.ndarray:
    """On the spot, seen from the side."""
    phase = 2 * np.pi * 1.4 * times + np.array([[0], [np.pi]])
    thigh, arm = 0.25 + 0.6 * np.sin(phase), -0.2 - 0.7 * np.sin(phase)
    shin = thigh - 0.95 - 0.75 * np.cos(phase + 0.5)
    points = body(len(times), (arm, 0.15), (arm + 1.6, 0.0), (thigh, 0.03), (shin, 0.0), lean=0.18)
    points[..., 1] += (0.84 - 0.04 * np.cos(2 * phase[0]) - points[:, 7, 1])[:, None]
    points[..., 2] -= points[:, 7:8, 2]
    return turned(points, 1.15, 2, 0)


def jumping_jacks(times: np.ndarray) -> np.ndarray:
    """One a second."""
    opened = 0.5 - 0.5 * np.cos(2 * np.pi * times)
    legs = 0.0, 0.03 + 0.33 * opened
    points = body(len(times), (0.0, 0.2 + 2.4 * opened), (0.0, 0.2 + 2.9 * opened), legs, legs)
    points[..., 1] += 0.1 * np.abs(np.sin(2 * np.pi * times))[:, None]
    return points


def squat(times: np.ndarray) -> np.ndarray:
    """One every two seconds."""
    down = 0.5 - 0.5 * np.cos(np.pi * times)
    arms = 0.3 + 1.7 * down, 0.1
    return turned(body(len(times), arms, arms, (1.5 * down, 0.2), (-0.55 * down, 0.05), lean=0.6 * down), 0.8, 2, 0)


def waving(times: np.ndarray) -> np.ndarray:
    """With the right hand."""
    still, swing = np.zeros_like(times), np.sin(2 * np.pi * 1.5 * times)
    arm, forearm = np.array([still + 0.12, 1.7 + 0.2 * swing]), np.array([still + 0.1, 2.8 + 0.5 * swing])
    return body(len(times), (0.0, arm), (0.0, forearm))
