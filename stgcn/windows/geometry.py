"""Averages, sizes and rotations of batches of windows, in which `seen` is 1 or 0 for each joint."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from stgcn.skeleton.layout import Layout

# The axes of (clips, people, time, joints, channels).
PEOPLE = 1
TIME = 2
JOINTS = 3
WHOLE_CLIP = (PEOPLE, TIME, JOINTS)
Axes = int | tuple[int, ...]

# The coordinates.
X = 0
Y = 1
Z = 2

# An outline has a few moments of each joint's course, and weighs them and its range against its mean.
_OUTLINE_MOMENTS = 8
_COURSE_GAIN = 0.35
_RANGE_GAIN = 2


def points_and_seen(windows: Tensor) -> tuple[Tensor, Tensor]:
    """The coordinates (clips, people, time, joints, dims), and `seen` (clips, people, time, joints, 1)."""
    return windows[..., :-1], (windows[..., -1:] > 0).float()


def joint_mask(layout: Layout, joints: Sequence[int]) -> Tensor:
    """(joints, 1), true for these. It broadcasts over windows."""
    mask = torch.zeros(len(layout), 1, dtype=torch.bool)
    mask[list(joints)] = True
    return mask


def masked_mean(values: Tensor, mask: Tensor, axes: Axes) -> Tensor:
    """The mean over `axes`, which are kept, with each value counted `mask` times; 0 where none counts."""
    return (values * mask).sum(axes, keepdim=True) / mask.sum(axes, keepdim=True).clamp(min=1e-6)


def centred(points: Tensor, seen: Tensor) -> Tensor:
    """Moved so that each clip's seen points have their mean at 0."""
    return points - masked_mean(points, seen, WHOLE_CLIP)


def rms_size(points: Tensor, seen: Tensor, axes: Axes = WHOLE_CLIP) -> Tensor:
    """Body size: the joints' RMS distance from their centre in each frame, pooled over `axes`. It is never 0."""
    offsets = points - masked_mean(points, seen, JOINTS)
    squares = offsets.square().sum(-1, keepdim=True)
    return (masked_mean(squares, seen, axes) + 1e-12).sqrt()


def rotated(points: Tensor, angle: Tensor, first: int, second: int) -> Tensor:
    """Turned by one angle for each clip, from the coordinate `first` towards the coordinate `second`."""
    cos = angle.cos()[..., 0]
    sin = angle.sin()[..., 0]
    before = points.unbind(-1)
    after = list(before)
    after[first] = cos * before[first] - sin * before[second]
    after[second] = sin * before[first] + cos * before[second]
    return torch.stack(after, -1)


def outline(values: Tensor) -> Tensor:
    """(clips, people, time, joints, channels) -> (clips, width), for comparing clips that may be out of step.

    It holds each joint's course, its mean and its range.
    """
    course = values.sum(PEOPLE)  # (clips, time, joints, channels)
    stride = math.ceil(course.shape[1] / _OUTLINE_MOMENTS)
    parts = _COURSE_GAIN * course[:, ::stride], course.mean(1), _RANGE_GAIN * course.std(1)
    return torch.cat([part.flatten(1) for part in parts], 1)
