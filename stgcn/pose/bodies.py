"""Comparing BlazePose's poses and crops: whether two are on the same body, or overlap."""

import numpy as np

from stgcn.pose.blazepose import BODY, LAYOUT, Pose, Square

_HEAD_AND_SHOULDERS = [*LAYOUT.anatomy.head, *LAYOUT.anatomy.shoulders]
_TRUNK = [*_HEAD_AND_SHOULDERS, *LAYOUT.anatomy.hips]
_FACE = list(LAYOUT.anatomy.face)
_SAME_TRUNK = 0.12  # of the body's extent: the mean distance under which two poses are one...
_SAME_HEAD = 0.07  # ...or this, for the head and shoulders alone
_HEAD_RADIUS = 0.06  # of the crop's side

_BOX_MARGIN = 0.05  # of the box's longer side
_OVERLAPPING = 0.4  # of the smaller box

_SAME_PLACE = 0.1  # of a crop's side
_SAME_SIZE = (0.6, 1.6)  # the ratio of two crops' sides
_SAME_ANGLE = 0.7  # the cosine between them
_STEADY_SIZE = (0.8, 1.25)  # the ratio of sides, from one look to the next


def same_body(first: Pose, second: Pose) -> bool:
    extent = max(np.ptp(pose.keypoints[BODY, :2], axis=0).max() for pose in (first, second))
    apart = np.hypot(*(first.keypoints[_TRUNK, :2] - second.keypoints[_TRUNK, :2]).T)
    same_trunk = apart.mean() < _SAME_TRUNK * extent
    same_head = apart[: len(_HEAD_AND_SHOULDERS)].mean() < _SAME_HEAD * extent
    return bool(same_trunk or same_head)


def has_face_at(pose: Pose, point: np.ndarray) -> bool:
    face = pose.keypoints[_FACE, :2].mean(0)
    return bool(np.hypot(*(face - point)) < _HEAD_RADIUS * pose.square.side)


def overlap(first: Pose, second: Pose) -> bool:
    """Whether the boxes of two bodies share much of the smaller one."""
    points = np.stack([first.keypoints[BODY, :2], second.keypoints[BODY, :2]])  # (2, joints, 2)
    margin = _BOX_MARGIN * np.ptp(points, axis=1).max(1, keepdims=True)
    low = points.min(1) - margin
    high = points.max(1) + margin
    shared = (high.min(0) - low.max(0)).clip(0).prod()
    smaller = (high - low).prod(1).min()
    return bool(shared > _OVERLAPPING * smaller)


def same_crop(known: Square, new: Square) -> bool:
    """Whether two crops would show the same body."""
    near = known.distance(new) < _SAME_PLACE * known.side
    as_large = _SAME_SIZE[0] < new.side / known.side < _SAME_SIZE[1]
    return bool(near and as_large and np.cos(new.angle - known.angle) > _SAME_ANGLE)


def slid(pose: Pose) -> bool:
    """Whether the body was so far off the crop's centre or size that the model saw it badly."""
    moved = pose.looked_at.distance(pose.square) > _SAME_PLACE * pose.looked_at.side
    resized = not _STEADY_SIZE[0] < pose.square.side / pose.looked_at.side < _STEADY_SIZE[1]
    return moved or resized
