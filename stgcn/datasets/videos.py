"""Video datasets: class folders, or a table of labels."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path, PurePosixPath

from stgcn import cluster
from stgcn.datasets.clips import Clip, Dataset, Notes, Skipped
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.excerpts import TABLE_KEYWORDS, by_file, clips_of, labelled_by
from stgcn.datasets.folders import Place, places_of
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.table import Excerpt
from stgcn.datasets.table_search import find_tables
from stgcn.errors import InputError, UsageError
from stgcn.files import is_hidden
from stgcn.parallel import ordered_map, progress
from stgcn.pose.options import PoseKeywords
from stgcn.skeleton.sequence import RATE
from stgcn.tracks.cache import cached_tracks
from stgcn.tracks.extraction import Extractor
from stgcn.tracks.recording import Tracks
from stgcn.video.finding import SUFFIXES
from stgcn.video.reader import Video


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
    keywords = set(TABLE_KEYWORDS)

    @cache
    def frame_rate(video: Path) -> float:
        keywords.add("fps")
        return options.keypoints.fps if "fps" in options.given else own_frame_rate(video)

    excerpts = labelled_by(tables, videos, options, frame_rate, notes)
    if "fps" in keywords:
        rate = f"{options.keypoints.fps:g} a second" if "fps" in options.given else "each video's own rate"
        notes.used.append(f"Frame numbers are counted at {rate}")
    elif "fps" in options.given:
        advice = "frame numbers belong in columns named start_frame and end_frame"
        raise UsageError(f"{tables[0]}: no row needs --fps; {advice}")

    return _dataset(excerpts, [], [*tables, *videos], keywords, notes, options)


def own_frame_rate(video: Path) -> float:
    try:
        with Video.file(video) as opened:
            return opened.fps
    except InputError:
        return RATE  # it is reported, and skipped, when its poses are wanted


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
    videos = by_file(excerpts)
    if cluster.size() > 1:
        _fill_the_cache([rows[0].file for rows in videos[cluster.rank() :: cluster.size()]], options)
    if all(excerpt.person is None for excerpt in excerpts):
        notes.used.append("The main person of each clip, and anybody who is beside them")

    def clips() -> Iterator[Clip | Skipped]:
        yield from skipped
        for rows, tracks in zip(videos, _tracks_of([rows[0].file for rows in videos], options)):
            yield from clips_of(rows, tracks)

    return Dataset(
        "videos",
        clips(),
        len(excerpts) + len(skipped),
        timed=True,
        keeps_empty_clips=True,
        has_neighbours=True,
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
    return ordered_map(partial(tracks_or_reason, extractor), videos, extractor.source.workers)


def tracks_or_reason(extractor: Extractor, video: Path) -> Tracks | str:
    """Through the pose cache."""
    try:
        return cached_tracks(extractor, video)
    except InputError as error:
        return error.reason
    except PermissionError as error:
        return f"cannot be opened: {error.strerror}"
