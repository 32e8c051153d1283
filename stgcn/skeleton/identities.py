"""Giving each pose the id of the person it belongs to, from where they were heading and how they look."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import lap
import numpy as np

from stgcn.skeleton.sequence import body_centre, body_size

MEMORY = 2.0
"""Seconds that somebody may be out of sight and keep their id."""
_FEWEST_JOINTS = 3
_NEW = 1.0  # seconds for which a newcomer may yet be recognised

# The cost of taking a pose for a known person. The parts add up, and a match must cost under 1.
_REACH = 2.5  # body sizes from where they were expected that cost 1...
_REACH_GROWTH = 3.0  # ...and how many more for each second out of sight
_STOPPING_COST = 0.3  # they may have stopped instead: this share of the way they would have gone counts as a miss
_SIZE_COST = 0.5  # times the relative change of size
_ABSENCE_COST = 0.05  # for each second out of sight, so that the person seen last wins a tie
_LOOKS_COST = 2.0  # times the mean difference in colour
_AFTER_A_CUT = 4  # multiplies the whole cost
_LOOKS_ALIKE = 0.12  # a difference in colour that is match enough, wherever they stand: after a cut, or when alone
_CLAIMED = 0.5  # multiplies the cost of a pose that was followed here from this person...
_MOST_CLAIMED = 0.9  # ...which is never taken for somebody new

# How a person's state follows their poses.
_COASTING = 1.2  # seconds for which somebody out of sight is taken to keep moving
_VELOCITY_SECONDS = 0.25
_SIZE_SECONDS = 0.3
_LOOKS_SECONDS = 2.5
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
    times_seen: int = 1
    velocity: np.ndarray = field(init=False)
    since: float = field(init=False)

    def __post_init__(self) -> None:
        self.velocity = np.zeros_like(self.centre)
        self.since = self.time

    def shift(self, time: float) -> np.ndarray:
        """How far they have probably moved since they were last seen."""
        return self.velocity * min(time - self.time, _COASTING)

    def cost(self, new: "Identity", alone: bool) -> float:
        """Under 1 where the new sighting may be this person. `alone` says that nobody else is about."""
        absence = new.time - self.time
        size = max(self.size, new.size, 1e-6)
        moved = new.centre - self.centre
        expected = self.shift(new.time)
        miss_if_moving = np.linalg.norm(moved - expected)
        miss_if_stopped = np.linalg.norm(moved) + _STOPPING_COST * np.linalg.norm(expected)

        cost = min(miss_if_moving, miss_if_stopped) / size / (_REACH + _REACH_GROWTH * absence)
        cost += _SIZE_COST * abs(self.size - new.size) / size
        cost += _ABSENCE_COST * absence
        unlikeness = _difference(self.looks, new.looks)
        if unlikeness is not None:
            cost += _LOOKS_COST * unlikeness

        if new.id == self.id:
            return float(min(cost * _CLAIMED, _MOST_CLAIMED))
        if self.doubted:
            cost *= _AFTER_A_CUT
        if (self.doubted or alone) and not new.id and unlikeness is not None:
            cost = min(cost, unlikeness / _LOOKS_ALIKE)
        return float(cost)

    def follow(self, new: "Identity") -> None:
        """Take the new sighting as this person's."""
        elapsed = new.time - self.time
        velocity = (new.centre - self.centre) / elapsed
        self.velocity += min(1.0, elapsed / _VELOCITY_SECONDS) * (velocity - self.velocity)
        self.size += min(1.0, elapsed / _SIZE_SECONDS) * (new.size - self.size)
        if self.looks is None:
            self.looks = new.looks
        elif new.looks is not None:
            self.times_seen += 1
            share = max(1 / self.times_seen, min(_MOST_LOOKS_CHANGE, elapsed / _LOOKS_SECONDS))
            self.looks += share * np.nan_to_num(new.looks - self.looks)
            self.looks = np.where(np.isnan(self.looks), new.looks, self.looks)
        self.time = new.time
        self.centre = new.centre
        self.doubted = False


class Identities:
    """The people of the last moments, by id. Ids count from 1 and are never used twice."""

    def __init__(self) -> None:
        self.people: dict[int, Identity] = {}
        self._count = 0

    def doubt(self) -> None:
        """After a cut, only somebody who looks the same is the same person."""
        for person in self.people.values():
            person.doubted = True

    def assign(
        self,
        time: float,
        poses: Sequence[np.ndarray],
        looks: Sequence[np.ndarray | None] | None = None,
        claims: Sequence[int] | None = None,
        elsewhere: Collection[int] = (),
    ) -> list[int]:
        """An id for each (joints, channels) pose of one frame.

        Args:
            looks: Each one's colours, where there is a picture.
            claims: The id that each was followed from, or 0. It is kept unless another assignment is cheaper.
            elsewhere: The ids of people who are known to be none of these.
        """
        self.people = {id: person for id, person in self.people.items() if time - person.time <= MEMORY}
        sightings = [
            Identity(claim, time, body_centre(pose), float(body_size(pose)), colours)
            for pose, colours, claim in zip(poses, looks or [None] * len(poses), claims or [0] * len(poses))
        ]
        candidates = [person for person in self.people.values() if person.id not in elsewhere]
        alone = len(sightings) == 1 and not elsewhere
        for sighting, known in zip(sightings, _matches(sightings, candidates, alone)):
            if known:
                sighting.id = known.id
                known.follow(sighting)
            else:
                self._count += 1
                sighting.id = self._count
                self.people[sighting.id] = sighting
        return [sighting.id for sighting in sightings]

    def recognise(self, id: int, in_view: Collection[int] = ()) -> int:
        """The id of whoever this newcomer has turned out to look like, who left before they came; else their own.

        One pose may catch somebody's colours badly, and several seldom do. Nobody `in_view` has left.
        """
        newcomer = self.people[id]
        if newcomer.time - newcomer.since > _NEW:
            return id
        earlier = [person for person in self.people.values() if person.time < newcomer.since]
        earlier = [person for person in earlier if person.id not in in_view]
        if len(earlier) != 1 or len(self.people) != 2:
            return id
        (known,) = earlier
        unlikeness = _difference(known.looks, newcomer.looks)
        if unlikeness is None or unlikeness >= _LOOKS_ALIKE:
            return id
        del self.people[id]
        self.people[known.id] = newcomer
        newcomer.id = known.id
        newcomer.since = known.since
        return known.id


def _matches(sightings: list[Identity], known: list[Identity], alone: bool) -> list[Identity | None]:
    """Who each sighting is, by the assignment of least total cost; None for somebody new."""
    if not known or not sightings:
        return [None] * len(sightings)
    costs = np.array([[person.cost(sighting, alone) for person in known] for sighting in sightings])
    _, columns, _ = lap.lapjv(costs, extend_cost=True, cost_limit=1.0)
    return [known[column] if column >= 0 else None for column in columns]


def _difference(first: np.ndarray | None, second: np.ndarray | None) -> float | None:
    """The mean difference between two people's colours, over the parts that are seen in both; None if none are."""
    if first is None or second is None:
        return None
    differences = np.abs(first - second)
    known = differences[~np.isnan(differences)]
    return float(known.mean()) if len(known) else None
