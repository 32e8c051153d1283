"""Video datasets: class folders or a CSV. Each video's poses are estimated once, and cached by its content."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from stgcn import cluster
from stgcn.datasets.clips import Clip, Dataset, Skipped, label_and_split
from stgcn.datasets.entries import Entry, matching
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.table import Excerpt, read_table
from stgcn.errors import StgcnError
from stgcn.parallel import ordered_map, progress
from stgcn.skeleton.sequence import Skeletons
from stgcn.tracks.cache import cached_tracks
from stgcn.tracks.extraction import Extractor
from stgcn.tracks.main_people import prominence
from stgcn.tracks.recording import Tracks
from stgcn.video.reader import SUFFIXES


def _clips_of(estimator: Extractor, excerpts: list[Excerpt]) -> list[Clip | Skipped]:
    file = excerpts[0].file
    try:
        tracks = cached_tracks(estimator, file)
    except (StgcnError, PermissionError) as error:
        if isinstance(error, StgcnError) and not str(error).startswith(str(file)):
            raise  # the machine's fault, such as a full disk, and not this video's
        return [Skipped(excerpt.name, str(error).removeprefix(f"{file}: "), True) for excerpt in excerpts]
    return [_clip(excerpt, tracks) for excerpt in excerpts]


def _clip(excerpt: Excerpt, tracks: Tracks) -> Clip | Skipped:
    if excerpt.start >= tracks.duration:
        return Skipped(excerpt.name, f"starts after the video ends, at {tracks.duration:.1f} s", True)
    people = [track.between(excerpt.start, excerpt.end) for track in tracks.people.values()]
    nobody = Skeletons.of(np.zeros((0, 1, len(tracks.layout), 2)), tracks.layout)
    main = max(filter(len, people), key=prominence, default=nobody)
    return Clip(excerpt.name, excerpt.label, main, excerpt.split, excerpt.group)


def _estimator(options: ReadOptions) -> Extractor:
    return Extractor(options.pose, many=True).ready()


def _extract(videos: Sequence[list[Excerpt]], options: ReadOptions) -> Iterator[Clip | Skipped]:
    estimator = _estimator(options)
    for clips in ordered_map(partial(_clips_of, estimator), videos, estimator.source.workers):
        yield from clips


def recognise(entries: Sequence[Entry], options: ReadOptions) -> Dataset | None:
    """Under `torchrun`, every rank calls this, and first puts its share of the poses in the cache."""
    files = [entry for entry in entries if entry.path.suffix.lower() in SUFFIXES]
    if files and all(entry.zipped for entry in files):
        raise StgcnError(f"{files[0].file}: holds videos; unzip it first")
    files = [entry for entry in files if not entry.zipped]
    tables = matching(entries, r"[^/]*\.(csv|tsv)" if len(entries) > 1 else r".*\.(csv|tsv|txt)")
    tables = [entry for entry in tables if "/" not in entry.name and not entry.zipped]
    in_folders = len({entry.path.parent for entry in files}) > 1
    skipped, empty = [], []
    if len(tables) == 1 and not in_folders:
        excerpts = read_table(tables[0].file)
    elif files:
        excerpts = [Excerpt(entry.name, entry.file, *label_and_split(entry.path)) for entry in files]
        others = [entry for entry in entries if entry.path.suffix.lower() not in SUFFIXES and "/" in entry.name]
        skipped = [Skipped(entry.name, "not a video") for entry in others if not entry.zipped]
        root = files[0].file.parents[len(files[0].path.parts) - 1]
        used = {folder for entry in files for folder in entry.file.parents}
        classes = root.glob("*/[!.]*" if any(excerpt.split for excerpt in excerpts) else "[!.]*")
        empty = [
            folder for folder in sorted(classes) if folder.is_dir() and folder not in used and "/" in files[0].name
        ]
        skipped += [Skipped(folder.relative_to(root).as_posix(), "a class with no videos") for folder in empty]
    else:
        return None
    by_video = defaultdict(list)
    for excerpt in excerpts:
        by_video[excerpt.file].append(excerpt)
    videos = list(by_video.values())
    if cluster.size() > 1:
        for _ in progress(_extract(videos[cluster.rank() :: cluster.size()], options), show=cluster.rank() == 0):
            pass
        cluster.gather(None)

    def clips() -> Iterator[Clip | Skipped]:
        yield from skipped
        yield from _extract(videos, options)

    return Dataset("videos", clips(), len(excerpts) + len(skipped), timed=True)
