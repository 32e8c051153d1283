"""The colours that a person wears, by which they are told from others."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from stgcn.skeleton.layout import Layout
from stgcn.video.frame import Frame

_LEAST_IN_VIEW = 0.3  # of a part's sample points
_HUE_WEIGHT = 2  # against brightness, which changes with the light and the camera
_STRONGEST_HUE = 0.5  # or a vivid shirt would seem another one whenever some points fall beside it
_BRIGHTNESS_AND_HUES = np.array([[1, 1, 1], [1, -1, 0], [1, 1, -2]]) * [[1 / 3], [_HUE_WEIGHT], [_HUE_WEIGHT / 2]]


def _grid(downs: np.ndarray, acrosses: np.ndarray) -> np.ndarray:
    """Points within four joints, as weights of the upper two and the lower two."""
    return np.array([np.kron([1 - down, down], [across, 1 - across]) for down in downs for across in acrosses])


# The torso makes two parts, since points on it seldom miss the body.
_CHEST = _grid(downs=np.linspace(0.1, 0.45, 6), acrosses=np.linspace(0.2, 0.8, 4))
_BELLY = _grid(downs=np.linspace(0.5, 0.85, 6), acrosses=np.linspace(0.2, 0.8, 4))
_ALONG = _grid(downs=np.linspace(0.1, 0.9, 12), acrosses=np.array([0, 1]))


@cache
def _sampling(layout: Layout) -> tuple[np.ndarray, np.ndarray] | None:
    """For the torso, upper arms, thighs and shins: their (parts, 4) corners, and (parts, samples, 4) weights."""
    anatomy = layout.anatomy
    elbows = _joined_to(anatomy.shoulders, anatomy.arms, layout)
    ankles = _joined_to(anatomy.knees, anatomy.legs, layout)
    parts = [
        ([*anatomy.shoulders, *anatomy.hips], _CHEST),
        ([*anatomy.shoulders, *anatomy.hips], _BELLY),
        ([*anatomy.shoulders, *elbows], _ALONG),
        ([*anatomy.hips, *anatomy.knees], _ALONG),
        ([*anatomy.knees, *ankles], _ALONG),
    ]
    whole = [(corners, weights) for corners, weights in parts if len(corners) == 4]
    if not whole:
        return None
    corners, weights = zip(*whole)
    return np.array(corners), np.array(weights)


def _joined_to(joints: Sequence[int], among: Sequence[int], layout: Layout) -> list[int]:
    bones = {frozenset(bone) for bone in layout.bones}
    return [other for joint in joints for other in among if {joint, other} in bones]


def clothes(frame: Frame, pose: np.ndarray, layout: Layout) -> np.ndarray | None:
    """(parts, 3): each part's brightness and two hues, NaN if it is unseen. None if the layout has no such parts.

    `pose` is (joints, 3) as a tracker gives it: in the source's pixels, with a confidence of 0 where unseen.
    """
    sampling = _sampling(layout)
    if sampling is None:
        return None
    corners, weights = sampling
    height, width = frame.image.shape[:2]
    points = weights @ pose[corners, :2] / frame.scale  # (parts, samples, 2)
    in_view = ((points >= 0) & (points < (width, height))).all(-1)
    x, y = np.where(in_view[..., None], points, 0).astype(int).T
    totals = (frame.image[y.T, x.T] * in_view[..., None]).sum(1)
    colours = totals / in_view.sum(1, keepdims=True).clip(1) / 255 @ _BRIGHTNESS_AND_HUES.T
    colours[:, 1:] = _STRONGEST_HUE * np.tanh(colours[:, 1:] / _STRONGEST_HUE)

    is_placed = pose[corners, :2].any(-1).all(-1)  # an estimator may not even guess where an unseen joint is
    is_seen = (pose[corners, 2] > 0).sum(-1) >= 2
    colours[~(is_placed & is_seen & (in_view.mean(1) >= _LEAST_IN_VIEW))] = np.nan
    return colours
