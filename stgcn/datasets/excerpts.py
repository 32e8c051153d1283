"""From the rows of a dataset's tables, and each file's tracks, to clips."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePosixPath

import numpy as np

from stgcn.datasets.clips import NO_ID, Clip, Notes, Recording, Skipped, Stretch
from stgcn.datasets.entries import Entry
from stgcn.datasets.folders import check_unknown_splits, note_split_folders, splits_of
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.people import OTHER_PEOPLE, person_at
from stgcn.datasets.table import Excerpt, FrameRate
from stgcn.datasets.table_search import check_against_folders, read_tables
from stgcn.errors import InputError
from stgcn.skeleton.sequence import Skeletons
from stgcn.text import some
from stgcn.tracks.main_people import by_prominence
from stgcn.tracks.pairs import with_usual_neighbour
from stgcn.tracks.recording import Tracks

TABLE_KEYWORDS = frozenset({"encoding", "partly_labelled"})
"""The options that apply to any dataset with a table."""

# A stretch may end a little after its video, since people round. Later than both of these, its end is no time.
_ROUNDING_SECONDS = 1.5
_ROUNDING_SHARE = 0.25  # of the video
_FAR_BEYOND = 5  # lengths of the video. A stretch that lies wholly after it, but nearer, is only a wrong row.


def labelled_by(
    tables: list[Entry], files: list[Entry], options: ReadOptions, frame_rate: FrameRate, notes: Notes
) -> list[Excerpt]:
    """The tables' rows, each with its split and its subject. `files` are those of the dataset that they could name."""
    excerpts = read_tables(tables, options, frame_rate, notes)
    check_against_folders(tables[0], excerpts, files, options)
    if len({excerpt.is_of_keypoints for excerpt in excerpts}) > 1:
        raise InputError(tables[0], "names both videos and files of keypoints; one dataset can have only one kind")
    listed = {file.resolve() for file in {excerpt.file for excerpt in excerpts}}
    if unlisted := [entry.name for entry in files if entry.file.resolve() not in listed]:
        notes.left_out.append(f"files that no row names: {some(unlisted)}")
    excerpts = _with_their_folders_splits(excerpts, notes)
    return [replace(excerpt, subject=excerpt.subject or excerpt.video) for excerpt in excerpts]


def by_file(excerpts: Iterable[Excerpt]) -> list[list[Excerpt]]:
    rows = defaultdict(list)
    for excerpt in excerpts:
        rows[excerpt.file].append(excerpt)
    return list(rows.values())


def is_untrimmed(rows: list[Excerpt]) -> bool:
    return not all(row.is_whole for row in rows)


def _with_their_folders_splits(excerpts: list[Excerpt], notes: Notes) -> list[Excerpt]:
    """A row that gives no split has that of its video's folder. Folders that all rows share say nothing."""
    paths = [PurePosixPath(excerpt.video).parent.parts for excerpt in excerpts]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*paths))))
    folders = {}
    for excerpt, path in zip(excerpts, paths):
        if not excerpt.split:
            names = [name for name in path[shared:] if name != excerpt.label]  # a class may be called `train`
            folders[excerpt] = PurePosixPath(*names)
    for excerpt, folder in folders.items():
        check_unknown_splits(folder, excerpt.line)
    splits = splits_of(folders.values())
    note_split_folders(folders.values(), notes)
    return [excerpt if excerpt.split else replace(excerpt, split=splits[folders[excerpt]]) for excerpt in excerpts]


def clips_of(rows: list[Excerpt], tracks: Tracks | str) -> Iterator[Clip | Skipped]:
    """One for each of a file's rows. `tracks` may instead be what is wrong with the file."""
    if isinstance(tracks, str):
        yield from (_failed(row, tracks) for row in rows)
        return
    recording = Recording(rows[0].video, tracks) if is_untrimmed(rows) else None
    for row, (person, people) in zip(rows, people_meant(rows, tracks)):
        clip = _clip(row, person, people, tracks)
        if recording and row.start < tracks.duration:
            is_named = row.person is not None or row.place is not None
            clip = replace(clip, stretch=Stretch(recording, row.start, min(row.end, tracks.duration), person, is_named))
        yield clip


def people_meant(rows: Sequence[Excerpt], tracks: Tracks) -> Iterator[tuple[int, dict[int, Skeletons]]]:
    """For each row the id that it is about, or `NO_ID`; and everybody's part of its time."""
    ids = np.array(list(tracks.people), int)
    arrivals, departures = np.array([track.times[[0, -1]] for track in tracks.people.values()]).reshape(-1, 2).T
    for row in rows:
        around = ids[(arrivals < row.end) & (departures >= row.start)].tolist()
        parts = {id: tracks.people[id].between(row.start, row.end) for id in around}
        people = {id: part for id, part in parts.items() if len(part)}
        yield _person_meant(row, people), people


def _person_meant(excerpt: Excerpt, people: dict[int, Skeletons]) -> int:
    if excerpt.place is not None:
        found = person_at(excerpt.place, people.values())
        return next((id for id, person in people.items() if person is found), NO_ID)
    if excerpt.person is not None:
        return excerpt.person if excerpt.person in people else NO_ID
    if not people:
        return NO_ID
    return list(people)[by_prominence(list(people.values()))[0]]


def _clip(excerpt: Excerpt, person: int, people: dict[int, Skeletons], tracks: Tracks) -> Clip | Skipped:
    ends_late = math.inf > excerpt.end > tracks.duration + max(_ROUNDING_SECONDS, _ROUNDING_SHARE * tracks.duration)
    starts_late = excerpt.start >= tracks.duration
    is_only_a_wrong_row = starts_late and excerpt.end <= _FAR_BEYOND * tracks.duration
    runs_far_beyond = not starts_late and excerpt.end > _FAR_BEYOND * tracks.duration
    if ends_late and (excerpt.may_be_frames or runs_far_beyond) and not is_only_a_wrong_row:
        raise _not_seconds(excerpt, tracks.duration)
    if starts_late:
        return _failed(excerpt, f"starts after the video ends, at {tracks.duration:.1f} s")
    if people and person == NO_ID and excerpt.place is not None:
        return _failed(excerpt, "nobody is seen at its x and y then; pass the --people and --pose that classify had")
    if people and person == NO_ID and excerpt.person is not None:
        return _failed(excerpt, "that person is not seen then; if the column names performers, call it subject")

    if person == NO_ID:
        skeletons = Skeletons.of(np.zeros((0, 1, len(tracks.layout), 2)), tracks.layout)
    else:
        skeletons = with_usual_neighbour(people[person], [other for id, other in people.items() if id != person])
    left_out = ["the time after the video's end"] if ends_late else []
    if excerpt.person is None and len(people) > skeletons.people:
        left_out.append(OTHER_PEOPLE)
    clip = Clip(excerpt.name, excerpt.label, skeletons, excerpt.split, excerpt.subject)
    return replace(clip, file=str(excerpt.file), left_out=tuple(left_out))


def _failed(excerpt: Excerpt, reason: str) -> Skipped:
    return Skipped(excerpt.name, reason, failed=True, file=str(excerpt.file))


def _not_seconds(excerpt: Excerpt, duration: float) -> InputError:
    """It stops the whole table, whose other rows may look like seconds too."""
    return InputError(
        excerpt.line,
        f"it ends at {excerpt.end:g} s, but {excerpt.video} lasts {duration:.1f} s. For frame numbers or "
        "milliseconds, name the columns start_frame and end_frame, or start_ms and end_ms. "
        "For the rest of the video, leave the end empty",
    )
