"""What a run draws its windows from: a store's clips in their recordings, and the background between them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from stgcn.datasets.clips import NO_ID
from stgcn.datasets.recordings import NO_CLIP, StoredRecording, gaps_between
from stgcn.datasets.store import Store
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import RATE
from stgcn.training.banks import bank_of
from stgcn.windows.bank import Bank, Context

_ONE_CLIP = 3.0 * RATE  # frames of background that weigh as much as a clip
_MOST_EMPHASIS = 5
_BRIEFEST_GAP = 3  # frames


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
        owners = list(range(len(store)))
        for recording in store.recordings:
            for row in recording.rows:
                if row.clip != NO_CLIP and row.person != NO_ID:
                    places[row.clip] = _place_in(recording, row.person, row.start, row.end)
            if not store.partly_labelled:
                for owner, place in _gaps(store, recording):
                    owners.append(owner)
                    places.append(place)

        starts, frames, people, before, after = np.array(places).T
        bank = replace(clips, starts=starts, frames=frames, people=people, context=Context(before, after))
        is_a_stretch = (before + after > 0)[: len(store)]
        emphasis = np.where(is_a_stretch, _emphasis(is_a_stretch[store.splits != "test"]), 1)
        odds = np.concatenate([store.weights * emphasis, frames[len(store) :] / _ONE_CLIP])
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


def _emphasis(is_a_stretch: np.ndarray) -> float:
    """Only stretches show borders. So however many trimmed clips there are, they count for no more in all."""
    trimmed_for_a_stretch = np.sum(~is_a_stretch) / max(1, is_a_stretch.sum())
    return float(np.clip(trimmed_for_a_stretch, 1, _MOST_EMPHASIS))


def _place_in(recording: StoredRecording, person: int, start: float, end: float) -> _Place:
    """Of the seconds from `start` to `end` of a person's track; at least one frame."""
    track = recording.tracks[person]
    first = min(max(round((start - track.start) * RATE), 0), track.frames - 1)
    stop = min(max(round((end - track.start) * RATE), first + 1), track.frames)
    first_row = recording.first_rows[person] + first * track.people
    return _Place(first_row, stop - first, track.people, before=first, after=track.frames - stop)


def _gaps(store: Store, recording: StoredRecording) -> list[tuple[int, _Place]]:
    """The background of everybody who has a row, each piece with its owner. Bystanders may be doing anything."""
    found = []
    for person, rows in recording.rows_by_person().items():
        for gap in gaps_between(rows, recording.duration):
            place = _place_in(recording, person, gap.start, gap.end)
            if gap.clip != NO_CLIP and place.frames >= _BRIEFEST_GAP and _shows_somebody(store, place):
                found.append((gap.clip, place))
    return found


def _shows_somebody(store: Store, place: _Place) -> bool:
    own_rows = slice(place.start, place.start + place.frames * place.people, place.people)
    return bool(store.rows[own_rows, :, -1].any())
