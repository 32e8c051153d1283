"""Going from one posture to another: sitting down, standing up, bending and falling."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from stgcn.figure.body import GROUND, HIPS, Bone, Y, Z, midpoint
from stgcn.skeleton.sequence import RATE
from tools.corpus.performances.performer import MIDDLE, TIME, Angles, blend, smoothstep, straight_arms
from tools.corpus.performances.postures import Postures

# The frames that are kept, so that most of a clip is the event rather than the stillness around it.
_AROUND_A_CHANGE = slice(12, 88)
_AROUND_A_BEND = slice(10, 90)
_AROUND_A_FALL = slice(14, 82)

_LANDING = 1.85  # the second at which a fall ends


class Transitions(Postures):
    def sitting_down(self) -> np.ndarray:
        seated = smoothstep(seconds=self.between(0.9, 2.0))
        angles = blend(self.standing_pose(), self.sitting_pose(), seated)
        midway = np.sin(np.pi * seated)
        angles["lean"] += self.between(0.15, 0.8) * midway  # for balance
        return self.perform(angles)[_AROUND_A_CHANGE]

    def standing_up(self) -> np.ndarray:
        return self.sitting_down()[::-1]

    def bending(self) -> np.ndarray:
        """Down towards the floor, and up again."""
        seconds_each_way = self.between(0.7, 1.3)
        seconds_held = self.between(0, 0.5)
        from_middle = (seconds_each_way + seconds_held) / 2
        down = smoothstep(seconds_each_way, MIDDLE - from_middle) - smoothstep(seconds_each_way, MIDDLE + from_middle)

        lean = self.between(1.1, 2.1)
        crouch = self.between(0, 0.8)
        reach = lean + self.each_side(-0.4, 0.5)  # an arm swung as far as the torso leans points at the floor
        bent = {
            "arm": Bone(swing=reach, spread=0.1),
            "forearm": Bone(swing=reach + 0.1, spread=0.0),
            "thigh": Bone(swing=0.2 + crouch, spread=0.1),
            "shin": Bone(swing=0.15 - crouch / 2, spread=0.05),
            "lean": lean,
        }
        return self.perform(blend(self.standing_pose(), bent, down))[_AROUND_A_BEND]

    def falling(self) -> np.ndarray:
        """From the feet or a seat, gathering speed. Most end lying, on the floor or a bed; some seated or slumped."""
        seconds = self.between(0.6, 1.5)
        elapsed = ((TIME - _LANDING) / seconds + 1).clip(0, 1)
        accelerating = elapsed ** self.between(1.4, 2.4)
        fallen = gaussian_filter1d(accelerating, 2)  # softens the landing
        ends_lying = self.chance(0.75)
        from_a_seat = ends_lying and self.chance(0.3)
        first_pose = self.sitting_pose() if from_a_seat else self.standing_pose()
        last_pose = self.lying_pose() if ends_lying else self._slumped_pose()
        angles = blend(first_pose, last_pose, fallen)

        # On the way down the knees give way, the arms go out and the torso folds.
        midway = np.sin(np.pi * fallen**0.7)
        buckle = self.each_side(0, 1.3)
        extra_swings = {
            "thigh": buckle,
            "shin": -0.7 * buckle,
            "arm": self.each_side(0, 1.5),
            "forearm": self.each_side(0, 2),
        }
        for name, extra in extra_swings.items():
            bone = angles[name]
            angles[name] = Bone(swing=bone.swing + midway * extra, spread=bone.spread)
        angles["lean"] += midway * self.between(0, 0.7)
        points = self.perform(angles, restlessness=0.1)

        if self.chance(0.5):  # the feet go from under the body, rather than the body toppling over them
            slip = self.between(0.3, 1)
            points[..., GROUND] -= slip * midpoint(points, HIPS)[:, None, GROUND]
        bed_height = self.one_of(0, 0, self.between(0.2, 0.5))
        points[..., Y] += bed_height * fallen[:, None]
        momentum = self.one_of(0, 0, self.between(-1, 1.5)) * (1 - fallen)  # metres a second
        points[..., Z] += np.cumsum(momentum)[:, None] / RATE

        if self.chance(0.25):  # out of the picture, or out of the tracker's grasp
            lost = int(np.searchsorted(fallen, self.between(0.55, 0.95)))
            return points[_AROUND_A_FALL.start : lost]
        return points[_AROUND_A_FALL]

    def _slumped_pose(self) -> Angles:
        """Thrown back on to the seat with the legs out, or forwards on to the knees."""
        thigh = self._any_bone(swing=(1.4, 2.2), spread=(0, 0.4))
        thrown_back = {
            **straight_arms(self._any_bone(swing=(-1.2, 0.6), spread=(0.2, 1.0))),
            "thigh": thigh,
            "shin": Bone(swing=3.0 - thigh.swing, spread=thigh.spread),
            "lean": self.between(-1.0, -0.2),
            "roll": self.between(-0.6, 0.6),
        }
        on_the_knees = {
            **straight_arms(self._any_bone(swing=(1.2, 2.8), spread=(0.1, 0.6))),
            "thigh": self._any_bone(swing=(-0.6, 0.8), spread=(0, 0.25)),
            "shin": Bone(swing=-1.55, spread=0.05),
            "lean": self.between(0.9, 1.7),
            "roll": self.between(-0.6, 0.6),
        }
        return self.one_of(thrown_back, thrown_back, on_the_knees)
