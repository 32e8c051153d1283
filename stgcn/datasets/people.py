"""Which of the people in a clip are stored."""

from stgcn.skeleton.sequence import Skeletons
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
