"""Keypoints that users already have, as arrays or MediaPipe's results, turned into ours."""

from typing import Any

import numpy as np

from stgcn.errors import StgcnError
from stgcn.files import PathLike
from stgcn.limits import check_clip
from stgcn.skeleton.catalogue import get_layout, layout_for
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons

Size = tuple[int, int]
"""A picture's width and height in pixels."""


def is_mediapipe(value: Any) -> bool:
    return hasattr(value, "pose_landmarks")


def from_mediapipe(result: Any, size: Size | None) -> np.ndarray:
    """(people, 33, 3) in pixels, from a `PoseLandmarkerResult` or a result of the older `solutions.pose`."""
    if size is None:
        raise StgcnError("MediaPipe gives fractions of the picture, so pass its size=(width, height) too")
    found = result.pose_landmarks or []
    people = [found.landmark] if hasattr(found, "landmark") else found
    points = np.array([[(mark.x, mark.y) for mark in person] for person in people], np.float32).reshape(-1, 33, 2)
    return np.concatenate([points * size, (np.abs(points - 0.5) < 0.52).all(-1, keepdims=True)], -1, dtype=np.float32)


def from_array(
    array: Any, own: Layout, dims: int, layout: Layout | PathLike | None, size: Size | None, fps: float = 30
) -> Skeletons:
    """From (frames, people, joints, channels), for a model on the layout `own` in `dims` dimensions.

    The channels are x, y[, z][, confidence]; a third that stays within 0 to 1 is a 2D model's confidence.
    """
    try:
        values = np.asarray(array, np.float32)
    except (TypeError, ValueError):
        raise StgcnError("keypoints must be an array of numbers, or MediaPipe's results") from None
    if values.ndim != 4 or not dims <= values.shape[-1] <= 4 or not 0 < fps <= 10_000:
        raise StgcnError(
            f"keypoints of shape {values.shape} at {fps} fps are not ([people,] joints, {dims} to 4) a frame"
        )
    check_clip(values.shape[:3], "keypoints")
    joints, last = values.shape[2], np.nan_to_num(values[..., -1])
    named = (
        own if layout is None and joints == len(own) else layout_for(joints, layout and get_layout(layout), "keypoints")
    )
    scored = values.shape[-1] == 4 or (values.shape[-1] > dims and bool(((last >= 0) & (last <= 1.5)).all()))
    skeletons = Skeletons.of(values[..., :dims], named, last if scored else None, fps)
    extent = np.abs(skeletons.keypoints[..., :2])[skeletons.seen]
    if dims == 2 and extent.size and np.median(extent.max(1)) < 2:
        if size is None:
            raise StgcnError("these keypoints look like fractions of the picture, so pass its size=(width, height) too")
        skeletons.keypoints[..., :2] *= size
        skeletons.keypoints[(np.abs(skeletons.keypoints[..., :2] / size - 0.5) > 0.52).any(-1)] = 0
    return skeletons
