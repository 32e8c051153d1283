"""Putting neighbours together, for weights trained on two-person actions."""

from collections.abc import Sequence

import numpy as np

from stgcn.skeleton.sequence import Skeletons, body_centre, body_size

_NEAR = 7.0  # body sizes: about three metres


def neighbours(person: Skeletons, others: Sequence[Skeletons], times: np.ndarray) -> np.ndarray:
    """For each time, the index of the nearest of `others`, or -1 where nobody is near and at a like distance."""
    own = person.at(times).keypoints[:, 0]
    size, distances = body_size(own), np.full((len(others) + 1, len(times)), _NEAR)
    for row, other in zip(distances[1:], others):
        if other.times[0] <= times[-1] and other.times[-1] >= times[0]:
            theirs = other.at(times).keypoints[:, 0]
            alike = np.abs(body_size(theirs) - size) < 0.5 * size
            row[alike] = np.linalg.norm(body_centre(theirs) - body_centre(own), axis=1)[alike] / size[alike]
    return distances.argmin(0) - 1


def together(person: Skeletons, other: Skeletons | None) -> Skeletons:
    if other is None:
        return person
    return Skeletons(
        np.concatenate([person.keypoints, other.at(person.times).keypoints], 1), person.times, person.layout
    )
