"""Actions of the arms: waving, clapping, punching and archery."""

from dataclasses import dataclass

import numpy as np

from stgcn.figure.body import LEFT, RIGHT, Bone, left_right
from tools.corpus.performances.performer import FRAMES, Angles, blend, smoothstep, twisted
from tools.corpus.performances.postures import Postures

_SECONDS_TO_RAISE = 0.45  # an arm, from rest
# Seconds that lie outside any clip.
_LONG_BEFORE = -1
_LONG_AFTER = 9

Range = tuple[float, float]


@dataclass(frozen=True)
class _WayOfClapping:
    """The upper arms are raised by `lift` and held out by `elbows_out`; between claps they and the forearms open."""

    period: Range
    lift: Range
    elbows_out: Range
    arm_opening: Range
    forearm_opening: Range


_APPLAUSE = _WayOfClapping(
    period=(0.25, 0.65), lift=(0, 0.8), elbows_out=(0.1, 0.35), arm_opening=(0, 0.2), forearm_opening=(0.2, 0.8)
)
_FLUNG_WIDE = _WayOfClapping(
    period=(0.6, 1.3), lift=(0.7, 1.4), elbows_out=(0, 0), arm_opening=(0.5, 1.3), forearm_opening=(1, 1.8)
)


class Gestures(Postures):
    def waving(self) -> np.ndarray:
        """With either hand or both, standing or seated."""
        resting_pose = self.one_of(self.standing_pose, self.standing_pose, self.standing_pose, self.sitting_pose)
        rest = resting_pose()
        hands = self.one_of(left_right(1, 1), left_right(1, 0), left_right(0, 1))
        angles = blend(rest, self._waving_arms(), hands * self._gesturing())
        angles["lean"] = rest["lean"] / 2
        return self.perform(angles)

    def _waving_arms(self) -> Angles:
        flutter = self.cycle(0.35, 0.9) - 0.5
        if self.chance(0.5):  # quickly, from the elbow
            arm = Bone(swing=self.between(0.2, 1.0), spread=self.between(0.3, 1.3) + self.between(0, 0.3) * flutter)
            forearm = Bone(
                swing=self.between(-0.5, 0), spread=self.between(2.7, 3.1) + self.between(0.5, 1.3) * flutter
            )
        else:  # slowly, from the shoulder to over the head
            sweep = self.cycle(0.8, 2.2)
            lowest = self.between(0.7, 1.9)
            highest = self.between(2.4, 2.95)
            lift = lowest + (highest - lowest) * sweep
            arm = Bone(swing=0.0, spread=lift)
            forearm = Bone(swing=0.0, spread=lift + self.between(0, 0.5) + self.between(0, 0.7) * sweep)
        return {"arm": arm, "forearm": forearm}

    def clapping(self) -> np.ndarray:
        """Standing or seated."""
        arms = self._clapping_arms()
        resting_pose = self.one_of(self.standing_pose, self.standing_pose, self.sitting_pose)
        return self.perform(blend(resting_pose(), arms, self._gesturing()))

    def _clapping_arms(self) -> Angles:
        """Both hands or mostly one, from the side or from above; a few with the arms flung wide."""
        wide = self.chance(0.25)
        way = _FLUNG_WIDE if wide else _APPLAUSE
        cycle = self.cycle(*way.period)
        lift = self.between(*way.lift)
        lazy_hand = 1 if wide else self.between(0.1, 1)
        apart = cycle * left_right(1, self.one_of(1, lazy_hand))  # (2, frames); 0 as the hands meet

        arm_spread = -0.05 + apart * self.between(*way.arm_opening) + self.between(*way.elbows_out)
        from_above = self.one_of(0, self.between(0, 0.6)) * apart * left_right(1, -0.5)
        opening = self.between(*way.forearm_opening)
        forearm_swing = self.between(1.4, 2.5) + from_above
        inwards = 0.55 if wide else self.between(0.6, 0.95)
        return {
            "arm": Bone(swing=lift, spread=arm_spread),
            "forearm": Bone(swing=forearm_swing, spread=apart * opening - inwards),
        }

    def punching(self) -> np.ndarray:
        """From full straight punches to loose shadow boxing that hardly straightens the arm."""
        left_fist = self.cycle(0.45, 1.4)
        sharpness = self.between(1, 2.5)
        reach = min(self.between(0.45, 1.15), 1.0)
        right_fist = (1 - left_fist) * self.one_of(1, 1, 1, 0)  # some only jab
        extended = reach * np.array([left_fist, right_fist]) ** sharpness  # (2, frames)

        dropped = self.between(0, 1)
        guard = {
            "arm": Bone(swing=self.each_side(-0.2, 0.6) - 0.4 * dropped, spread=0.15),
            "forearm": Bone(swing=self.each_side(2.2, 2.8) - 0.8 * dropped, spread=-0.2),
        }
        strike = {
            "arm": Bone(swing=self.between(1.1, 1.7), spread=-0.1),
            "forearm": Bone(swing=self.between(1.5, 2.1), spread=-0.2),
        }

        # The feet are level, or the left leads; the longer the stride, the more the knees bend.
        stride = self.one_of(0, self.between(0, 0.35))
        legs = {
            "thigh": Bone(swing=left_right(stride, -stride) + 0.6 * stride, spread=0.12),
            "shin": Bone(swing=left_right(stride, -stride) - 0.5 * stride, spread=0.1),
        }
        points = self.perform(self.standing_pose() | legs | blend(guard, strike, extended))
        shoulder_turn = self.between(0, 0.5) * (extended[RIGHT] - extended[LEFT])
        return twisted(points, shoulder_turn)

    def archery(self) -> np.ndarray:
        """Side on to the target, with the bow in the left hand: drawing the string to the chin, and holding it."""
        drawn = smoothstep(seconds=self.between(0.8, 2.0), middle=self.between(-1, 1.8))
        aim = self.between(1.45, 1.75)
        elbow_height = self.between(1.4, 2.0)
        bow_arm = np.ones(FRAMES)
        arms = {
            "arm": Bone(
                swing=np.array([1.5 * bow_arm, 1.7 * bow_arm]),
                spread=np.array([1.3 * bow_arm, -0.3 + 1.6 * drawn]),
            ),
            "forearm": Bone(swing=left_right(aim, elbow_height), spread=left_right(1.3, -1.25)),
        }
        points = self.perform(self.standing_pose() | arms)
        return twisted(points, self.between(-0.3, 0.3))

    def _gesturing(self) -> np.ndarray:
        """(frames,): 1 while a gesture lasts. That is mostly throughout, but some begin or end at rest."""
        start = self.one_of(_LONG_BEFORE, _LONG_BEFORE, 0.4)
        end = self.one_of(_LONG_AFTER, _LONG_AFTER, 2.9)
        return smoothstep(_SECONDS_TO_RAISE, start) - smoothstep(_SECONDS_TO_RAISE, end)
