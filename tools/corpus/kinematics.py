"""Measuring a 3D take, frame by frame: how it moves, and what posture it is in.

Lengths are in legs, so that tall and short performers measure alike; speeds are in legs a second, and angles in
radians from the vertical.
"""

from functools import cached_property

import numpy as np
from scipy.ndimage import uniform_filter1d

from stgcn.figure.body import ANKLES, GROUND, HEAD, HIPS, KNEES, SHOULDERS, WRISTS, Y, midpoint
from stgcn.skeleton.sequence import RATE

# Frames to average a speed over.
SUDDEN = 3  # keeps the peak of a punch
SUSTAINED = 15  # evens out a step


class Kinematics:
    """Each measure is (frames,) unless it says otherwise."""

    def __init__(self, points: np.ndarray) -> None:
        thigh_lengths = np.linalg.norm(points[:, HIPS] - points[:, KNEES], axis=-1)
        shin_lengths = np.linalg.norm(points[:, KNEES] - points[:, ANKLES], axis=-1)
        self._points = points / np.median(thigh_lengths + shin_lengths)
        self._hips = midpoint(self._points, HIPS)

        self.heights = self._points[..., Y]  # (frames, 13)
        self.lower_ankle_height = self.heights[:, ANKLES].min(axis=1)
        self.hip_height = self._hips[:, Y] - self.lower_ankle_height
        self.torso_tilt = _from_vertical(midpoint(self._points, SHOULDERS) - self._hips)
        self.thigh_tilts = _from_vertical(self._points[:, HIPS] - self._points[:, KNEES])  # (frames, 2)
        self.ground_speed = np.linalg.norm(_velocity(self._hips, SUSTAINED)[:, GROUND], axis=-1)
        self.upward_speed = _velocity(self._hips, SUDDEN)[:, Y]

    def speed(self, joints: list[int], smoothing: int = SUSTAINED) -> np.ndarray:
        """Of the fastest of `joints`, relative to the hips, averaged over `smoothing` frames."""
        relative = self._points[:, joints] - self._hips[:, None]
        speeds = np.linalg.norm(_velocity(relative, SUDDEN), axis=-1)  # (frames, joints)
        return uniform_filter1d(speeds.max(axis=1), smoothing)

    @cached_property
    def upright(self) -> np.ndarray:
        torso_erect = self.torso_tilt < 0.4
        thighs_vertical = self.thigh_tilts.max(axis=1) < 0.5
        legs_straight = self.hip_height > 0.9
        return torso_erect & thighs_vertical & legs_straight

    @cached_property
    def seated(self) -> np.ndarray:
        torso_up = self.torso_tilt < 0.9
        thighs_level = self.thigh_tilts.min(axis=1) > 0.85
        hips_low = self.hip_height < 0.8
        settled = np.abs(self.upward_speed) < 0.12
        return torso_up & thighs_level & hips_low & settled

    @cached_property
    def lying(self) -> np.ndarray:
        torso_level = self.torso_tilt > 1.2
        trunk_flat = np.ptp(self.heights[:, [HEAD, *HIPS, *SHOULDERS]], axis=1) < 0.45
        hips_down = self.hip_height < 0.3
        chest_down = self.heights[:, SHOULDERS].min(axis=1) - self.heights.min(axis=1) < 0.22  # in a plank it is not
        return torso_level & trunk_flat & hips_down & chest_down

    @cached_property
    def still(self) -> np.ndarray:
        in_place = self.ground_speed < 0.2
        feet_still = self.speed(ANKLES) < 0.3
        hands_still = self.speed(WRISTS) < 0.35
        head_still = self.speed([HEAD]) < 0.2
        return in_place & feet_still & hands_still & head_still

    @cached_property
    def hand_raised(self) -> np.ndarray:
        """Either one, to nearly the shoulders' height."""
        higher_wrist = self.heights[:, WRISTS].max(axis=1)
        shoulders = self.heights[:, SHOULDERS].mean(axis=1)
        return higher_wrist > shoulders - 0.12


def _velocity(positions: np.ndarray, smoothing: int) -> np.ndarray:
    return uniform_filter1d(np.gradient(positions, axis=0), smoothing, axis=0) * RATE


def _from_vertical(vectors: np.ndarray) -> np.ndarray:
    cosine = vectors[..., Y] / np.linalg.norm(vectors, axis=-1)
    return np.arccos(cosine.clip(-1, 1))
