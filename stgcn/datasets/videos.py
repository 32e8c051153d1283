"""Video datasets: class folders, or a table of labels."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import takewhile
from pathlib import Path, PurePosixPath

import numpy as np

from stgcn import cluster
from stgcn.datasets.clips import Clip, Dataset, Notes, Skipped
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.folders import Place, check_unknown_splits, note_split_folders, places_of, splits_of
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.people import OTHER_PEOPLE, person_at
from stgcn.datasets.table import Excerpt
from stgcn.datasets.table_search import check_against_folders, find_tables, read_tables
from stgcn.errors import InputError, UsageError
from stgcn.files import is_hidden
from stgcn.parallel import ordered_map, progress
from stgcn.pose.options import PoseKeywords
from stgcn.skeleton.sequence import RATE, Skeletons
from stgcn.text import some
from stgcn.tracks.cache import cached_tracks
from stgcn.tracks.extraction import Extractor
from stgcn.tracks.main_people import by_prominence
from stgcn.tracks.recording import Tracks
from stgcn.video.finding import SUFFIXES
from stgcn.video.reader import Video

# A stretch may end a little after its video, since people round. Later than both of these, its end is no time.
_ROUNDING_SECONDS = 1.5
_ROUNDING_SHARE = 0.25  # of the video
_FAR_BEYOND = 5  # lengths of the video. A stretch that lies wholly after it, but nearer, is only a wrong row.


def recognise(listing: Listing, options: ReadOptions) -> Dataset | None:
    """Under `torchrun`, every rank calls this, and first puts its share of the poses in the cache."""
    found = [entry for entry in listing.entries if entry.path.suffix.lower() in SUFFIXES]
    videos = [entry for entry in found if not entry.zipped]
    if found and not videos:
        raise InputError(found[0].file, "holds videos; unzip it first")
    tables = [table for table in find_tables(listing, videos, options) if not table.zipped]
    if tables:
        return _from_tables(tables, videos, options)
    if videos:
        return _from_folders(listing, videos, options)
    return None


def _from_tables(tables: list[Entry], videos: list[Entry], options: ReadOptions) -> Dataset:
    notes = Notes()
    keywords = {"encoding"}

    @cache
    def frame_rate(video: Path) -> float:
        keywords.add("fps")
        return options.keypoints.fps if "fps" in options.given else _own_frame_rate(video)

    excerpts = read_tables(tables, options, frame_rate, notes)
    check_against_folders(tables[0], excerpts, videos, options)
    if "fps" in keywords:
        rate = f"{options.keypoints.fps:g} a second" if "fps" in options.given else "each video's own rate"
        notes.used.append(f"Frame numbers are counted at {rate}")
    elif "fps" in options.given:
        advice = "frame numbers belong in columns named start_frame and end_frame"
        raise UsageError(f"{tables[0]}: no row needs --fps; {advice}")

    excerpts = _with_their_folders_splits(excerpts, notes)
    excerpts = [replace(excerpt, subject=excerpt.subject or excerpt.video) for excerpt in excerpts]

    listed = {excerpt.file.resolve() for excerpt in excerpts}
    if unlisted := [entry.name for entry in videos if entry.file.resolve() not in listed]:
        notes.left_out.append(f"videos that no row names: {some(unlisted)}")
    return _dataset(excerpts, [], [*tables, *videos], keywords, notes, options)


def _own_frame_rate(video: Path) -> float:
    try:
        with Video.file(video) as opened:
            return opened.fps
    except InputError:
        return RATE  # it is reported, and skipped, when its poses are wanted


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


def _from_folders(listing: Listing, videos: list[Entry], options: ReadOptions) -> Dataset:
    notes = Notes()
    places = places_of((entry.path.parent for entry in videos), listing.source, notes)
    excerpts = []
    for entry in videos:
        place = places[entry.path.parent]
        excerpts.append(Excerpt(entry.name, entry.file, place.label, place.split))

    in_folders = [entry for entry in listing.entries if len(entry.path.parts) > 1 and not entry.zipped]
    strays = [entry for entry in in_folders if entry.path.suffix.lower() not in SUFFIXES]
    skipped = [Skipped(entry.name, "not a video") for entry in strays]
    root = videos[0].file.parents[len(videos[0].path.parts) - 1]
    skipped += [Skipped(folder, "a class with no videos") for folder in _empty_classes(root, places)]
    return _dataset(excerpts, skipped, [*videos, *strays], set(), notes, options)


def _empty_classes(root: Path, places: dict[PurePosixPath, Place]) -> list[str]:
    """The folders that lie beside class folders, and have no video below them."""
    filled = {above for folder in places for above in (folder, *folder.parents)}
    parents = {place.class_folder.parent for place in places.values() if place.class_folder}
    beside = [parent / child.name for parent in parents for child in (root / parent).iterdir() if child.is_dir()]
    return sorted(str(folder) for folder in beside if folder not in filled and not is_hidden(folder))


def _dataset(
    excerpts: list[Excerpt],
    skipped: list[Skipped],
    files: list[Entry],
    keywords: set[str],
    notes: Notes,
    options: ReadOptions,
) -> Dataset:
    by_video = defaultdict(list)
    for excerpt in excerpts:
        by_video[excerpt.file].append(excerpt)
    videos = list(by_video.values())
    if cluster.size() > 1:
        _fill_the_cache([rows[0].file for rows in videos[cluster.rank() :: cluster.size()]], options)
    if all(excerpt.person is None for excerpt in excerpts):
        notes.used.append("The main person of each clip")

    def clips() -> Iterator[Clip | Skipped]:
        yield from skipped
        for rows, tracks in zip(videos, _tracks_of([rows[0].file for rows in videos], options)):
            yield from (_clip(excerpt, tracks) for excerpt in rows)

    return Dataset(
        "videos",
        clips(),
        len(excerpts) + len(skipped),
        timed=True,
        keeps_empty_clips=True,
        files=files,
        keywords=frozenset(keywords | PoseKeywords.__annotations__.keys()),
        notes=notes,
    )


def _fill_the_cache(videos: Sequence[Path], options: ReadOptions) -> None:
    for _ in progress(_tracks_of(videos, options), total=len(videos), show=cluster.rank() == 0):
        pass
    cluster.gather(None)  # waits for the other ranks


def _tracks_of(videos: Sequence[Path], options: ReadOptions) -> Iterator[Tracks | str]:
    """For each video its tracks, or what is wrong with it."""
    extractor = Extractor(options.pose, many=True).ready()
    return ordered_map(partial(_tracks_or_reason, extractor), videos, extractor.source.workers)


def _tracks_or_reason(extractor: Extractor, video: Path) -> Tracks | str:
    try:
        return cached_tracks(extractor, video)
    except InputError as error:
        return error.reason
    except PermissionError as error:
        return f"cannot be opened: {error.strerror}"


def _clip(excerpt: Excerpt, tracks: Tracks | str) -> Clip | Skipped:
    def failed(reason: str) -> Skipped:
        return Skipped(excerpt.name, reason, failed=True, file=str(excerpt.file))

    if isinstance(tracks, str):
        return failed(tracks)
    ends_late = math.inf > excerpt.end > tracks.duration + max(_ROUNDING_SECONDS, _ROUNDING_SHARE * tracks.duration)
    starts_late = excerpt.start >= tracks.duration
    is_only_a_wrong_row = starts_late and excerpt.end <= _FAR_BEYOND * tracks.duration
    runs_far_beyond = not starts_late and excerpt.end > _FAR_BEYOND * tracks.duration
    if ends_late and (excerpt.may_be_frames or runs_far_beyond) and not is_only_a_wrong_row:
        raise _not_seconds(excerpt, tracks.duration)
    if starts_late:
        return failed(f"starts after the video ends, at {tracks.duration:.1f} s")

    stretches = {id: track.between(excerpt.start, excerpt.end) for id, track in tracks.people.items()}
    people = {id: stretch for id, stretch in stretches.items() if len(stretch)}
    left_out = ["the time after the video's end"] if ends_late else []
    if excerpt.place is not None:
        skeletons = person_at(excerpt.place, people.values())
        if skeletons is None:
            return failed("nobody is seen at its x and y then; pass the --people and --pose that classify had")
    elif excerpt.person is not None:
        if excerpt.person not in people:
            return failed("that person is not seen then; if the column names performers, call it subject")
        skeletons = people[excerpt.person]
    elif people:
        candidates = list(people.values())
        skeletons = candidates[by_prominence(candidates)[0]]
        if len(people) > 1:
            left_out.append(OTHER_PEOPLE)
    else:
        skeletons = Skeletons.of(np.zeros((0, 1, len(tracks.layout), 2)), tracks.layout)
    clip = Clip(excerpt.name, excerpt.label, skeletons, excerpt.split, excerpt.subject)
    return replace(clip, file=str(excerpt.file), left_out=tuple(left_out))


def _not_seconds(excerpt: Excerpt, duration: float) -> InputError:
    """It stops the whole table, whose other rows may look like seconds too."""
    return InputError(
        excerpt.line,
        f"it ends at {excerpt.end:g} s, but {excerpt.video} lasts {duration:.1f} s. For frame numbers or "
        "milliseconds, name the columns start_frame and end_frame, or start_ms and end_ms. "
        "For the rest of the video, leave the end empty",
    )
