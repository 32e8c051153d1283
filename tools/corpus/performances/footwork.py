"""Running, and kicking a ball at the end of a run."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from stgcn.figure.body import GROUND, HIPS, LEFT, Bone, Y, Z, left_right, midpoint, yawed
from stgcn.skeleton.sequence import RATE
from tools.corpus.performances.performer import MIDDLE, TIME, Angles, blend, twisted
from tools.corpus.performances.postures import Postures

_STRIDE_SECONDS = (0.58, 0.85)
_RUN_KEPT = slice(70)  # frames

_KEYFRAMES = (-0.55, -0.32, -0.15, 0, 0.17, 0.4, 0.65)
"""Seconds from striking the ball: the approach, the long last step, the backswing, the strike, the follow-through,
the landing and the recovery."""
_KICK_REACH = 0.52  # seconds either side of the strike in which the keyframes take over from the run
_RUN_UP_SPEED = 2.6  # metres a second, at full pace
_KICK_KEPT = slice(15, 85)  # frames


class Footwork(Postures):
    def running(self) -> np.ndarray:
        effort = self.between(0, 1)
        phase = self._stride_phase()
        points = self.perform(self._gait(phase, effort))

        # A runner leaves the floor, so place the hips rather than the feet. They bounce once for each step.
        points -= midpoint(points, HIPS)[:, None]
        bounce = self.between(0.025, 0.055) * np.cos(2 * phase[LEFT] - 4.5)
        points[..., Y] -= bounce[:, None]
        stride_length = 1.5 + 2.2 * effort
        distance = stride_length * phase[LEFT] / (2 * np.pi)
        points[..., Z] += distance[:, None]
        return points[_RUN_KEPT]

    def _stride_phase(self) -> np.ndarray:
        """(2, frames): the legs are half a stride apart."""
        return self.phase(*_STRIDE_SECONDS) + left_right(0, np.pi)

    def _gait(self, phase: np.ndarray, effort: float) -> Angles:
        """A runner's angles, from a jog at an `effort` of 0 to a sprint at 1."""
        thigh = 0.15 + 0.15 * effort + (0.3 + 0.45 * effort) * np.sin(phase)
        mean_knee_bend = 0.6 + 0.5 * effort
        knee_fold = (0.4 + 0.45 * effort) * np.cos(phase + self.between(0.2, 0.7))  # most as the leg comes forward
        arm = self.between(-0.45, 0) - self.between(0.2, 0.5 + 0.5 * effort) * np.sin(phase)  # against its side's leg
        elbow_bend = self.between(0.7, 2.0)
        return {
            "arm": Bone(swing=arm, spread=0.2),
            "forearm": Bone(swing=arm + elbow_bend, spread=self.between(-0.5, 0)),
            "thigh": Bone(swing=thigh, spread=0.0),
            "shin": Bone(swing=thigh - mean_knee_bend - knee_fold, spread=-0.03),
            "lean": self.between(0.03, 0.3),
        }

    def kicking(self) -> np.ndarray:
        """A ball, with the right foot, from a standstill or after some steps."""
        tempo = self.between(0.85, 1.25)
        clock = (TIME - MIDDLE) * tempo
        kick = self._kick(clock)

        pace = self.one_of(0, 0.5, 0.8, 1, 1)
        effort = self.between(0, 0.4)
        gait = self._gait(self._stride_phase(), effort)
        speed = pace * np.interp(clock, (0.2, 0.9), (1, 0.35))  # slowing once the ball has gone
        run_up = blend(self.standing_pose(), gait, speed)
        in_the_kick = gaussian_filter1d((np.abs(clock) < _KICK_REACH).astype(float), 2.5)
        points = self.perform(blend(run_up, kick, in_the_kick))

        # The hips lead: they rise in the last step and the follow-through, and carry on forwards.
        points[..., GROUND] -= midpoint(points, HIPS)[:, None, GROUND]
        hop_height = self.between(0, 0.25)
        hop = _keyed(clock, 0.2, self.between(0.2, 1), 0, 0, 0.8, self.between(0.3, 1), 0)
        points[..., Y] += hop_height * hop[:, None]
        shoulder_turn = self.between(0, 0.7) * _keyed(clock, 0, 0.6, 1, 0, -1, -0.7, 0)
        points = twisted(points, shoulder_turn)
        points[..., Z] += np.cumsum(_RUN_UP_SPEED * speed)[:, None] / RATE
        body_turn = self.between(0, 0.4) * _keyed(clock, 0, -0.3, -0.4, 0, 0.5, 0.6, 0.6)
        return yawed(points, body_turn)[_KICK_KEPT]

    def _kick(self, clock: np.ndarray) -> Angles:
        """The left leg is planted, the right is drawn back and swung through, and the arms are flung out."""

        def keyed(*values: float) -> np.ndarray:
            return _keyed(clock, *values)

        power = self.between(0.65, 1.1)
        height = self.between(0.5, 1.5)  # of the follow-through
        across = self.between(0, 0.7)  # how far it crosses the body
        left_arm_out = self.between(0.7, 1.8)

        planted_thigh = Bone(
            swing=keyed(-0.2, 0.7, 0.55, 0.3, 0, -0.1, 0.1),
            spread=keyed(0, 0, 0.1, 0.15, 0.1, 0.05, 0),
        )
        planted_shin = Bone(
            swing=keyed(-1, 0, 0.4, -0.2, -0.3, -0.6, -0.2),
            spread=keyed(0, 0, 0.1, 0.15, 0.1, 0, 0),
        )
        kicking_thigh = Bone(
            swing=keyed(0.3, -0.35, -0.5 * power, 0.35, height, 0.5 * height, 0.1),
            spread=keyed(0, 0.1, 0.3, 0.15, -across, -0.5 * across, 0),
        )
        kicking_shin = Bone(
            swing=keyed(0, -0.7, -2 * power, -0.4, height - 0.1, 0, -0.1),
            spread=keyed(0, 0.1, 0.3, 0.3, -across, -0.5 * across, 0),
        )

        lean = keyed(0.15, 0.1, -0.05, 0.1, 0.3, 0.2, 0.1) + self.between(-0.2, 0.15)
        roll = -self.between(0.05, 0.35) * keyed(0, 0.5, 1, 1, 0.6, 0.2, 0)  # over the planted leg

        left_arm = Bone(
            swing=keyed(0, 0.2, 0.2, 0.6, 0.8, 0.3, 0),
            spread=left_arm_out * keyed(0.3, 0.9, 1, 0.8, 0.3, 0.3, 0.3),
        )
        right_arm = Bone(
            swing=keyed(0, 0.3, 0, -0.4, -0.6, -0.3, 0),
            spread=self.between(0.3, 1.2) * keyed(0.3, 0.4, 0.4, 0.6, 1, 0.9, 0.5),
        )
        arm = _paired(left_arm, right_arm)
        elbow_bend = self.between(0.2, 0.9)
        return {
            "arm": arm,
            "forearm": Bone(swing=arm.swing + elbow_bend, spread=arm.spread),
            "thigh": _paired(planted_thigh, kicking_thigh),
            "shin": _paired(planted_shin, kicking_shin),
            "lean": lean,
            "roll": roll,
        }


def _keyed(clock: np.ndarray, *values: float) -> np.ndarray:
    """(frames,): a smooth curve through one value for each of `_KEYFRAMES`."""
    return gaussian_filter1d(np.interp(clock, _KEYFRAMES, values), 1)


def _paired(left: Bone, right: Bone) -> Bone:
    return Bone(swing=np.array([left.swing, right.swing]), spread=np.array([left.spread, right.spread]))
