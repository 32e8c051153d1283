"""Giving each pose the id of the person it belongs to, from where they were heading and what they wear."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import lap
import numpy as np

from stgcn.skeleton.sequence import body_centre, body_size

MEMORY = 2.0
"""Seconds that somebody may be out of sight and keep their id."""
# Points on the shirt and the thighs, as weights of BlazePose's shoulders, hips and knees.
_CLOTHED = [11, 12, 23, 24, 25, 26]
_CLOTH = np.array(
    [[(1 - d) * a, (1 - d) * (1 - a), d * a, d * (1 - a), 0, 0] for d in (0.2, 0.45, 0.7) for a in (0.25, 0.5, 0.75)]
    + [[0, 0, d * a, d * (1 - a), (1 - d) * a, (1 - d) * (1 - a)] for d in (0.3, 0.5, 0.7) for a in (0, 1)]
)


def clothes(image: np.ndarray, keypoints: np.ndarray) -> np.ndarray:
    """The colours of the shirt and trousers of a BlazePose pose, from 0 to 1."""
    points = (_CLOTH @ keypoints[_CLOTHED, :2]).astype(int)
    colours = image[points[:, 1].clip(0, image.shape[0] - 1), points[:, 0].clip(0, image.shape[1] - 1)] / 255
    return np.concatenate([colours[:9].mean(0), colours[9:].mean(0)])


@dataclass
class Person:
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
        return self.velocity * min(time - self.time, 1.2)

    def cost(self, sighting: "Person") -> float:
        """Under 1 where the sighting may be this person."""
        gone = sighting.time - self.time
        size = max(self.size, sighting.size, 1e-6)
        offset, shift = sighting.centre - self.centre, self.shift(sighting.time)
        miss = min(np.linalg.norm(offset - shift), np.linalg.norm(offset) + 0.3 * np.linalg.norm(shift))
        cost = miss / size / (2.5 + 3 * gone) + 0.5 * abs(self.size - sighting.size) / size + 0.05 * gone
        if self.looks is not None and sighting.looks is not None:
            cost += 1.5 * np.abs(self.looks - sighting.looks).mean()
        return float(cost) * (4 if self.doubted else 1)

    def follow(self, sighting: "Person") -> None:
        gone = sighting.time - self.time
        self.velocity += min(1.0, gone / 0.25) * ((sighting.centre - self.centre) / gone - self.velocity)
        self.size += min(1.0, gone / 0.3) * (sighting.size - self.size)
        if self.looks is not None and sighting.looks is not None:
            self.looks += min(0.3, gone / 1.5) * (sighting.looks - self.looks)
        self.time, self.centre, self.doubted = sighting.time, sighting.centre, False


class Identities:
    """Ids count from 1 and are never used twice."""

    def __init__(self) -> None:
        self.people: dict[int, Person] = {}
        self._count = 0

    def doubt(self) -> None:
        """After a cut, only somebody who looks the same and stands in the same place is the same person."""
        for person in self.people.values():
            person.doubted = True

    def assign(self, time: float, poses: Sequence[np.ndarray], image: np.ndarray | None = None) -> list[int]:
        """An id for each (joints, channels) pose of one frame. With an image, the poses are BlazePose's."""
        self.people = {id: person for id, person in self.people.items() if time - person.time <= MEMORY}
        known = list(self.people.values())
        sightings = [
            Person(0, time, body_centre(pose), float(body_size(pose)), None if image is None else clothes(image, pose))
            for pose in poses
        ]
        matches = [-1] * len(poses)
        if known and sightings:
            costs = np.array([[person.cost(sighting) for person in known] for sighting in sightings])
            matches = lap.lapjv(costs, extend_cost=True, cost_limit=1.0)[1]
        for sighting, match in zip(sightings, matches):
            if match < 0:
                self._count += 1
                sighting.id = self._count
                self.people[sighting.id] = sighting
            else:
                sighting.id = known[match].id
                known[match].follow(sighting)
        return [sighting.id for sighting in sightings]
