"""Who was where in one recording."""

from dataclasses import dataclass

from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons


@dataclass(frozen=True)
class Tracks:
    """A one-person track for each id, from 1. Their times, and the recording's `duration`, are real seconds."""

    people: dict[int, Skeletons]
    duration: float
    layout: Layout

    @classmethod
    def numbered(cls, tracks: list[Skeletons], duration: float, layout: Layout) -> "Tracks":
        return cls(dict(enumerate(tracks, 1)), duration, layout)
