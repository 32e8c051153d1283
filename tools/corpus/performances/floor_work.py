"""Exercises on the floor or a bench, and the burpee, which goes there and back."""

import numpy as np

from stgcn.figure.body import SHOULDERS, WRISTS, Bone, Y
from tools.corpus.performances.performer import TIME, Angles, anchored, in_turn, straight_arms
from tools.corpus.performances.postures import Postures

_ON_THE_BACK = -1.57  # as a pitch


class FloorWork(Postures):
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

    def plank(self) -> np.ndarray:
        """On the hands or the forearms."""
        if self.chance(0.4):
            pitch = self.between(1.12, 1.3)
            arms = straight_arms(Bone(swing=pitch + self.between(-0.1, 0.25), spread=self.between(0, 0.15)))
        else:
            pitch = self.between(1.33, 1.45)
            arms = {
                "arm": Bone(swing=pitch + self.between(-0.15, 0.25), spread=0.05),
                "forearm": Bone(swing=pitch + 1.55, spread=self.between(-0.6, 0)),
            }
        leg = Bone(swing=0.0, spread=self.between(0, 0.12))
        hips_raised = self.between(-0.05, 0.3)
        return self.perform({**arms, "thigh": leg, "shin": leg, "pitch": pitch, "lean": hips_raised})

    def mountain_climber(self) -> np.ndarray:
        """From a plank on the hands, each knee is drawn to the chest in turn."""
        stride = np.sin(self.phase(*self.one_of((0.45, 0.9), (0.9, 2.2))))
        overlap = self.between(0, 1)  # at 1 the legs pass each other; at 0 each waits for the other
        drawn = ((np.array([stride, -stride]) + overlap) / (1 + overlap)).clip(0, 1)
        pitch = self.between(1.05, 1.25)
        thigh_swing = self.between(1.4, 2.3) * drawn
        angles = {
            **straight_arms(Bone(swing=pitch + self.between(0.1, 0.4), spread=0.08)),
            "thigh": Bone(swing=thigh_swing, spread=self.between(-0.25, 0.2) * drawn),
            "shin": Bone(swing=thigh_swing - self.between(1.5, 2.1) * drawn, spread=0.03),
            "pitch": pitch,
            "lean": self.between(0.1, 0.4),
        }
        return anchored(self.perform(angles), WRISTS)

    def burpee(self) -> np.ndarray:
        """Down to a crouch, out to a plank, for some a push-up, back to the crouch, and up into a jump."""
        standing = self.standing_pose()
        crouch = self._crouch()
        plank = self._stretched_out(tilt=1.22, down=0)
        reach = Bone(swing=self.one_of(2.9, 2.9, self.between(0.2, 1.5)), spread=0.2)
        jump = standing | straight_arms(reach)

        beat = self.between(0.3, self.one_of(0.6, 1.1))  # seconds for one move
        push_up = [(beat, self._stretched_out(tilt=1.5, down=1)), (1.2 * beat, plank)]
        at_the_bottom = self.one_of(push_up, [(self.between(0.05, 0.5), plank)])
        moves = [(1.3 * beat, crouch), (beat, plank), *at_the_bottom, (beat, crouch), (1.2 * beat, jump)]
        moves.append((beat, standing))
        period = sum(seconds for seconds, _ in moves)
        start = -self.between(0, period)
        points = anchored(self.perform(in_turn(standing, *moves * 3, start=start)), SHOULDERS)

        from_the_jump = (TIME - start + beat + period / 2) % period - period / 2
        airborne = (1 - (from_the_jump / 0.22) ** 2).clip(0)
        points[..., Y] += self.between(0, 0.25) * airborne[:, None]
        return points

    def _crouch(self) -> Angles:
        """With the hands on the floor, and the knees bent a little or fully."""
        depth = self.between(0, 1)
        lean = 2.0 - 0.8 * depth
        return {
            **straight_arms(Bone(swing=lean + 0.15, spread=0.1)),
            "thigh": Bone(swing=0.8 + 0.9 * depth, spread=self.between(0.1, 0.4)),
            "shin": Bone(swing=-0.4 - 0.5 * depth, spread=0.0),
            "lean": lean,
        }

    def _stretched_out(self, tilt: float, down: float) -> Angles:
        """A push-up's pose. It is made without `pitch`, so that it blends with upright ones."""
        leg = Bone(swing=-tilt, spread=0.05)
        return {**self._pressing_arms(np.array(down), swing=1.25), "thigh": leg, "shin": leg, "lean": tilt}
