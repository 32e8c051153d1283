"""Exercises that repeat on the spot."""

import numpy as np

from stgcn.figure.body import WRISTS, Bone, Y, midpoint
from tools.corpus.performances.performer import Angles, Performer, straight_arms

_ON_THE_BACK = -1.57  # as a pitch


class Exercises(Performer):
    def squat(self) -> np.ndarray:
        down = self.cycle(1.4, 4.8, pauses=1.3)
        stance = self.between(0.05, 0.3)
        lean = self.between(0.25, 0.9)

        under_a_bar = {
            "arm": Bone(swing=self.between(-0.6, 0), spread=self.between(0.5, 1.2)),
            "forearm": Bone(swing=self.between(-0.3, 0.2), spread=self.between(2.5, 3.2)),
        }
        at_the_chest = {
            "arm": Bone(swing=self.between(0.2, 1.3), spread=0.15),
            "forearm": Bone(swing=self.between(2.2, 3.2), spread=-0.4),
        }
        reach = self.between(0, 1.4) * (1 - down) + (1.5 + lean) * down  # level at the bottom
        held_out = straight_arms(Bone(swing=reach, spread=0.05))
        hanging = straight_arms(Bone(swing=lean * down, spread=0.1))

        angles = {
            **self.one_of(under_a_bar, under_a_bar, at_the_chest, held_out, hanging),
            "thigh": Bone(swing=self.between(1.15, 1.9) * down, spread=stance + self.between(0, 0.4) * down),
            "shin": Bone(swing=-self.between(0.35, 0.7) * down, spread=stance * (1 - down)),
            "lean": lean * down,
        }
        return self.perform(angles)

    def pull_up(self) -> np.ndarray:
        up = self.cycle(1.4, 3.6, pauses=1.3)
        grip_width = self.between(0, 1)
        if grip_width < 0.35:  # the elbows come down in front
            arm = Bone(swing=3.0 - self.between(1.8, 2.7) * up, spread=0.15 + 0.3 * up)
            forearm = Bone(swing=3.0, spread=0.0)
        else:  # at the sides
            arm = Bone(swing=0.0, spread=2.9 - 0.35 * grip_width - self.between(1.3, 2.1) * up)
            forearm = Bone(swing=-0.15, spread=3.1 - 0.35 * grip_width * (1 - up))

        thigh = Bone(swing=self.between(-0.1, 0.5), spread=0.02)
        dangling = self.between(-0.3, 0.1)
        tucked = self.between(-1.7, -0.5)
        shin = Bone(swing=self.one_of(dangling, tucked), spread=-0.03)
        lean = -self.between(0, 0.3) * up

        angles = {"arm": arm, "forearm": forearm, "lean": lean, "thigh": thigh, "shin": shin}
        points = self.perform(angles, restlessness=0.06)
        return points - midpoint(points, WRISTS)[:, None]  # the hands stay on the bar

    def push_up(self) -> np.ndarray:
        """On the toes, or for one in four on the knees."""
        down = self.cycle(1.0, 3.0, pauses=1.2)
        knee_bend = self.one_of(0, 0, 0, self.between(0.5, 1.5))
        pitch = self.between(1.1, 1.25) + self.between(0.2, 0.33) * down
        if knee_bend:
            pitch -= 0.1
        legs = {
            "thigh": Bone(swing=self.between(-0.05, 0.25), spread=0.04),
            "shin": Bone(swing=-knee_bend, spread=0.04),
        }
        arms = self._pressing_arms(down, swing=self.between(1.1, 1.4))
        return self.perform({**arms, **legs, "pitch": pitch}, restlessness=0.02)

    def bench_press(self) -> np.ndarray:
        """On a flat bench, or for one in three an inclined one."""
        legs = {
            "thigh": Bone(swing=self.between(-0.3, 0.3), spread=self.between(0.15, 0.5)),
            "shin": Bone(swing=self.between(-1.8, -1.1), spread=0.05),
        }
        down = self.cycle(1.3, 3.6, pauses=1.3)
        arms = self._pressing_arms(down, swing=self.between(1.4, 1.7))
        incline = self.one_of(0, 0, self.between(0, 0.6))
        return self.perform({**arms, **legs, "pitch": _ON_THE_BACK, "lean": incline}, restlessness=0.02)

    def _pressing_arms(self, down: np.ndarray, swing: float) -> Angles:
        """Straight out at `swing` where `down` is 0; where it is 1, the elbows are drawn back and out."""
        flare = self.between(0.3, 1.3)
        drawn_back = self.between(1.4, 1.9)
        return {
            "arm": Bone(swing=swing - drawn_back * down, spread=0.15 + flare * np.sin(down * 1.8)),
            "forearm": Bone(swing=swing, spread=0.15 - 0.2 * down),
        }

    def sit_up(self) -> np.ndarray:
        knees_raised = self.between(0.6, 1.1)
        behind_the_head = {
            "arm": Bone(swing=self.between(1.5, 2.6), spread=0.7),
            "forearm": Bone(swing=self.between(3.6, 4.4), spread=-0.7),
        }
        across_the_chest = {"arm": Bone(swing=0.4, spread=0.1), "forearm": Bone(swing=2.4, spread=-0.9)}
        reaching = straight_arms(Bone(swing=self.between(0.3, 1.3), spread=0.1))
        angles = {
            **self.one_of(behind_the_head, across_the_chest, reaching),
            "pitch": _ON_THE_BACK,
            "thigh": Bone(swing=knees_raised, spread=0.08),
            "shin": Bone(swing=-knees_raised, spread=0.02),
            "lean": self.between(0.6, 1.6) * self.cycle(1.4, 3.4, pauses=1.2),
        }
        return self.perform(angles)

    def jump_rope(self) -> np.ndarray:
        up = self.cycle(0.36, 0.65)
        turning = self.between(0.1, 0.5) * (up - 0.5)  # the rope, with the forearms
        knee_bend = self.between(0.1, 0.35) * (1 - up)
        angles = {
            "arm": Bone(swing=self.between(-0.3, 0.1), spread=self.between(0.15, 0.45)),
            "forearm": Bone(swing=self.between(0.5, 1.4) + turning, spread=self.between(0.4, 1) + turning),
            "thigh": Bone(swing=0.05 + knee_bend, spread=0.0),
            "shin": Bone(swing=-0.1 - knee_bend, spread=0.0),
        }
        points = self.perform(angles)
        hop_height = self.between(0.05, 0.16)
        points[..., Y] += hop_height * up[:, None]
        return points

    def jumping_jacks(self) -> np.ndarray:
        opened = self.cycle(0.75, 1.3)
        airborne = 4 * opened * (1 - opened)  # 1 halfway between closed and open
        arm_spread = self.between(0.1, 0.4) + self.between(1.9, 2.6) * opened
        knee_bend = self.between(0.05, 0.3) * (1 - airborne)
        leg_spread = self.between(0.18, 0.42) * opened
        angles = {
            "arm": Bone(swing=0.0, spread=arm_spread),
            "forearm": Bone(swing=0.0, spread=arm_spread * self.between(1, 1.25)),
            "thigh": Bone(swing=knee_bend, spread=leg_spread),
            "shin": Bone(swing=-knee_bend, spread=leg_spread),
        }
        points = self.perform(angles)
        hop_height = self.between(0.03, 0.14)
        points[..., Y] += hop_height * airborne[:, None]
        return points
