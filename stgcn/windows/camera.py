"""Filming 3D windows, to give 2D ones. Angles are in radians, and distances in body sizes."""

import math

import torch
from torch import Tensor

from stgcn.windows.draws import chance, uniform
from stgcn.windows.geometry import WHOLE_CLIP, X, Y, Z, centred, points_and_seen, rms_size, rotated

# A training camera is mostly about level, and at times on the floor or high on a wall. Positive looks down.
_USUAL_PITCH = (-0.2, 0.4)
_STEEP_PITCH = (-0.45, 0.85)
_STEEP_CHANCE = 0.15
_NEAREST = 2.5
_FURTHEST = 20

# The camera for evaluation.
_FIXED_PITCH = 0.15
_FIXED_DISTANCE = 8.0
_GOLDEN_ANGLE = 2.39996  # its multiples fill the circle evenly, however many there are


def through_random_camera(windows: Tensor) -> Tensor:
    """For training: each window from any side."""
    steep = chance(windows, _STEEP_CHANCE)
    pitch = torch.where(steep, uniform(windows, *_STEEP_PITCH), uniform(windows, *_USUAL_PITCH))
    distance = uniform(windows, math.log(_NEAREST), math.log(_FURTHEST)).exp()
    heading = uniform(windows, -math.pi, math.pi)
    return _filmed(windows, heading, pitch, distance)


def through_fixed_camera(windows: Tensor, clips: Tensor) -> Tensor:
    """For evaluation: `clips` numbers each window's clip, which is always seen from the same side."""
    heading = (clips.float() * _GOLDEN_ANGLE).view(-1, 1, 1, 1, 1)
    pitch = torch.full_like(heading, _FIXED_PITCH)
    distance = torch.full_like(heading, _FIXED_DISTANCE)
    return _filmed(windows, heading, pitch, distance)


def is_a_picture(windows: Tensor) -> Tensor:
    """(clips, 1, 1, 1, 1): the 3D windows that have no depth, because they were 2D to begin with."""
    return windows[..., Z : Z + 1].abs().amax(WHOLE_CLIP, keepdim=True) == 0


def _filmed(windows: Tensor, heading: Tensor, pitch: Tensor, distance: Tensor) -> Tensor:
    """3D windows, y up, seen in perspective, y down. `distance` is from the camera to the nearest point."""
    points, seen = points_and_seen(windows)
    points = centred(points, seen) * seen
    points = points / rms_size(points, seen)

    turned = rotated(rotated(points, heading, Z, X), pitch, Y, Z)
    depth = turned[..., Z:]  # the camera looks along -z
    camera = distance + depth.amax(WHOLE_CLIP, keepdim=True)
    projected = turned[..., :Z] * camera / (camera - depth)

    x, y = torch.where(is_a_picture(windows), points[..., :Z], projected).split(1, -1)
    return torch.cat([x, -y, seen], -1)
