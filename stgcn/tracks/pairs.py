"""Putting neighbours together, for weights trained on two-person actions."""

from collections.abc import Iterator, Sequence

import numpy as np

from stgcn.skeleton.sequence import RATE, Skeletons, body_centre, body_size

ALONE = -1
"""In place of a neighbour's index."""
_NEAR = 7.0  # body sizes: about three metres
_LIKE_SIZE = 0.5  # the relative difference beyond which somebody is far nearer to the camera, or far further
_VOTE_FOR_ALONE = 0.2  # against 1 for a neighbour: two people who meet spend much of the clip apart


def each_with_company(people: dict[int, Skeletons]) -> Iterator[tuple[int, Skeletons, list[Skeletons]]]:
    """Each id and its track, with the other tracks that share some of its time."""
    tracks = list(people.values())
    arrivals, departures = np.array([track.times[[0, -1]] for track in tracks]).reshape(-1, 2).T
    for place, (id, track) in enumerate(people.items()):
        meets = (arrivals <= departures[place]) & (departures >= arrivals[place])
        yield id, track, [tracks[other] for other in np.flatnonzero(meets) if other != place]


def neighbours(person: Skeletons, others: Sequence[Skeletons], times: np.ndarray) -> np.ndarray:
    """For each time, the index of the nearest of `others`, or `ALONE` where nobody is near."""
    own = person.at(times).keypoints[:, 0]
    size = body_size(own)
    centre = body_centre(own)
    nearest = np.full(len(times), ALONE)
    least_distance = np.full(len(times), _NEAR)
    for index, other in enumerate(others):
        if other.times[0] > times[-1] or other.times[-1] < times[0]:
            continue
        shared = slice(*np.searchsorted(times, (other.times[0] - 1 / RATE, other.times[-1] + 1 / RATE)))
        theirs = other.at(times[shared]).keypoints[:, 0]
        distance = np.linalg.norm(body_centre(theirs) - centre[shared], axis=1) / size[shared].clip(1e-9)
        like_size = np.abs(body_size(theirs) - size[shared]) < _LIKE_SIZE * size[shared]
        nearer = like_size & (distance < least_distance[shared])
        nearest[shared][nearer] = index
        least_distance[shared][nearer] = distance[nearer]
    return nearest


def commonest(partners: np.ndarray) -> int:
    """The one neighbour for a whole clip, from each of its moments'."""
    candidates, votes = np.unique(partners, return_counts=True)
    return int(candidates[(votes * np.where(candidates == ALONE, _VOTE_FOR_ALONE, 1)).argmax()])


def together(person: Skeletons, others: Sequence[Skeletons], partner: int) -> Skeletons:
    """`person`, with `others[partner]` beside them on their own frames."""
    if partner == ALONE:
        return person
    beside = others[partner].at(person.times)
    return Skeletons(np.concatenate([person.keypoints, beside.keypoints], 1), person.times, person.layout)


def with_usual_neighbour(person: Skeletons, others: Sequence[Skeletons]) -> Skeletons:
    """For a clip: `person`, with the one of `others` who is mostly nearest, if anybody is."""
    if not others:
        return person
    return together(person, others, commonest(neighbours(person, others, person.times)))


def with_neighbours(person: Skeletons, others: Sequence[Skeletons]) -> Skeletons:
    """For a recording: `person`, with whoever is nearest in each frame, if anybody ever is."""
    partners = neighbours(person, others, person.times)
    if (partners == ALONE).all():
        return person
    beside = np.zeros_like(person.keypoints)
    for partner in np.unique(partners[partners != ALONE]):
        frames = partners == partner
        beside[frames] = others[partner].at(person.times[frames]).keypoints
    return Skeletons(np.concatenate([person.keypoints, beside], 1), person.times, person.layout)
