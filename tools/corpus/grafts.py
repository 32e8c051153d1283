"""Actions of the legs with somebody else's arms: people walk while they carry, point and drink."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from stgcn.figure.body import ELBOWS, HIPS, LEFT, RIGHT, SHOULDERS, WRISTS, midpoint
from tools.corpus.kinds import KINDS
from tools.corpus.labels import TABLE
from tools.corpus.motion import Motion, to_and_fro
from tools.corpus.trials import COLLECTIONS

_CLEAN_SOURCES = (*COLLECTIONS, "synthetic")  # in 3D, with every joint seen
_DONOR_SOURCE = "cmu"
_STILL_FRAMES = 2  # played to and fro, so few frames hold a pose

_ARM_JOINTS = ELBOWS + WRISTS
_THEIR_SHOULDERS = SHOULDERS + SHOULDERS


def motions(training: Sequence[Motion]) -> Iterator[Motion]:
    """As many grafts for each label as the table asks for, with bodies and arms from `training`."""
    rng = np.random.default_rng(0)
    lending_kinds = {kind.name for kind in KINDS if kind.lends_arms}
    donors = [motion for motion in training if motion.source == _DONOR_SOURCE and motion.action in lending_kinds]
    for label in TABLE.values():
        bodies = [motion for motion in training if motion.action == label.name and motion.source in _CLEAN_SOURCES]
        for number in range(label.grafts.count):
            body = bodies[rng.integers(len(bodies))]
            donor = donors[rng.integers(len(donors))].points
            start = rng.integers(len(donor))
            donor = donor[start:]
            if label.grafts.still_arms or number % 2 == 1:
                donor = donor[:_STILL_FRAMES]
            points = with_arms_of(body.points, donor)
            yield replace(body, points=points, source="grafted", name=f"grafted/{label.name}/{number}")


def with_arms_of(points: np.ndarray, donor: np.ndarray) -> np.ndarray:
    """`points`, with its arms held against its torso as `donor` holds its own. Their lengths in frames may differ."""
    donor = to_and_fro(donor, len(points))[: len(points)]
    from_shoulders = donor[:, _ARM_JOINTS] - donor[:, _THEIR_SHOULDERS]  # (frames, 4, 3)
    in_torso_axes = from_shoulders @ _torso_axes(donor).swapaxes(1, 2)
    grafted = points.copy()
    grafted[:, _ARM_JOINTS] = points[:, _THEIR_SHOULDERS] + in_torso_axes @ _torso_axes(points)
    return grafted


def _torso_axes(points: np.ndarray) -> np.ndarray:
    """(frames, 3, 3): rows that point leftwards, up and forwards."""
    up = midpoint(points, SHOULDERS) - midpoint(points, HIPS)
    across_shoulders = points[:, SHOULDERS[LEFT]] - points[:, SHOULDERS[RIGHT]]
    forwards = np.cross(across_shoulders, up)
    leftwards = np.cross(up, forwards)  # square to the spine, as the shoulders need not be
    axes = np.stack([leftwards, up, forwards], axis=1)
    return axes / np.linalg.norm(axes, axis=-1, keepdims=True)
