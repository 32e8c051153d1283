"""A few actions for the drawn figure. Each takes times in seconds and gives (frames, 13, 3)."""

import numpy as np

from stgcn.figure.body import HIPS, LEFT, Bone, Y, Z, body, left_right, yawed


def standing(times: np.ndarray) -> np.ndarray:
    """Swaying very slightly."""
    return body(len(times), lean=0.01 * np.sin(times))


def running(times: np.ndarray) -> np.ndarray:
    """On the spot, seen from the side."""
    strides_a_second = 1.4
    phase = 2 * np.pi * strides_a_second * times + left_right(0, np.pi)  # (2, frames)
    thigh = 0.25 + 0.6 * np.sin(phase)
    shin = thigh - 0.95 - 0.75 * np.cos(phase + 0.5)  # the knee folds most as the leg comes forward
    arm = -0.2 - 0.7 * np.sin(phase)
    points = body(
        len(times),
        arm=Bone(swing=arm, spread=0.15),
        forearm=Bone(swing=arm + 1.6, spread=0.0),
        thigh=Bone(swing=thigh, spread=0.03),
        shin=Bone(swing=shin, spread=0.0),
        lean=0.18,
    )

    # A runner leaves the floor, so place the hips rather than the feet. They bounce once for each step.
    hip = points[:, HIPS[LEFT]].copy()
    hip_height = 0.84 - 0.04 * np.cos(2 * phase[LEFT])
    points[..., Y] += (hip_height - hip[:, Y])[:, None]
    points[..., Z] -= hip[:, Z, None]
    return yawed(points, 1.15)


def jumping_jacks(times: np.ndarray) -> np.ndarray:
    """One a second."""
    opened = 0.5 - 0.5 * np.cos(2 * np.pi * times)
    leg = Bone(swing=0.0, spread=0.03 + 0.33 * opened)
    points = body(
        len(times),
        arm=Bone(swing=0.0, spread=0.2 + 2.4 * opened),
        forearm=Bone(swing=0.0, spread=0.2 + 2.9 * opened),
        thigh=leg,
        shin=leg,
    )
    hop = 0.1 * np.abs(np.sin(2 * np.pi * times))  # one to open, and one to close
    points[..., Y] += hop[:, None]
    return points


def squat(times: np.ndarray) -> np.ndarray:
    """One every two seconds, seen half from the side."""
    down = 0.5 - 0.5 * np.cos(np.pi * times)
    arm = Bone(swing=0.3 + 1.7 * down, spread=0.1)
    points = body(
        len(times),
        arm=arm,
        forearm=arm,
        thigh=Bone(swing=1.5 * down, spread=0.2),
        shin=Bone(swing=-0.55 * down, spread=0.05),
        lean=0.6 * down,
    )
    return yawed(points, 0.8)


def waving(times: np.ndarray) -> np.ndarray:
    """With the right hand."""
    waves_a_second = 1.5
    wave = np.sin(2 * np.pi * waves_a_second * times)
    arm = left_right(0.12, 1.7) + left_right(0, 0.2) * wave
    forearm = left_right(0.1, 2.8) + left_right(0, 0.5) * wave
    return body(len(times), arm=Bone(swing=0.0, spread=arm), forearm=Bone(swing=0.0, spread=forearm))
