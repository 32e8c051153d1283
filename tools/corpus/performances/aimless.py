"""Movement with no name, which teaches the network to answer `unknown`."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from stgcn.figure.body import Bone, Z, yawed
from stgcn.skeleton.sequence import RATE
from tools.corpus.performances.performer import TIME, Angles
from tools.corpus.performances.postures import Postures

_SMOOTHING = 5  # frames


class Aimless(Postures):
    def unknown(self) -> np.ndarray:
        """The limbs and the trunk, or some of them, wander through a few random poses."""
        poses = self.rng.integers(3, 7)
        pose_times = np.linspace(0, TIME[-1], poses)

        def wander(low: float, high: float) -> np.ndarray:
            values = self.rng.uniform(low, high, poses)
            return gaussian_filter1d(np.interp(TIME, pose_times, values), _SMOOTHING)

        def each_wanders(low: float, high: float) -> np.ndarray:
            return np.array([wander(low, high), wander(low, high)])  # (2, frames)

        arm = Bone(swing=each_wanders(-1.2, 2.8), spread=each_wanders(-0.3, 1.5))
        thigh = Bone(swing=each_wanders(-0.7, 1.3), spread=each_wanders(-0.1, 0.6))
        forearm = Bone(swing=arm.swing + each_wanders(0, 1.8), spread=arm.spread + each_wanders(-1, 0.5))
        shin = Bone(swing=thigh.swing - each_wanders(0, 1.6), spread=thigh.spread)

        arms: Angles = {"arm": arm, "forearm": forearm}
        legs: Angles = {"thigh": thigh, "shin": shin}
        trunk: Angles = {"lean": wander(-0.35, 1.1), "roll": wander(-0.3, 0.3)}
        everything = arms | legs | trunk
        rest = self.standing_pose()
        moving = self.one_of(arms, arms | trunk, everything, everything, legs)
        points = self.perform(rest | moving)

        # Half of them travel, and half turn.
        speed = self.one_of(0, 1) * wander(-0.5, 1.8)
        points[..., Z] += np.cumsum(speed)[:, None] / RATE
        heading = self.one_of(0, 1) * wander(-1, 1)
        return yawed(points, heading)
