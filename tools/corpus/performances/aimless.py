"""Movement with no name, which teaches the network to answer `unknown`."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from stgcn.figure.body import HIPS, Bone, Z, left_right, yawed
from stgcn.skeleton.sequence import RATE
from tools.corpus.performances.performer import TIME, Angles, anchored, blend, straight_arms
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

    def drills(self) -> np.ndarray:
        """An exercise that nobody has named: standing or seated, between the resting pose and a random one."""
        rest = self.one_of(self.standing_pose, self.standing_pose, self.sitting_pose)()
        arms = self._any_arms()
        legs = self._any_legs()
        trunk: Angles = {"lean": self.between(-0.3, 1.5)}
        sideways: Angles = {"roll": self.between(-0.6, 0.6)}
        start = rest | self.one_of({}, {}, self._any_arms(), trunk)
        end = start | self.one_of(arms, arms, legs, arms | legs, arms | trunk, arms | sideways, arms | legs | trunk)
        return self.perform(self._drilled(start, end))

    def floor_drills(self) -> np.ndarray:
        """The same on the back, the front, a side, all fours or the knees."""
        on_the_back: Angles = {
            "pitch": self.one_of(-1.57, self.between(-2.1, -0.8)),
            "lean": self.one_of(0, self.between(0, 0.9)),
        }
        arch = Bone(swing=-self.between(0, 0.3), spread=0.05)
        on_the_front: Angles = {"pitch": 1.5, "lean": self.between(-1.2, -0.2), "thigh": arch, "shin": arch}
        on_a_side: Angles = {"roll": self.between(1.0, 1.55)}
        on_all_fours: Angles = {
            **straight_arms(Bone(swing=self.between(1.3, 2.9), spread=0.1)),
            "thigh": Bone(swing=self.between(-0.7, 1.1), spread=0.1),
            "shin": Bone(swing=self.one_of(-1.55, self.between(-1.5, -0.6)), spread=0.05),
            "lean": self.between(1.3, 2.2),
        }
        kneeling: Angles = {
            "thigh": self._any_bone(swing=(0, 1.3), spread=(0, 0.6)),
            "shin": Bone(swing=-1.55, spread=self.between(-0.6, 0.1)),
            "lean": self.between(-0.4, 0.6),
        }
        posture = self.one_of(on_the_back, on_the_back, on_the_front, on_a_side, on_all_fours, on_all_fours, kneeling)
        knees_raised = self.one_of(0, self.between(0.6, 1.1))
        flat_arms = straight_arms(Bone(swing=0.0, spread=self.one_of(0.15, self.between(0, 3))))
        flat_legs = {"thigh": Bone(swing=knees_raised, spread=0.05), "shin": Bone(swing=-knees_raised, spread=0.0)}
        start = self.one_of(flat_arms, self._any_arms()) | self.one_of(flat_legs, self._any_legs()) | posture
        arms = self._any_arms()
        legs = self._any_legs()
        arched = {name: posture[name] + self.between(-0.6, 0.6) for name in ("pitch", "roll") if name in posture}
        end = start | self.one_of(arms | arched, legs, legs, arms | legs, legs | arched)
        return anchored(self.perform(self._drilled(start, end)), HIPS)

    def _drilled(self, start: Angles, end: Angles) -> Angles:
        """To and fro, with the limbs of both sides together, in turn, or of one side. Some hold the end pose."""
        if self.chance(0.25):
            return end
        share = self.cycle(0.8, 4.5, pauses=1.3)
        by_side = self.one_of(share, share, np.array([share, 1 - share]), share * left_right(1, 0))
        limbs = {name: angle for name, angle in end.items() if isinstance(angle, Bone)}
        moving_limbs = blend({name: start[name] for name in limbs}, limbs, by_side)
        return blend(start, end, share) | moving_limbs

    def _any_arms(self) -> Angles:
        arm = self._any_bone(swing=(-0.9, 3.1), spread=(-0.2, 1.5))
        elbow_bend = self._any_bend()
        inwards = self.one_of(np.zeros((2, 1)), self.each_side(0, 1.5))
        return {"arm": arm, "forearm": Bone(swing=arm.swing + elbow_bend, spread=arm.spread - inwards)}

    def _any_legs(self) -> Angles:
        thigh = self._any_bone(swing=(-0.5, 2.0), spread=(-0.1, 0.6))
        knee_bend = self._any_bend()
        return {"thigh": thigh, "shin": Bone(swing=thigh.swing - knee_bend, spread=thigh.spread)}

    def _any_bend(self) -> np.ndarray:
        """Of the elbows or the knees: for half of them, nearly straight."""
        return self.one_of(np.full((2, 1), 0.1), self.each_side(0, 2.2))
