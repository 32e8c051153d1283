"""Random changes to training windows that leave their labels true."""

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from stgcn.settings import Settings
from stgcn.skeleton.layout import Layout
from stgcn.windows.camera import is_a_picture, through_random_camera
from stgcn.windows.draws import chance, uniform
from stgcn.windows.geometry import JOINTS, X, Y, Z, centred, points_and_seen, rms_size, rotated
from stgcn.windows.simulation import EstimatorFaults, Parts

FAULTS_OF_A_PICTURE = 0.5
"""The share of the simulated faults that poses from video get, since they have faults of their own already."""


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
        self._parts = Parts(layout, device)

    def __call__(self, windows: Tensor, labels: Tensor) -> Tensor:
        """Windows (clips, people, time, joints, dims + 1) of the classes `labels`, changed. `for_video` gives 2D."""
        flip = chance(windows, 0.5) & self._mirrorable[labels].view(-1, 1, 1, 1, 1)
        windows = torch.where(flip, mirrored(windows, self._other_side), windows)
        dims = windows.shape[-1] - 1
        strength = windows.new_full((len(windows), 1, 1, 1, 1), self._settings.pose_faults)
        if self._settings.for_video and dims == 3:
            strength = torch.where(is_a_picture(windows), FAULTS_OF_A_PICTURE * strength, strength)
            windows = through_random_camera(windows)

        points, seen = points_and_seen(windows)
        points = centred(points, seen)
        points = self._reshaped(points, seen)
        points = self._turned(points)
        if self._settings.pose_faults:
            points, seen = EstimatorFaults(self._parts, strength)(points, seen)
        return torch.cat([points, seen], -1)

    def _reshaped(self, points: Tensor, seen: Tensor) -> Tensor:
        """Another build of body: each joint moved by the same amount throughout, and each coordinate stretched."""
        scale = self._settings.scale
        offsets = torch.randn_like(points[:, :, :1]) * self._settings.joint_noise * rms_size(points, seen)
        stretch = uniform(points, 1 - scale, 1 + scale, channels=points.shape[-1])
        return (points + offsets) * stretch

    def _turned(self, points: Tensor) -> Tensor:
        """Another view: in 3D turned about the vertical and tipped forwards, and always tilted sideways."""
        turn = self._settings.turn
        tilt = self._settings.rotation
        if points.shape[-1] == 3:
            points = rotated(points, uniform(points, -turn, turn), Z, X)
            points = rotated(points, uniform(points, -tilt, tilt), Y, Z)
        return rotated(points, uniform(points, -tilt, tilt), X, Y)


def mirrored(windows: Tensor, other_side: Tensor) -> Tensor:
    """Left for right, in the picture and in the joints' names. `other_side` is the layout's `mirrored`."""
    swapped = windows.index_select(JOINTS, other_side)
    return torch.cat([-swapped[..., :1], swapped[..., 1:]], -1)
