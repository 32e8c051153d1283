"""Averages, sizes and rotations of batches of windows, in which `seen` is 1 or 0 for each joint."""

import torch
from torch import Tensor


def masked_mean(values: Tensor, weights: Tensor, axes: tuple[int, ...]) -> Tensor:
    return (values * weights).sum(axes, keepdim=True) / weights.sum(axes, keepdim=True).clamp(min=1e-6)


def rms_size(points: Tensor, seen: Tensor, axes: tuple[int, ...]) -> Tensor:
    """Body size: the joints' RMS distance from their centre in each frame, pooled over `axes`."""
    squares = (points - masked_mean(points, seen, (3,))).square().sum(-1, keepdim=True)
    return (masked_mean(squares, seen, axes) + 1e-12).sqrt()


def rotated(points: Tensor, angle: Tensor, first: int, second: int) -> Tensor:
    """Turned by one angle for each clip, from the axis `first` towards the axis `second`."""
    cos, sin = angle.cos()[..., 0], angle.sin()[..., 0]
    axes = list(points.unbind(-1))
    axes[first], axes[second] = cos * axes[first] - sin * axes[second], sin * axes[first] + cos * axes[second]
    return torch.stack(axes, -1)


def outline(values: Tensor) -> Tensor:
    """(clips, people, time, joints, channels) -> (clips, width), for comparing clips that may be out of step.

    It holds each joint's course, its mean and its range.
    """
    course = values.sum(1)
    coarse = course[:, :: -(-course.shape[1] // 8)]
    return torch.cat([0.35 * coarse.flatten(1), course.mean(1).flatten(1), 2 * course.std(1).flatten(1)], 1)


def uniform(like: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    """A random number for each clip, shaped to broadcast over it."""
    return torch.empty(len(like), 1, 1, 1, channels, device=like.device).uniform_(low, high)


def chance(like: Tensor, probability: float) -> Tensor:
    return uniform(like, 0, 1) < probability
