"""Which poses are on a person and which are not, going by the teacher's boxes."""

from collections.abc import Sequence

import numpy as np

from stgcn.pose.blazepose import LAYOUT, Pose, Sign
from stgcn.pose.bodies import same_body
from stgcn.skeleton.visibility import is_seen

# The intersection over union of a pose's box and a person's.
_ON_A_PERSON = 0.45
_ON_NOBODY = 0.25
_SURE_BOX = 0.7  # the teacher's score
_JOINTS_INSIDE = 0.8  # a share
_FLESH = 0.04  # of the crop's side: how far a body reaches beyond its joints
_SKULL = 0.8  # and a head beyond the middle of its face, in widths of the face
_BLUNTER = 0.12  # than the sharpest pose on the same person
_FACE = list(LAYOUT.anatomy.face)


def truths(poses: Sequence[Pose], shape: tuple[int, ...], boxes: np.ndarray) -> list[bool | None]:
    """For all the poses of one still: True on a person, False on nobody, None where the boxes cannot tell.

    Of the poses that fill a box, the sharpest is taken to be right, and one that is unlike it and far blunter wrong.
    """
    if not len(boxes):
        return [False] * len(poses)
    fits = [_fit(pose, shape, boxes) for pose in poses]
    best: dict[int, Pose] = {}
    for pose, (box, _, fills) in sorted(zip(poses, fits), key=lambda pair: _sharpness(pair[0])):
        if fills:
            best[box] = pose

    def truth(pose: Pose, box: int, iou: float, fills: bool) -> bool | None:
        if iou < _ON_NOBODY:
            return False
        if box not in best:
            return None
        if same_body(pose, best[box]):
            return True if fills else None
        return False if _sharpness(pose) < _sharpness(best[box]) - _BLUNTER else None

    return [truth(pose, *fit) for pose, fit in zip(poses, fits)]


def _sharpness(pose: Pose) -> float:
    """The heatmap's mean peak, over the clearer half of the joints."""
    return float(np.sort(pose.signs[: len(LAYOUT), Sign.PEAK])[len(LAYOUT) // 2 :].mean())


def _fit(pose: Pose, shape: tuple[int, ...], boxes: np.ndarray) -> tuple[int, float, bool]:
    """The box that the pose fits best, their intersection over union, and whether the pose is that person's."""
    height, width = shape[:2]
    seen = is_seen(pose.keypoints, (width, height))
    joints = pose.keypoints[seen if seen.any() else slice(None), :2]
    face = pose.keypoints[_FACE, :2]
    flesh = _FLESH * pose.square.side
    skull = _SKULL * np.ptp(face, axis=0).max()
    low = np.minimum(joints.min(0) - flesh, face.mean(0) - skull).clip(0, (width, height))
    high = np.maximum(joints.max(0) + flesh, face.mean(0) + skull).clip(0, (width, height))

    lows, highs, scores = boxes[:, :2], boxes[:, 2:4], boxes[:, 4]
    intersections = (np.minimum(high, highs) - np.maximum(low, lows)).clip(0).prod(1)
    ious = intersections / ((high - low).prod() + (highs - lows).prod(1) - intersections)
    box = int(ious.argmax())
    inside = ((joints >= lows[box] - flesh) & (joints <= highs[box] + flesh)).all(1).mean()
    fills = ious[box] >= _ON_A_PERSON and inside > _JOINTS_INSIDE and scores[box] > _SURE_BOX
    return box, float(ious[box]), bool(fills)
