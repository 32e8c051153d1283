"""Giving each pose the id of the person it belongs to, from where they were heading and how they look."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import lap
import numpy as np

from stgcn.skeleton.sequence import body_centre, body_size

MEMORY = 2.0
"""Seconds that somebody may be out of sight and keep their id."""
_FEWEST_JOINTS = 3

# The cost of taking a pose for a known person. The parts add up, and a match must cost under 1.
_REACH = 2.5  # body sizes from where they were expected that cost 1...
_REACH_GROWTH = 3.0  # ...and how many more for each second out of sight
_STOPPING_COST = 0.3  # they may have stopped instead: this share of the way they would have gone counts as a miss
_SIZE_COST = 0.5  # times the relative change of size
_ABSENCE_COST = 0.05  # for each second out of sight, so that the person seen last wins a tie
_LOOKS_COST = 1.5  # times the mean difference in colour, from 0 to 1
_AFTER_A_CUT = 4  # multiplies the whole cost

# How a person's state follows their poses.
_COASTING = 1.2  # seconds for which somebody out of sight is taken to keep moving
_VELOCITY_SECONDS = 0.25
_SIZE_SECONDS = 0.3
_LOOKS_SECONDS = 1.5
_MOST_LOOKS_CHANGE = 0.3  # in one step, so that a single bad pose cannot recolour somebody


def is_identifiable(pose: np.ndarray) -> bool:
    """Whether enough of a (joints, channels) pose is seen to tell whose it is."""
    return bool(np.count_nonzero(pose[:, -1]) >= min(_FEWEST_JOINTS, len(pose)))


@dataclass
class Identity:
    """What is known of a person when they were last seen, at `time`."""

    id: int
    time: float
    centre: np.ndarray
    size: float
    looks: np.ndarray | None
    doubted: bool = False
    velocity: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.velocity = np.zeros_like(self.centre)

    def shift(self, time: float) -> np.ndarray:
        """How far they have probably moved since they were last seen."""
        return self.velocity * min(time - self.time, _COASTING)

    def cost(self, new: "Identity") -> float:
        """Under 1 where the new sighting may be this person."""
        absence = new.time - self.time
        size = max(self.size, new.size, 1e-6)
        moved = new.centre - self.centre
        expected = self.shift(new.time)
        miss_if_moving = np.linalg.norm(moved - expected)
        miss_if_stopped = np.linalg.norm(moved) + _STOPPING_COST * np.linalg.norm(expected)

        cost = min(miss_if_moving, miss_if_stopped) / size / (_REACH + _REACH_GROWTH * absence)
        cost += _SIZE_COST * abs(self.size - new.size) / size
        cost += _ABSENCE_COST * absence
        if self.looks is not None and new.looks is not None:
            cost += _LOOKS_COST * np.abs(self.looks - new.looks).mean()
        if self.doubted:
            cost *= _AFTER_A_CUT
        return float(cost)

    def follow(self, new: "Identity") -> None:
        """Take the new sighting as this person's."""
        elapsed = new.time - self.time
        velocity = (new.centre - self.centre) / elapsed
        self.velocity += min(1.0, elapsed / _VELOCITY_SECONDS) * (velocity - self.velocity)
        self.size += min(1.0, elapsed / _SIZE_SECONDS) * (new.size - self.size)
        if self.looks is not None and new.looks is not None:
            self.looks += min(_MOST_LOOKS_CHANGE, elapsed / _LOOKS_SECONDS) * (new.looks - self.looks)
        self.time = new.time
        self.centre = new.centre
        self.doubted = False


class Identities:
    """The people of the last moments, by id. Ids count from 1 and are never used twice."""

    def __init__(self) -> None:
        self.people: dict[int, Identity] = {}
        self._count = 0

    def doubt(self) -> None:
        """After a cut, only somebody who looks the same and stands in the same place is the same person."""
        for person in self.people.values():
            person.doubted = True

    def assign(
        self, time: float, poses: Sequence[np.ndarray], looks: Sequence[np.ndarray | None] | None = None
    ) -> list[int]:
        """An id for each (joints, channels) pose of one frame. `looks` are their colours, where there is a picture."""
        self.people = {id: person for id, person in self.people.items() if time - person.time <= MEMORY}
        sightings = [
            Identity(0, time, body_centre(pose), float(body_size(pose)), colours)
            for pose, colours in zip(poses, looks or [None] * len(poses))
        ]
        for sighting, known in zip(sightings, self._matches(sightings)):
            if known:
                sighting.id = known.id
                known.follow(sighting)
            else:
                self._count += 1
                sighting.id = self._count
                self.people[sighting.id] = sighting
        return [sighting.id for sighting in sightings]

    def _matches(self, sightings: list[Identity]) -> list[Identity | None]:
        """Who each sighting is, by the assignment of least total cost; None for somebody new."""
        known = list(self.people.values())
        if not known or not sightings:
            return [None] * len(sightings)
        costs = np.array([[person.cost(sighting) for person in known] for sighting in sightings])
        _, columns, _ = lap.lapjv(costs, extend_cost=True, cost_limit=1.0)
        return [known[column] if column >= 0 else None for column in columns]
