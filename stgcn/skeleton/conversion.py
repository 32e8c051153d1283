"""Converting keypoints from one layout to another, by joint name."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

import numpy as np

from stgcn.errors import StgcnError
from stgcn.skeleton.anatomy import kind_of, side_of
from stgcn.skeleton.layout import Layout

Array = TypeVar("Array")
"""A NumPy array or a torch tensor: the same arithmetic serves both."""


class MissingJoints(StgcnError):
    """A layout lacks joints that another needs, and nothing can stand in for them."""


@dataclass(frozen=True, eq=False)
class Conversion(Generic[Array]):
    """Each new joint is the mean of some old ones, or of those among them that are seen."""

    shares: Array
    """(new joints, old joints); each row sums to 1."""
    at_least: Array
    """(new joints, 1): the share that must be seen for the new joint to be."""

    def __call__(self, keypoints: Any) -> Array:
        """(..., old joints, channels) -> (..., new joints, channels)"""
        confidence = keypoints[..., -1:]
        seen = (confidence * 0 + 1) * (confidence > 0)  # as 1 or 0, in the keypoints' own type
        share_seen = self.shares @ seen
        enough = share_seen + 1e-3 >= self.at_least
        return (self.shares @ (keypoints * seen)) * (enough / share_seen.clip(min=1e-3))


@cache
def conversion(source: Layout, target: Layout) -> Conversion[np.ndarray]:
    """Raises `MissingJoints`, with their names, where there is none."""
    shares = np.zeros((len(target), len(source)), np.float32)
    missing = []
    for row, joint in zip(shares, target.joints):
        if members := _members(joint, source):
            row[members] = 1 / len(members)
        else:
            missing.append(joint)
    if missing:
        raise MissingJoints(
            f"layout {source.name} cannot be converted to {target.name}: it has no {', '.join(missing)}"
        )
    return Conversion(shares, np.array([[kind_of(joint).at_least] for joint in target.joints], np.float32))


def converts(source: Layout, target: Layout) -> bool:
    return all(_members(joint, source) for joint in target.joints)


def _members(joint: str, source: Layout) -> list[int]:
    """The joint itself, or else the first set of stand-ins that `source` has whole."""
    side = side_of(joint)
    stand_ins = [[f"{side}_{name}" if side else name for name in names] for names in kind_of(joint).made_from]
    for names in [[joint], *stand_ins]:
        if set(names) <= set(source.joints):
            return [source.joints.index(name) for name in names]
    return []
