"""Putting neighbours together, for weights trained on two-person actions."""

from collections.abc import Sequence

import numpy as np

from stgcn.skeleton.sequence import Skeletons, body_centre, body_size

ALONE = -1
"""In place of a neighbour's index."""
_NEAR = 7.0  # body sizes: about three metres
_LIKE_SIZE = 0.5  # the relative difference beyond which somebody is far nearer to the camera, or far further
_VOTE_FOR_ALONE = 0.2  # against 1 for a neighbour: two people who meet spend much of the clip apart


def neighbours(person: Skeletons, others: Sequence[Skeletons], times: np.ndarray) -> np.ndarray:
    """For each time, the index of the nearest of `others`, or `ALONE` where nobody is near."""
    own = person.at(times).keypoints[:, 0]
    size = body_size(own)
    nearest = np.full(len(times), ALONE)
    least_distance = np.full(len(times), _NEAR)
    for index, other in enumerate(others):
        if other.times[0] > times[-1] or other.times[-1] < times[0]:
            continue
        theirs = other.at(times).keypoints[:, 0]
        distance = np.linalg.norm(body_centre(theirs) - body_centre(own), axis=1) / size.clip(1e-9)
        like_size = np.abs(body_size(theirs) - size) < _LIKE_SIZE * size
        nearer = like_size & (distance < least_distance)
        nearest[nearer] = index
        least_distance[nearer] = distance[nearer]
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
