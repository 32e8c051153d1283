"""Random changes to training windows that leave their labels true."""

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from stgcn.settings import Settings
from stgcn.skeleton.layout import Layout
from stgcn.windows.geometry import chance, masked_mean, rms_size, rotated, uniform
from stgcn.windows.simulation import EstimatorFaults, through_random_camera


class Augmentation(Settings):
    """docs/training.md explains each field."""

    rotation: float = Field(0.3, ge=0, le=3.2)
    turn: float = Field(0.6, ge=0, le=3.2)
    scale: float = Field(0.15, ge=0, lt=1)
    speed: float = Field(0.25, ge=0, le=2)
    stutter: float = Field(1.0, ge=0, le=1)
    joint_noise: float = Field(0.03, ge=0, le=1)
    pose_faults: float = Field(0.0, ge=0, le=2)
    for_video: bool = False


class Augmenter:
    """`mirrorable` says, for each class, whether its mirror image is still that class."""

    def __init__(self, settings: Augmentation, layout: Layout, mirrorable: np.ndarray, device: torch.device) -> None:
        self._settings = settings
        self._mirrorable = torch.as_tensor(mirrorable, device=device)
        self._other_side = torch.tensor(layout.mirrored, device=device)
        self._faults = EstimatorFaults(layout, settings.pose_faults, device)

    def __call__(self, windows: Tensor, labels: Tensor) -> Tensor:
        settings = self._settings
        flip = chance(windows, 0.5) & self._mirrorable[labels].view(-1, 1, 1, 1, 1)
        windows = torch.where(flip, mirrored(windows, self._other_side), windows)
        if settings.for_video and windows.shape[-1] == 4:
            windows = through_random_camera(windows)
        points, seen = windows[..., :-1], (windows[..., -1:] > 0).float()
        points = points - masked_mean(points, seen, (1, 2, 3))
        dims, size = points.shape[-1], rms_size(points, seen, (1, 2, 3))
        offsets = torch.randn_like(points[:, :, :1]) * settings.joint_noise * size
        points = (points + offsets) * uniform(points, 1 - settings.scale, 1 + settings.scale, dims)
        if dims == 3:
            points = rotated(points, uniform(points, -settings.turn, settings.turn), 2, 0)
            points = rotated(points, uniform(points, -settings.rotation, settings.rotation), 1, 2)
        points = rotated(points, uniform(points, -settings.rotation, settings.rotation), 0, 1)
        if settings.pose_faults:
            points, seen = self._faults(points, seen)
        return torch.cat([points, seen], -1)


def mirrored(windows: Tensor, other_side: Tensor) -> Tensor:
    """Left for right, in the picture and in the joints' names."""
    swapped = windows.index_select(3, other_side)
    return torch.cat([-swapped[..., :1], swapped[..., 1:]], -1)
