"""Judging BlazePose's poses: whether one is a body at all, and whether two are the same body."""

from collections.abc import Iterable

import numpy as np

from stgcn.pose.blazepose import BODY, LAYOUT, Pose, Square


class Presence:
    """The least that the landmark model's own score must be."""

    TO_START = 0.95
    TO_KEEP = 0.5
    TO_LOOK_AGAIN = 0.05


class Sharpness:
    """The least that a pose's sharpness must be."""

    CERTAIN = 0.8
    """To start a track without asking the detector."""
    BESIDE_ANOTHER = 0.7
    """To start one that overlaps another person, whose limbs it may have borrowed."""
    CERTAIN_IF_UPRIGHT = 0.67
    CLEAR = 0.58
    """To pick up somebody who was lost, and to end the search in their place."""
    TO_START = 0.55
    FAINT = 0.46
    """To be followed for more than a moment."""
    HOPELESS = 0.28
    """To be followed at all."""


_SMALLEST_CROP = 16  # pixels
_LARGEST_CROP = 8  # times the image
_FEWEST_IN_VIEW = 3  # joints

_HEAD_AND_SHOULDERS = [*LAYOUT.anatomy.head, *LAYOUT.anatomy.shoulders]
_TRUNK = [*_HEAD_AND_SHOULDERS, *LAYOUT.anatomy.hips]
_SAME_TRUNK = 0.12  # of the body's extent: the mean distance under which two poses are one...
_SAME_HEAD = 0.07  # ...or this, for the head and shoulders alone

_BOX_MARGIN = 0.05  # of the box's longer side
_OVERLAPPING = 0.4  # of the smaller box

_SAME_PLACE = 0.1  # of a crop's side
_SAME_SIZE = (0.6, 1.6)  # the ratio of two crops' sides
_SAME_ANGLE = 0.7  # the cosine between them
_STEADY_SIZE = (0.8, 1.25)  # the ratio of sides, from one look to the next


def is_body(pose: Pose, image: np.ndarray, least_presence: float) -> bool:
    """Whether this is still a body, rather than something that the model was left staring at."""
    if pose.presence < least_presence or pose.sharpness < Sharpness.HOPELESS:
        return False
    if not _SMALLEST_CROP < pose.square.side < _LARGEST_CROP * max(image.shape):
        return False
    return bool(_in_view(pose, image)[BODY].sum() >= _FEWEST_IN_VIEW)


def shows_shoulders(pose: Pose, image: np.ndarray) -> bool:
    return bool(_in_view(pose, image)[list(LAYOUT.anatomy.shoulders)].all())


def same_body(first: np.ndarray, second: np.ndarray) -> bool:
    """For two poses' keypoints, in the same pixels."""
    extent = max(np.ptp(keypoints[BODY, :2], axis=0).max() for keypoints in (first, second))
    apart = np.hypot(*(first[_TRUNK, :2] - second[_TRUNK, :2]).T)
    same_trunk = apart.mean() < _SAME_TRUNK * extent
    same_head = apart[: len(_HEAD_AND_SHOULDERS)].mean() < _SAME_HEAD * extent
    return bool(same_trunk or same_head)


def distinct(poses: Iterable[Pose]) -> list[Pose]:
    """Without those that repeat an earlier one."""
    kept: list[Pose] = []
    for pose in poses:
        if not any(same_body(pose.keypoints, other.keypoints) for other in kept):
            kept.append(pose)
    return kept


def sharpest_first(poses: Iterable[Pose]) -> list[Pose]:
    return sorted(poses, key=lambda pose: -pose.sharpness)


def overlap(first: Pose, second: Pose) -> bool:
    """Whether the boxes of two bodies share much of the smaller one."""
    points = np.stack([first.keypoints[BODY, :2], second.keypoints[BODY, :2]])  # (2, joints, 2)
    margin = _BOX_MARGIN * np.ptp(points, axis=1).max(1, keepdims=True)
    low = points.min(1) - margin
    high = points.max(1) + margin
    shared = (high.min(0) - low.max(0)).clip(0).prod()
    smaller = (high - low).prod(1).min()
    return bool(shared > _OVERLAPPING * smaller)


def same_crop(known: Square, new: Square, within: float = _SAME_PLACE) -> bool:
    """Whether two crops would show the same body. Their centres must be `within` that share of a side."""
    near = known.distance(new) < within * known.side
    as_large = _SAME_SIZE[0] < new.side / known.side < _SAME_SIZE[1]
    return bool(near and as_large and np.cos(new.angle - known.angle) > _SAME_ANGLE)


def slid(looked_at: Square, found: Square) -> bool:
    """Whether the body was so far off the crop's centre or size that the model saw it badly."""
    moved = looked_at.distance(found) > _SAME_PLACE * looked_at.side
    resized = not _STEADY_SIZE[0] < found.side / looked_at.side < _STEADY_SIZE[1]
    return moved or resized


def _in_view(pose: Pose, image: np.ndarray) -> np.ndarray:
    height, width = image.shape[:2]
    points = pose.keypoints[:, :2]
    return np.all((points >= 0) & (points <= (width, height)), axis=1)
