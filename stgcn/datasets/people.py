"""Which of the people in a clip are stored."""

import math
from collections.abc import Iterable

import numpy as np

from stgcn.skeleton.sequence import Skeletons, body_centre, body_size
from stgcn.tracks.linking import link, separate
from stgcn.tracks.main_people import main_people

MOST_PEOPLE = 2
"""As many as a network looks at."""
OTHER_PEOPLE = "people besides the main ones"


def main_people_of(
    clip: Skeletons, most: int = MOST_PEOPLE, tracked: bool = False
) -> tuple[Skeletons, tuple[str, ...]]:
    """The main people, and what to say of the rest. `tracked` says that everybody keeps their place in the array."""
    if clip.people > 1:
        clip = clip.trimmed()
    if clip.people <= 1:
        return clip, ()
    tracks = separate(clip) if tracked else link(clip)
    kept = main_people(tracks, clip, most)
    lacks_somebody = (kept.present.sum(1) < clip.present.sum(1)).any()
    if lacks_somebody:
        return kept, (OTHER_PEOPLE,)
    return kept, ()


def usual_place(person: Skeletons) -> np.ndarray:
    """(dims,): the median of their body's centre."""
    return np.asarray(np.median(body_centre(person.keypoints[:, 0]), 0))


def person_at(place: tuple[float, float], people: Iterable[Skeletons]) -> Skeletons | None:
    """Of those who come within a body's size of `place`, the one whose `usual_place` is nearest to it."""

    def comes_near(person: Skeletons) -> bool:
        distances = np.linalg.norm(body_centre(person.keypoints) - place, axis=-1)
        return bool((distances <= body_size(person.keypoints)).any())

    return min(filter(comes_near, people), key=lambda person: math.dist(usual_place(person), place), default=None)
