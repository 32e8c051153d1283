"""Exercises that are done upright, or upside down."""

import numpy as np

from stgcn.figure.body import WRISTS, Bone, Y, Z, left_right, midpoint
from tools.corpus.performances.performer import FRAMES, TIME, anchored, straight_arms
from tools.corpus.performances.postures import Postures


class Exercises(Postures):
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

    def lunge(self) -> np.ndarray:
        """Forwards, backwards, along the floor or with the feet left apart; on one leg or on each in turn."""
        phase = self.phase(3.6, 7.0)  # two lunges a turn
        down = (self.between(1, 1.3) * np.sin(phase) ** 2).clip(0, 1)
        left_leads = self.one_of(np.sin(phase) > 0, np.full(FRAMES, True))
        leads = np.array([left_leads, ~left_leads])  # (2, frames)
        stays_apart = left_leads.all() and self.chance(0.5)
        apart = 0.45 + 0.55 * down if stays_apart else down

        thigh = np.where(leads, self.between(1.15, 1.6) * apart, -self.between(0.1, 0.6) * apart**0.5)
        shin = np.where(leads, self.between(-0.35, 0.1) * down, -self.between(1.1, 1.6) * apart)
        legs = {"thigh": Bone(swing=thigh, spread=0.05), "shin": Bone(swing=shin, spread=0.0)}
        points = self.perform(self.standing_pose() | legs | {"lean": self.between(0, 0.4) * down})
        pace = self.one_of(0, 0, self.between(0.3, 0.5))
        points[..., Z] += pace * TIME[:, None]
        return points

    def biceps_curl(self) -> np.ndarray:
        """Standing or seated; with both arms together or in turn, or with one."""
        up = self.cycle(1.5, 4.2, pauses=1.2)
        lifted = self.one_of(up, up, np.array([up, 1 - up]), up * left_right(1, 0))
        on_a_pad = self.between(0.5, 0.9)
        arm_swing = self.one_of(0, 0, 0, on_a_pad) + self.between(0, 0.4) * lifted
        elbow_bend = self.between(0.15, 0.5) + self.between(1.7, 2.2) * lifted
        arms = {
            "arm": Bone(swing=arm_swing, spread=self.between(0.05, 0.25)),
            "forearm": Bone(swing=np.minimum(arm_swing + elbow_bend, 3.1), spread=self.between(-0.15, 0.3)),
        }
        resting_pose = self.one_of(self.standing_pose, self.standing_pose, self.standing_pose, self.sitting_pose)
        return self.perform(resting_pose() | arms)

    def handstand(self) -> np.ndarray:
        """Held, or pressed down and up."""
        down = self.one_of(0, 1, 1) * self.between(0.5, 1) * self.cycle(1.4, 3.6, pauses=1.2)
        flare = self.between(0, 1)
        knee_bend = self.one_of(0, 0, self.between(0, 1.4))
        thigh = Bone(swing=self.each_side(-0.3, 0.3), spread=self.between(0, 0.25))
        angles = {
            "arm": Bone(swing=3.05 - 1.4 * down * (1 - flare), spread=0.2 + 1.2 * down * flare),
            "forearm": Bone(swing=3.1, spread=0.1),
            "thigh": thigh,
            "shin": Bone(swing=thigh.swing - knee_bend, spread=thigh.spread),
            "pitch": self.between(2.75, 3.35),
        }
        return anchored(self.perform(angles, restlessness=0.08), WRISTS)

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
