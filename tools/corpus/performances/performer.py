"""What every performance is built from: random choices, curves over time, and the step from angles to joints."""

from typing import Any, TypeVar

import numpy as np
from scipy.ndimage import gaussian_filter1d

from stgcn.figure.body import GROUND, UPPER_BODY, Angle, Bone, body, midpoint, yawed
from stgcn.skeleton.sequence import RATE

FRAMES = 100
TIME = np.arange(FRAMES) / RATE
MIDDLE = 1.65
"""The second at which a single event, such as a kick, happens."""

_ANY_PHASE = (0, 7)  # a little over a full turn
_DRIFT_SMOOTHING = 12  # frames
_DRIFT_GAIN = 6  # about what that smoothing takes from the noise's deviation

Angles = dict[str, Any]
"""Arguments for `body`: a `Bone` for each of the limbs' bones, and an `Angle` for lean, pitch and roll."""
Choice = TypeVar("Choice")


class Performer:
    """Varies a performance at random."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def between(self, low: float, high: float) -> float:
        return self.rng.uniform(low, high)

    def each_side(self, low: float, high: float) -> np.ndarray:
        """(2, 1): a value for each side; half the time the same."""
        distinct_values = self.rng.integers(1, 3)
        return np.broadcast_to(self.rng.uniform(low, high, (distinct_values, 1)), (2, 1))

    def one_of(self, *choices: Choice) -> Choice:
        """List a choice more than once to make it likelier."""
        return choices[self.rng.integers(len(choices))]

    def chance(self, probability: float) -> bool:
        return self.rng.uniform() < probability

    def drift(self, size: float, sides: int = 1) -> np.ndarray:
        """(frames,) or (sides, frames): slow noise that strays about `size` from 0."""
        noise = self.rng.normal(size=(sides, FRAMES))
        return _DRIFT_GAIN * size * gaussian_filter1d(noise, _DRIFT_SMOOTHING).squeeze()

    def phase(self, shortest: float, longest: float) -> np.ndarray:
        """(frames,): an angle that turns steadily, with a period between these seconds."""
        period = self.between(shortest, longest)
        return 2 * np.pi * TIME / period + self.between(*_ANY_PHASE)

    def cycle(self, shortest: float, longest: float, pauses: float = 1.0) -> np.ndarray:
        """(frames,): 0 to 1 and back, a little unevenly, with a period between these seconds.

        With `pauses` over 1, the wave overshoots by up to that factor and is clipped, so it rests at both ends.
        """
        phase = self.phase(shortest, longest) + self.drift(0.2)
        overshoot = self.between(1, pauses)
        return (0.5 + 0.5 * overshoot * np.sin(phase)).clip(0, 1)

    def perform(self, angles: Angles, restlessness: float = 0.03) -> np.ndarray:
        """(frames, 13, 3). Nobody holds quite still: limbs drift by up to `restlessness`, the trunk by half that."""
        size = self.between(0.1, 1) * restlessness
        drifting: Angles = {}
        for name, angle in angles.items():
            if isinstance(angle, Bone):
                swing = angle.swing + self.drift(size, sides=2)
                spread = angle.spread + self.drift(size, sides=2)
                drifting[name] = Bone(swing, spread)
            else:
                drifting[name] = angle + self.drift(size / 2)
        return body(FRAMES, **drifting)


def smoothstep(seconds: float, middle: float = MIDDLE) -> np.ndarray:
    """(frames,): eases from 0 to 1, over the `seconds` around the time `middle`."""
    share = ((TIME - middle) / seconds + 0.5).clip(0, 1)
    return share * share * (3 - 2 * share)


def blend(start: Angles, end: Angles, share: np.ndarray) -> Angles:
    """`share` of the way from `start` to `end`. An angle that `start` lacks begins at 0; one that `end` lacks stays."""

    def mix(first: Angle, second: Angle) -> Angle:
        return first + (second - first) * share

    blended: Angles = {}
    for name, target in (start | end).items():
        origin = start.get(name, 0.0)
        if isinstance(target, Bone):
            blended[name] = Bone(mix(origin.swing, target.swing), mix(origin.spread, target.spread))
        else:
            blended[name] = mix(origin, target)
    return blended


def in_turn(first: Angles, *moves: tuple[float, Angles], start: float) -> Angles:
    """From `first` through each pose of `moves`, which say how many seconds it takes to reach, from `start` on."""
    angles = first
    for seconds, pose in moves:
        angles = blend(angles, pose, smoothstep(seconds, start + seconds / 2))
        start += seconds
    return angles


def anchored(points: np.ndarray, joints: list[int]) -> np.ndarray:
    """With these joints staying over one spot of the floor, as the feet otherwise do."""
    result = points.copy()
    result[..., GROUND] -= midpoint(points, joints)[:, None, GROUND]
    return result


def straight_arms(bone: Bone) -> Angles:
    return {"arm": bone, "forearm": bone}


def twisted(points: np.ndarray, angle: Angle) -> np.ndarray:
    """With the upper body turned to its left, and the legs as they were."""
    result = points.copy()
    result[:, UPPER_BODY] = yawed(points[:, UPPER_BODY], angle)
    return result
