"""What a run draws its windows from: a store's clips in their recordings, and the background between them."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stgcn.datasets.clips import NO_ID
from stgcn.datasets.recordings import NO_CLIP, StoredRecording
from stgcn.datasets.store import Store
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import RATE
from stgcn.training.banks import bank_of
from stgcn.windows.bank import Bank, Context

_ONE_CLIP = 3.0 * RATE  # frames of background that weigh as much as a clip


@dataclass(frozen=True, eq=False)
class Material:
    """`bank` has the store's clips under their own indices, and then the gaps. The arrays have an entry for each."""

    bank: Bank
    odds: np.ndarray
    """How often the dataset wants it drawn, against the others."""
    owners: np.ndarray
    """The clip whose split it is in. A clip is its own."""

    @classmethod
    def of(cls, store: Store, layout: Layout) -> "Material":
        clips = bank_of(store, layout)
        if not store.recordings:
            return cls(clips, store.weights, np.arange(len(store)))

        places = [_Place(*values) for values in zip(clips.starts, clips.frames, clips.people)]
        for recording in store.recordings:
            borders = _borders_of_splits(store, recording)
            for row in recording.rows:
                if row.clip != NO_CLIP and row.person != NO_ID:
                    places[row.clip] = _place_in(recording, row.person, row.start, row.end, borders)
        gaps = gaps_of(store)
        owners = [*range(len(store)), *(owner for owner, _ in gaps)]
        places += [place for _, place in gaps]

        starts, frames, people, before, after = np.array(places).T
        bank = replace(clips, starts=starts, frames=frames, people=people, context=Context(before, after))
        odds = np.concatenate([store.weights, frames[len(store) :] / _ONE_CLIP])
        return cls(bank, odds, np.array(owners))

    @property
    def is_gap(self) -> np.ndarray:
        return self.owners != np.arange(len(self.owners))

    def with_gaps(self, clips: np.ndarray) -> np.ndarray:
        """`clips`, and the gaps that are in the same split."""
        return np.concatenate([clips, np.flatnonzero(self.is_gap & np.isin(self.owners, clips))])


class _Place(NamedTuple):
    """Of a clip among the store's rows; and how many frames of its track lie before and after it."""

    start: int
    frames: int
    people: int
    before: int = 0
    after: int = 0


def gaps_of(store: Store) -> list[tuple[int, _Place]]:
    """The background that may be trained or validated on, each piece with its owner."""
    found = []
    for recording in () if store.partly_labelled else store.recordings:
        borders = _borders_of_splits(store, recording)
        for person, gap in recording.background():
            if gap.clip != NO_CLIP and store.splits[gap.clip] != "test":
                place = _place_in(recording, person, gap.start, gap.end, borders)
                if _shows_somebody(store, place):
                    found.append((gap.clip, place))
    return found


def _borders_of_splits(store: Store, recording: StoredRecording) -> list[float]:
    """The times that no window may cross: its ends, and wherever a row is of another split than the one before."""
    splits = [(store.splits[row.clip] or "train") if row.clip != NO_CLIP else None for row in recording.rows]
    changes = [row.start for row, (before, own) in zip(recording.rows[1:], pairwise(splits)) if own != before]
    return [0.0, *changes, math.inf]


def _place_in(recording: StoredRecording, person: int, start: float, end: float, borders: list[float]) -> _Place:
    """Of the seconds from `start` to `end` of a person's track; at least one frame."""
    track = recording.tracks[person]

    def frame(time: float) -> int:
        return round(min(max((time - track.start) * RATE, 0), track.frames))

    first = min(frame(start), track.frames - 1)
    stop = max(frame(end), first + 1)
    next_border = bisect_right(borders, start)
    before = max(0, first - frame(borders[next_border - 1]))
    after = max(0, frame(borders[next_border]) - stop)
    return _Place(recording.first_rows[person] + first * track.people, stop - first, track.people, before, after)


def _shows_somebody(store: Store, place: _Place) -> bool:
    own_rows = slice(place.start, place.start + place.frames * place.people, place.people)
    return bool(store.rows[own_rows, :, -1].any())
