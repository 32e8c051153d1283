"""Standing, sitting and lying: labels of their own, and what other performances start from."""

from dataclasses import dataclass

import numpy as np

from stgcn.figure.body import Bone
from tools.corpus.performances.performer import Angles, Performer


@dataclass(frozen=True)
class _WayOfLying:
    """`tipped` is -1 for backwards, 1 for forwards and 0 for sideways. The rest are the most that the floor allows."""

    tipped: int
    leg_swing: float
    leg_spread: float
    arm_swing: float
    arm_spread: float
    lean: float


_ON_THE_BACK = _WayOfLying(tipped=-1, leg_swing=0.9, leg_spread=0.25, arm_swing=0.5, arm_spread=2.2, lean=0.15)
_ON_THE_FRONT = _WayOfLying(tipped=1, leg_swing=0.1, leg_spread=0.25, arm_swing=0.2, arm_spread=2.2, lean=0.0)
_ON_A_SIDE = _WayOfLying(tipped=0, leg_swing=1.3, leg_spread=0.05, arm_swing=1.6, arm_spread=0.2, lean=0.5)


class Postures(Performer):
    def standing(self) -> np.ndarray:
        return self.perform(self.standing_pose(), restlessness=0.06)

    def sitting(self) -> np.ndarray:
        return self.perform(self.sitting_pose(), restlessness=0.1)

    def lying(self) -> np.ndarray:
        return self.perform(self.lying_pose(), restlessness=0.08)

    def standing_pose(self) -> Angles:
        thigh = self._any_bone(swing=(-0.08, 0.15), spread=(0, 0.16))
        knee_bend = self.between(0, 0.15)
        return {
            **self._resting_arms(),
            "thigh": thigh,
            "shin": Bone(swing=thigh.swing - knee_bend, spread=thigh.spread),
            "lean": self.between(-0.06, 0.14),
        }

    def sitting_pose(self) -> Angles:
        on_a_chair = {
            "thigh": self._any_bone(swing=(1.15, 1.7), spread=(-0.1, 0.4)),
            "shin": self._any_bone(swing=(-0.5, 0.5), spread=(-0.15, 0.15)),
        }
        on_the_floor = {
            "thigh": self._any_bone(swing=(1.6, 2.2), spread=(0, 0.4)),
            "shin": self._any_bone(swing=(0.7, 1.5), spread=(-0.1, 0.1)),
        }
        return {
            "arm": self._any_bone(swing=(0, 0.7), spread=(0.05, 0.35)),
            "forearm": self._any_bone(swing=(0.7, 1.9), spread=(-0.6, 0.1)),
            **self.one_of(on_a_chair, on_a_chair, on_a_chair, on_a_chair, on_the_floor),
            "lean": self.between(-0.3, 0.45),
        }

    def lying_pose(self) -> Angles:
        way = self.one_of(_ON_THE_BACK, _ON_THE_FRONT, _ON_A_SIDE, _ON_A_SIDE)
        leg_swing = self.each_side(0, way.leg_swing)
        arm_spread = self.each_side(0, way.arm_spread)
        angles: Angles = {
            "arm": Bone(swing=self.each_side(0, way.arm_swing), spread=0.7 * arm_spread),
            "forearm": Bone(
                swing=self.each_side(0, 1.5 * way.arm_swing), spread=arm_spread + self.each_side(-0.8, 0.8)
            ),
            "thigh": Bone(swing=leg_swing, spread=self.each_side(0, way.leg_spread)),
            "shin": Bone(swing=-leg_swing * self.between(0.3, 1), spread=self.each_side(-0.05, 0.15)),
            "lean": self.between(0, way.lean),
            "pitch": way.tipped * self.between(1.45, 1.6),
        }
        if way is _ON_A_SIDE:
            angles["roll"] = self.one_of(-1, 1) * self.between(1.35, 1.6)
        else:
            angles["roll"] = self.between(-0.3, 0.3)
        return angles

    def _resting_arms(self) -> Angles:
        hanging = {
            "arm": self._any_bone(swing=(-0.15, 0.2), spread=(0.03, 0.25)),
            "forearm": self._any_bone(swing=(0, 0.5), spread=(-0.2, 0.15)),
        }
        folded = {
            "arm": self._any_bone(swing=(0, 0.4), spread=(0, 0.2)),
            "forearm": self._any_bone(swing=(0.7, 1.8), spread=(-1.2, -0.4)),
        }
        on_the_hips = {
            "arm": self._any_bone(swing=(-0.5, -0.2), spread=(0.4, 0.7)),
            "forearm": self._any_bone(swing=(0.2, 0.7), spread=(-0.8, -0.4)),
        }
        return self.one_of(hanging, hanging, hanging, folded, on_the_hips)

    def _any_bone(self, swing: tuple[float, float], spread: tuple[float, float]) -> Bone:
        """Each side's angles lie within these ranges."""
        return Bone(self.each_side(*swing), self.each_side(*spread))
