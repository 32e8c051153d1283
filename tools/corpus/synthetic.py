"""Motion made from joint angles, for what the recordings lack: falls, still poses, and exercises from every side."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from stgcn.figure.body import body, turned
from stgcn.skeleton.sequence import RATE
from tools.corpus.motion import HIPS, SHOULDERS, WRISTS, Motion

FRAMES = 100
Angles = dict[str, Any]


class Inventor:
    """Each public method named after a label draws one random performance of it."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.any = rng, rng.uniform
        self.time = np.arange(FRAMES) / RATE

    def _either(self, low: float, high: float) -> np.ndarray:
        """A value for each side; half the time the same."""
        return self.any(low, high, (self.rng.integers(1, 3), 1)) * np.ones((2, 1))

    def _pick(self, *choices: Any) -> Any:
        return choices[self.rng.integers(len(choices))]

    def _drift(self, size: float, sides: int = 2) -> np.ndarray:
        return 6 * size * gaussian_filter1d(self.rng.normal(size=(sides, FRAMES)), 12).squeeze()

    def _cycle(self, shortest: float, longest: float, rests: float = 1.0) -> np.ndarray:
        """0 to 1 and back, with a period between these seconds; `rests` over 1 flattens both ends."""
        phase = 2 * np.pi * self.time / self.any(shortest, longest) + self.any(0, 7) + self._drift(0.2, 1)
        return (0.5 + 0.5 * self.any(1, rests) * np.sin(phase)).clip(0, 1)

    def _ease(self, seconds: float, middle: float = 1.65) -> np.ndarray:
        share = ((self.time - middle) / seconds + 0.5).clip(0, 1)
        return share * share * (3 - 2 * share)

    def _spell(self) -> np.ndarray:
        """1 while a gesture lasts: mostly throughout, but some begin and end at rest."""
        return self._ease(0.45, self._pick(-1, -1, 0.4)) - self._ease(0.45, self._pick(9, 9, 2.9))

    def _body(self, angles: Angles, restless: float = 0.03) -> np.ndarray:
        size = self.any(0.1, 1) * restless
        moved: Angles = {
            name: tuple(angle + self._drift(size) for angle in value)
            if isinstance(value, tuple)
            else value + self._drift(size / 2, 1)
            for name, value in angles.items()
        }
        return body(FRAMES, **moved)

    @staticmethod
    def _blend(a: Angles, b: Angles, share: np.ndarray) -> Angles:
        def mix(x: Any, y: Any) -> Any:
            return tuple(map(mix, x, y)) if isinstance(x, tuple) else x + (y - x) * share

        return {name: mix(a.get(name, 0.0), b.get(name, a.get(name))) for name in a | b}

    def _resting_arms(self) -> Angles:
        hanging = (self._either(-0.15, 0.2), self._either(0.03, 0.25)), (self._either(0, 0.5), self._either(-0.2, 0.15))
        folded = (self._either(0, 0.4), self._either(0, 0.2)), (self._either(0.7, 1.8), self._either(-1.2, -0.4))
        on_hips = (self._either(-0.5, -0.2), self._either(0.4, 0.7)), (self._either(0.2, 0.7), self._either(-0.8, -0.4))
        return dict(zip(("arm", "forearm"), self._pick(hanging, hanging, hanging, folded, on_hips)))

    def _stance(self) -> Angles:
        swing, spread = self._either(-0.08, 0.15), self._either(0, 0.16)
        legs = {"thigh": (swing, spread), "shin": (swing - self.any(0, 0.15), spread)}
        return self._resting_arms() | legs | {"lean": self.any(-0.06, 0.14)}

    def _seat(self) -> Angles:
        chair = (self._either(1.15, 1.7), self._either(-0.1, 0.4)), (self._either(-0.5, 0.5), self._either(-0.15, 0.15))
        floor = (self._either(1.6, 2.2), self._either(0, 0.4)), (self._either(0.7, 1.5), self._either(-0.1, 0.1))
        arms = {
            "arm": (self._either(0, 0.7), self._either(0.05, 0.35)),
            "forearm": (self._either(0.7, 1.9), self._either(-0.6, 0.1)),
        }
        return (
            arms
            | dict(zip(("thigh", "shin"), self._pick(chair, chair, chair, chair, floor)))
            | {"lean": self.any(-0.3, 0.45)}
        )

    def _sprawl(self) -> Angles:
        """On the back, the front or a side."""
        way = self._pick(-1, 1, 0, 0)
        bent = self._either(0, {-1: 0.9, 1: 0.1, 0: 1.3}[way])
        reach = {-1: 0.5, 1: 0.2, 0: 1.6}[way]
        spread = self._either(0, 2.2 if way else 0.2)
        return {
            "arm": (self._either(0, reach), spread * 0.7),
            "forearm": (self._either(0, 1.5 * reach), spread + self._either(-0.8, 0.8)),
            "thigh": (bent, self._either(0, 0.25 if way else 0.05)),
            "shin": (-bent * self.any(0.3, 1), self._either(-0.05, 0.15)),
            "lean": self.any(0, 0.15 if way else 0.5) * (way != 1),
            "pitch": way * self.any(1.45, 1.6),
            "roll": self.any(-0.3, 0.3) if way else self._pick(-1, 1) * self.any(1.35, 1.6),
        }

    def standing(self) -> np.ndarray:
        return self._body(self._stance(), 0.06)

    def sitting(self) -> np.ndarray:
        return self._body(self._seat(), 0.1)

    def lying(self) -> np.ndarray:
        return self._body(self._sprawl(), 0.08)

    def sitting_down(self) -> np.ndarray:
        share = self._ease(self.any(0.9, 2.0))
        angles = self._blend(self._stance(), self._seat(), share)
        angles["lean"] = angles["lean"] + self.any(0.15, 0.8) * np.sin(np.pi * share)
        return self._body(angles)[12:88]

    def standing_up(self) -> np.ndarray:
        return self.sitting_down()[::-1]

    def falling(self) -> np.ndarray:
        """From the feet or a seat, gathering speed; the knees give way and the arms go out. Some land on a bed."""
        seconds = self.any(0.7, 1.5)
        share = gaussian_filter1d(((self.time - 1.85) / seconds + 1).clip(0, 1) ** self.any(1.4, 2.4), 2)
        angles = self._blend(self._pick(self._stance, self._stance, self._seat)(), self._sprawl(), share)
        during, buckle = np.sin(np.pi * share**0.7), self._either(0, 1.3)
        for name, change in (
            ("thigh", buckle),
            ("shin", -0.7 * buckle),
            ("arm", self._either(0, 1.5)),
            ("forearm", self._either(0, 2)),
        ):
            angles[name] = angles[name][0] + during * change, angles[name][1]
        angles["lean"] = angles["lean"] + during * self.any(0, 0.7)
        points = self._body(angles, 0.1)
        if self.any() < 0.5:  # the feet go from under the body, rather than the body toppling over them
            points[..., ::2] -= self.any(0.3, 1) * points[:, HIPS][..., ::2].mean(1, keepdims=True)
        points[..., 1] += self._pick(0, 0, self.any(0.2, 0.5)) * share[:, None]
        return points[12:88]

    def _wave(self) -> Angles:
        cycle, small = self._cycle(0.35, 0.9) - 0.5, self.any() < 0.5
        if small:
            arm = self.any(0.2, 1.0), self.any(0.3, 1.3) + self.any(0, 0.3) * cycle
            return {"arm": arm, "forearm": (self.any(-0.5, 0), self.any(2.7, 3.1) + self.any(0.5, 1.3) * cycle)}
        cycle, low, high = self._cycle(0.8, 2.2), self.any(0.7, 1.9), self.any(2.4, 2.95)
        lift = low + (high - low) * cycle
        return {"arm": (0.0, lift), "forearm": (0.0, lift + self.any(0, 0.5) + self.any(0, 0.7) * cycle)}

    def waving(self) -> np.ndarray:
        angles = self._pick(self._stance, self._stance, self._stance, self._seat)()
        hands = self._pick([[1], [1]], [[1], [0]], [[0], [1]])
        return self._body(
            self._blend(angles, self._wave(), np.array(hands) * self._spell()) | {"lean": angles["lean"] / 2}
        )

    def clapping(self) -> np.ndarray:
        """Both hands or mostly one, from the side or from above; a few with the arms flung wide."""
        wide = self.any() < 0.25
        apart, lift = (
            self._cycle(*((0.6, 1.3) if wide else (0.25, 0.65))),
            self.any(0.7, 1.4) if wide else self.any(0, 0.8),
        )
        apart = apart * np.array([[1], [self._pick(1, 1 if wide else self.any(0.1, 1))]])
        arm = (
            lift,
            -0.05 + apart * (self.any(0.5, 1.3) if wide else self.any(0, 0.2)) + self.any(0.1, 0.35) * (not wide),
        )
        raised = self._pick(0, self.any(0, 0.6)) * apart * np.array([[1], [-0.5]])
        opening = self.any(1, 1.8) if wide else self.any(0.2, 0.8)
        forearm = self.any(1.4, 2.5) + raised, (-0.55 if wide else -self.any(0.6, 0.95)) + apart * opening
        rest = self._pick(self._stance, self._stance, self._seat)()
        return self._body(self._blend(rest, {"arm": arm, "forearm": forearm}, self._spell()))

    def punching(self) -> np.ndarray:
        """From full straight punches to loose shadow boxing that hardly straightens the arm."""
        cycle, sharp, reach = self._cycle(0.45, 1.4), self.any(1, 2.5), self.any(0.45, 1.15)
        out = min(reach, 1.0) * np.array([cycle, (1 - cycle) * self._pick(1, 1, 1, 0)]) ** sharp
        low = self.any(0, 1)
        guard = {
            "arm": (self._either(-0.2, 0.6) - 0.4 * low, 0.15),
            "forearm": (self._either(2.2, 2.8) - 0.8 * low, -0.2),
        }
        strike = {"arm": (self.any(1.1, 1.7), -0.1), "forearm": (self.any(1.5, 2.1), -0.2)}
        stride = self._pick(0, self.any(0, 0.35)) * np.array([[1], [-1]])
        legs = {"thigh": (0.6 * np.abs(stride) + stride, 0.12), "shin": (stride - 0.5 * np.abs(stride), 0.1)}
        points = self._body(self._stance() | legs | self._blend(guard, strike, out))
        points[:, :7] = turned(points[:, :7], self.any(0, 0.5) * (out[1] - out[0]), 2, 0)
        return points

    def kicking(self) -> np.ndarray:
        """A ball: some steps, a long last one, the leg drawn back and swung through, and the arms flung out."""
        clock, power = (self.time - 1.65) * self.any(0.85, 1.25), self.any(0.65, 1.1)

        def keyed(*values: float) -> np.ndarray:
            return gaussian_filter1d(np.interp(clock, (-0.55, -0.32, -0.15, 0, 0.17, 0.4, 0.65), values), 1)

        high, across, out = self.any(0.5, 1.5), self.any(0, 0.7), self.any(0.7, 1.8)
        kick = {
            "thigh": (
                np.array(
                    [
                        keyed(-0.2, 0.7, 0.55, 0.3, 0, -0.1, 0.1),
                        keyed(0.3, -0.35, -0.5 * power, 0.35, high, 0.5 * high, 0.1),
                    ]
                ),
                np.array([keyed(0, 0, 0.1, 0.15, 0.1, 0.05, 0), keyed(0, 0.1, 0.3, 0.15, -across, -0.5 * across, 0)]),
            ),
            "shin": (
                np.array(
                    [keyed(-1, 0, 0.4, -0.2, -0.3, -0.6, -0.2), keyed(0, -0.7, -2 * power, -0.4, high - 0.1, 0, -0.1)]
                ),
                np.array([keyed(0, 0, 0.1, 0.15, 0.1, 0, 0), keyed(0, 0.1, 0.3, 0.3, -across, -0.5 * across, 0)]),
            ),
            "lean": keyed(0.15, 0.1, -0.05, 0.1, 0.3, 0.2, 0.1) + self.any(-0.2, 0.15),
            "roll": -self.any(0.05, 0.35) * keyed(0, 0.5, 1, 1, 0.6, 0.2, 0),
        }
        swing = np.array([keyed(0, 0.2, 0.2, 0.6, 0.8, 0.3, 0), keyed(0, 0.3, 0, -0.4, -0.6, -0.3, 0)])
        spread = np.array(
            [out * keyed(0.3, 0.9, 1, 0.8, 0.3, 0.3, 0.3), self.any(0.3, 1.2) * keyed(0.3, 0.4, 0.4, 0.6, 1, 0.9, 0.5)]
        )
        kick |= {"arm": (swing, spread), "forearm": (swing + self.any(0.2, 0.9), spread)}
        pace = self._pick(0, 0.5, 0.8, 1, 1)
        steps, _ = self._gait(self.any(0, 0.4))
        moving = pace * np.interp(clock, (0.2, 0.9), (1, 0.35))
        share = gaussian_filter1d((np.abs(clock) < 0.52).astype(float), 2.5)
        points = self._body(self._blend(self._blend(self._stance(), steps, moving), kick, share))
        points[..., ::2] -= points[:, HIPS][..., ::2].mean(1, keepdims=True)
        points[..., 1] += self.any(0, 0.25) * keyed(0.2, self.any(0.2, 1), 0, 0, 0.8, self.any(0.3, 1), 0)[:, None]
        points[:, :7] = turned(points[:, :7], self.any(0, 0.7) * keyed(0, 0.6, 1, 0, -1, -0.7, 0), 2, 0)
        points[..., 2] += np.cumsum(2.6 * moving)[:, None] / RATE
        return turned(points, self.any(0, 0.4) * keyed(0, -0.3, -0.4, 0, 0.5, 0.6, 0.6), 2, 0)[15:85]

    def bending(self) -> np.ndarray:
        seconds, hold = self.any(0.7, 1.3), self.any(0, 0.5)
        down = self._ease(seconds, 1.65 - (seconds + hold) / 2) - self._ease(seconds, 1.65 + (seconds + hold) / 2)
        lean, knees = self.any(1.1, 2.1), self.any(0, 0.8)
        reach = lean + self._either(-0.4, 0.5)
        bent = {
            "arm": (reach, 0.1),
            "forearm": (reach + 0.1, 0.0),
            "thigh": (0.2 + knees, 0.1),
            "shin": (0.15 - knees / 2, 0.05),
        }
        return self._body(self._blend(self._stance(), bent | {"lean": lean}, down))[10:90]

    def squat(self) -> np.ndarray:
        down, wide, lean = self._cycle(1.4, 4.8, 1.3), self.any(0.05, 0.3), self.any(0.25, 0.9)
        bar = (self.any(-0.6, 0), self.any(0.5, 1.2)), (self.any(-0.3, 0.2), self.any(2.5, 3.2))
        held = (self.any(0.2, 1.3), 0.15), (self.any(2.2, 3.2), -0.4)
        forward = ((self.any(0, 1.4) * (1 - down) + (1.5 + lean) * down, 0.05),) * 2
        arm, forearm = self._pick(bar, bar, held, forward, ((lean * down, 0.1),) * 2)
        thigh, shin = (
            (self.any(1.15, 1.9) * down, wide + self.any(0, 0.4) * down),
            (-self.any(0.35, 0.7) * down, wide * (1 - down)),
        )
        return self._body({"arm": arm, "forearm": forearm, "thigh": thigh, "shin": shin, "lean": lean * down})

    def pull_up(self) -> np.ndarray:
        up, wide = self._cycle(1.4, 3.6, 1.3), self.any(0, 1)
        arm = (
            (3.0 - self.any(1.8, 2.7) * up, 0.15 + 0.3 * up)
            if wide < 0.35
            else (0.0, 2.9 - 0.35 * wide - self.any(1.3, 2.1) * up)
        )
        forearm = (3.0, 0.0) if wide < 0.35 else (-0.15, 3.1 - 0.35 * wide * (1 - up))
        legs = {
            "thigh": (self.any(-0.1, 0.5), 0.02),
            "shin": (self._pick(self.any(-0.3, 0.1), self.any(-1.7, -0.5)), -0.03),
        }
        points = self._body({"arm": arm, "forearm": forearm, "lean": -self.any(0, 0.3) * up} | legs, 0.06)
        return points - points[:, WRISTS].mean(1, keepdims=True)

    def _press(self, down: np.ndarray, forward: float) -> Angles:
        flare = self.any(0.3, 1.3)
        return {
            "arm": (forward - self.any(1.4, 1.9) * down, 0.15 + flare * np.sin(down * 1.8)),
            "forearm": (forward, 0.15 - 0.2 * down),
        }

    def push_up(self) -> np.ndarray:
        down, knees = self._cycle(1.0, 3.0, 1.2), self._pick(0, 0, 0, self.any(0.5, 1.5))
        pitch = self.any(1.1, 1.25) + self.any(0.2, 0.33) * down - 0.1 * bool(knees)
        legs = {"thigh": (self.any(-0.05, 0.25), 0.04), "shin": (-knees, 0.04)}
        return self._body(self._press(down, self.any(1.1, 1.4)) | legs | {"pitch": pitch}, 0.02)

    def bench_press(self) -> np.ndarray:
        legs = {"thigh": (self.any(-0.3, 0.3), self.any(0.15, 0.5)), "shin": (self.any(-1.8, -1.1), 0.05)}
        angles = self._press(self._cycle(1.3, 3.6, 1.3), self.any(1.4, 1.7)) | legs
        return self._body(angles | {"pitch": -1.57, "lean": self._pick(0, 0, self.any(0, 0.6))}, 0.02)

    def sit_up(self) -> np.ndarray:
        bent = self.any(0.6, 1.1)
        behind_head = (self.any(1.5, 2.6), 0.7), (self.any(3.6, 4.4), -0.7)
        arm, forearm = self._pick(behind_head, ((0.4, 0.1), (2.4, -0.9)), ((self.any(0.3, 1.3), 0.1),) * 2)
        legs = {"thigh": (bent, 0.08), "shin": (-bent, 0.02), "lean": self.any(0.6, 1.6) * self._cycle(1.4, 3.4, 1.2)}
        return self._body({"arm": arm, "forearm": forearm, "pitch": -1.57} | legs)

    def jump_rope(self) -> np.ndarray:
        up = self._cycle(0.36, 0.65)
        circle, give = self.any(0.1, 0.5) * (up - 0.5), self.any(0.1, 0.35) * (1 - up)
        arms = {
            "arm": (self.any(-0.3, 0.1), self.any(0.15, 0.45)),
            "forearm": (self.any(0.5, 1.4) + circle, self.any(0.4, 1) + circle),
        }
        points = self._body(arms | {"thigh": (0.05 + give, 0.0), "shin": (-0.1 - give, 0.0)})
        points[..., 1] += self.any(0.05, 0.16) * up[:, None]
        return points

    def jumping_jacks(self) -> np.ndarray:
        opened = self._cycle(0.75, 1.3)
        air, lift = 4 * opened * (1 - opened), self.any(0.1, 0.4) + self.any(1.9, 2.6) * opened
        give, spread = self.any(0.05, 0.3) * (1 - air), self.any(0.18, 0.42) * opened
        arms = {"arm": (0.0, lift), "forearm": (0.0, lift * self.any(1, 1.25))}
        points = self._body(arms | {"thigh": (give, spread), "shin": (-give, spread)})
        points[..., 1] += self.any(0.03, 0.14) * air[:, None]
        return points

    def _gait(self, effort: float) -> tuple[Angles, np.ndarray]:
        """A runner's angles, from a jog at 0 to a sprint at 1; and each leg's phase."""
        phase = 2 * np.pi * self.time / self.any(0.58, 0.85) + self.any(0, 7) + np.array([[0], [np.pi]])
        thigh = 0.15 + 0.15 * effort + (0.3 + 0.45 * effort) * np.sin(phase)
        shin = thigh - (0.6 + 0.5 * effort) - (0.4 + 0.45 * effort) * np.cos(phase + self.any(0.2, 0.7))
        arm = self.any(-0.45, 0) - self.any(0.2, 0.5 + 0.5 * effort) * np.sin(phase)
        arms = {"arm": (arm, 0.2), "forearm": (arm + self.any(0.7, 2.0), self.any(-0.5, 0))}
        return arms | {"thigh": (thigh, 0.0), "shin": (shin, -0.03), "lean": self.any(0.03, 0.3)}, phase

    def running(self) -> np.ndarray:
        effort = self.any(0, 1)
        angles, phase = self._gait(effort)
        points = self._body(angles)
        points -= points[:, HIPS].mean(1, keepdims=True)
        points[..., 1] -= self.any(0.025, 0.055) * np.cos(2 * phase[0] - 4.5)[:, None]
        points[..., 2] += (1.5 + 2.2 * effort) * phase[0, :, None] / (2 * np.pi)
        return points[:70]

    def unknown(self) -> np.ndarray:
        """Movement with no name: the limbs and the trunk, or some of them, wander between random poses."""
        knots = self.rng.integers(3, 7)

        def wander(low: float, high: float, sides: int = 2) -> np.ndarray:
            values = [
                np.interp(self.time, np.linspace(0, self.time[-1], knots), self.any(low, high, knots))
                for _ in range(sides)
            ]
            return gaussian_filter1d(np.array(values), 5).squeeze()

        arm, thigh, spread = (wander(-1.2, 2.8), wander(-0.3, 1.5)), wander(-0.7, 1.3), wander(-0.1, 0.6)
        arms = {"arm": arm, "forearm": (arm[0] + wander(0, 1.8), arm[1] + wander(-1, 0.5))}
        legs = {"thigh": (thigh, spread), "shin": (thigh - wander(0, 1.6), spread)}
        trunk = {"lean": wander(-0.35, 1.1, 1), "roll": wander(-0.3, 0.3, 1)}
        points = self._body(
            self._stance() | self._pick(arms, arms | trunk, arms | legs | trunk, arms | legs | trunk, legs)
        )
        points[..., 2] += np.cumsum(self._pick(0, 1) * wander(-0.5, 1.8, 1))[:, None] / RATE
        return turned(points, self._pick(0, 1) * wander(-1, 1, 1), 2, 0)

    def proportioned(self, points: np.ndarray) -> np.ndarray:
        """With a torso of another length, and the bones beyond it carried along."""
        torso = points[:, SHOULDERS].mean(1, keepdims=True) - points[:, HIPS].mean(1, keepdims=True)
        return points + torso * self.any(-0.12, 0.15) * (np.arange(13) < 7)[:, None]


def motions(count: int = 300) -> Iterator[Motion]:
    inventor = Inventor(np.random.default_rng(0))
    for label in sorted(name for name in vars(Inventor) if not name.startswith("_") and name != "proportioned"):
        for number in range(count * (4 if label == "unknown" else 1)):
            yield Motion(
                label, inventor.proportioned(getattr(inventor, label)()), "synthetic", "", f"synthetic/{label}/{number}"
            )
