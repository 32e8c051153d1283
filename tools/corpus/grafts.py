"""Actions of the legs with somebody else's arms: people walk while they carry, point and drink."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tools.corpus.motion import ARMS, HIPS, SHOULDERS, Motion, to_and_fro

_OF_THE_LEGS = {"walking": 400, "running": 100, "squat": 150, "sitting_down": 80, "standing_up": 80, "sitting": 80}
_QUIET_KINDS = ("drinking", "cooking", "grooming", "instruments", "tools", "pushing")


def _torso_axes(points: np.ndarray) -> np.ndarray:
    """(frames, 3, 3): across, up and forwards."""
    up = points[:, SHOULDERS].mean(1) - points[:, HIPS].mean(1)
    forwards = np.cross(points[:, 1] - points[:, 2], up)
    axes = np.stack([np.cross(up, forwards), up, forwards], 1)
    return axes / np.linalg.norm(axes, axis=-1, keepdims=True)


def with_arms_of(points: np.ndarray, donor: np.ndarray) -> np.ndarray:
    donor = to_and_fro(donor, len(points))[: len(points)]
    offsets = (donor[:, ARMS] - donor[:, SHOULDERS * 2]) @ _torso_axes(donor).swapaxes(1, 2)
    grafted = points.copy()
    grafted[:, ARMS] = points[:, SHOULDERS * 2] + offsets @ _torso_axes(points)
    return grafted


def motions(training: Sequence[Motion]) -> Iterator[Motion]:
    rng = np.random.default_rng(0)
    donors = [motion.points for motion in training if motion.source == "cmu" and motion.kind in _QUIET_KINDS]
    for label, count in _OF_THE_LEGS.items():
        bodies = [m for m in training if m.label == label and m.source in ("cmu", "hdm05", "accad", "synthetic")]
        for number in range(count):
            body, donor = bodies[rng.integers(len(bodies))], donors[rng.integers(len(donors))]
            donor = donor[rng.integers(len(donor)) :][
                : 2 if label == "sitting" or number % 2 else None
            ]  # half hold still
            yield replace(
                body, points=with_arms_of(body.points, donor), source="grafted", name=f"grafted/{label}/{number}"
            )
