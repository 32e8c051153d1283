"""A store's untrimmed recordings: everybody's whole track, and where each clip lies in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from stgcn.datasets.clips import NO_ID, Recording, Stretch
from stgcn.datasets.rows import RowFile
from stgcn.skeleton.conversion import conversion
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import RATE
from stgcn.tracks.pairs import each_with_company, with_neighbours

NO_CLIP = -1
"""In place of a clip's index, for a row that was skipped."""
_LEAST_GAP = 0.1  # seconds; less between two rows is only their rounding


class StoredTrack(NamedTuple):
    """One person at `RATE`, with empty frames where they are not seen. A second person is their nearest neighbour."""

    id: int
    start: float
    frames: int
    people: int

    @property
    def end(self) -> float:
        return self.start + self.frames / RATE


class Row(NamedTuple):
    """A `Stretch`, with the index of its clip in the store."""

    start: float
    end: float
    person: int
    is_named: bool
    clip: int


class Gap(NamedTuple):
    """Time that no row covers. It is in the split of `clip`, that of the row before it, or else of the first."""

    start: float
    end: float
    clip: int


@dataclass(frozen=True)
class StoredRecording:
    name: str
    duration: float
    tracks: dict[int, StoredTrack]
    first_rows: dict[int, int]
    """For each id, where its track begins in the store's rows."""
    rows: list[Row]
    """The earliest first."""

    @property
    def names_people(self) -> bool:
        return any(row.is_named for row in self.rows)

    def background(self) -> Iterator[tuple[int, Gap]]:
        """Each gap of everybody who has a row, within their track. Bystanders may be doing anything."""
        for person, rows in self.rows_by_person().items():
            track = self.tracks[person]
            for gap in gaps_between(rows, self.duration):
                within = gap._replace(start=max(gap.start, track.start), end=min(gap.end, track.end))
                if within.end - within.start >= _LEAST_GAP:
                    yield person, within

    def rows_by_person(self) -> dict[int, list[Row]]:
        """For everybody who has rows. A row about nobody in particular may be about any of them."""
        ids = sorted({row.person for row in self.rows} - {NO_ID})
        by_person: dict[int, list[Row]] = {id: [] for id in ids}
        starts = np.array([self.tracks[id].start for id in ids])
        ends = np.array([self.tracks[id].end for id in ids])
        for row in self.rows:
            if row.is_named and row.person != NO_ID:
                by_person[row.person].append(row)
                continue
            for place in np.flatnonzero((starts < row.end) & (ends > row.start)):
                by_person[ids[place]].append(row)
        return by_person


def gaps_between(rows: list[Row], duration: float) -> Iterator[Gap]:
    """`rows` are in order of their start, and may overlap."""
    covered_until = 0.0
    clip = rows[0].clip
    for row in rows:
        if row.start - covered_until >= _LEAST_GAP:
            yield Gap(covered_until, row.start, clip)
        if row.end > covered_until:
            covered_until = row.end
            clip = row.clip
    if duration - covered_until >= _LEAST_GAP:
        yield Gap(covered_until, duration, clip)


def read_recordings(index: list[dict[str, Any]], clips: int, first_row: int) -> tuple[list[StoredRecording], int]:
    """From a store's index; and the row at which they end. A ValueError says that the index is damaged."""
    recordings = []
    for entry in index:
        tracks = {}
        first_rows = {}
        for id, start, frames, people in entry["tracks"]:
            track = StoredTrack(int(id), float(start), int(frames), int(people))
            tracks[track.id] = track
            first_rows[track.id] = first_row
            first_row += track.frames * track.people
        rows = sorted(map(_row, entry["rows"]))
        has_tracks = all(track.frames > 0 and track.people > 0 for track in tracks.values())
        ids = {NO_ID, *tracks}
        has_rows = rows and all(NO_CLIP <= row.clip < clips and row.person in ids for row in rows)
        if not (has_tracks and has_rows):
            raise ValueError("its recordings are inconsistent")
        recordings.append(StoredRecording(str(entry["name"]), float(entry["duration"]), tracks, first_rows, rows))
    return recordings, first_row


def _row(values: list[Any]) -> Row:
    start, end, person, is_named, clip = values
    return Row(float(start), float(end), int(person), bool(is_named), int(clip))


class RecordingPacker:
    """Keeps tracks in `scratch` while the clips are written. A recording's stretches must come one after another."""

    def __init__(self, scratch: RowFile) -> None:
        self._scratch = scratch
        self._layouts: list[Layout] = []
        self._last: Recording | None = None
        self.index: list[dict[str, Any]] = []

    def add(self, stretch: Stretch, clip: int) -> None:
        if stretch.recording is not self._last:
            self._begin(stretch.recording)
        self.index[-1]["rows"].append(Row(stretch.start, stretch.end, stretch.person, stretch.is_named, clip))

    def move_to(self, rows: RowFile, layout: Layout) -> None:
        """Append the tracks, on `layout`, of the recordings that a clip was kept from; and forget the others."""
        kept = []
        first = 0
        for entry, own_layout in zip(self.index, self._layouts):
            numbers = range(first, first + len(entry["tracks"]))
            first = numbers.stop
            if any(row.clip != NO_CLIP for row in entry["rows"]):
                kept.append(entry)
                for keypoints in map(self._scratch.read, numbers):
                    is_as_wanted = own_layout.joints == layout.joints
                    rows.append(keypoints if is_as_wanted else conversion(own_layout, layout)(keypoints))
        self.index = kept

    def _begin(self, recording: Recording) -> None:
        self._last = recording
        tracks = []
        for id, track, others in each_with_company(recording.tracks.people):
            stored = with_neighbours(track, others).regular()
            self._scratch.append(stored.keypoints)
            tracks.append(StoredTrack(id, float(stored.times[0]), len(stored), stored.people))
        self._layouts.append(recording.tracks.layout)
        self.index.append({"name": recording.name, "duration": recording.tracks.duration, "tracks": tracks, "rows": []})
