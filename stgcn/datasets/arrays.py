"""Plain arrays: `.npy` files in class folders, or named by a table of labels."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

import numpy as np

from stgcn.datasets import conventions, npy
from stgcn.datasets.clips import Clip, Dataset, Notes, Skipped, parsing
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.excerpts import TABLE_KEYWORDS, by_file, clips_of, is_untrimmed, labelled_by
from stgcn.datasets.folders import Place, places_of
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.people import main_people_of
from stgcn.datasets.table import Excerpt
from stgcn.datasets.table_search import find_tables, read_tables, refuse_tables
from stgcn.datasets.workers import read_each, reason_of
from stgcn.errors import InputError
from stgcn.limits import check_limit
from stgcn.samples import sample_of
from stgcn.skeleton.sequence import Skeletons
from stgcn.tracks.arrays import to_skeletons
from stgcn.tracks.axes import in_our_order, possible_orders
from stgcn.tracks.linking import link
from stgcn.tracks.options import KeypointOptions
from stgcn.tracks.recording import Tracks

_EXPECTED = "an array of joint positions"
_KEYWORDS = conventions.KEYWORDS | {"order"}
_AXES = {"T": "frames", "M": "people", "V": "joints", "C": "channels"}


def recognise(listing: Listing, options: ReadOptions) -> Dataset | None:
    files = listing.matching(r".*\.npy")
    tables = find_tables(listing, files, options) if files or len(listing.entries) == 1 else []
    if tables and not any(table.zipped for table in tables) and _name_keypoints(tables, options):
        return _from_tables(tables, files, options)
    if not files:
        return None
    refuse_tables(listing, files, options)
    notes = Notes()
    places = places_of((entry.path.parent for entry in files), listing.source, notes)
    reader = _reader(files, options.keypoints, notes)
    clips = read_each(partial(_clip_in_folder, reader, places), files, _EXPECTED)
    return Dataset("arrays", clips, len(files), files=files, keywords=_KEYWORDS, notes=notes)


def _clip_in_folder(reader: "_Reader", places: dict[PurePosixPath, Place], entry: Entry) -> Clip:
    skeletons, left_out = main_people_of(reader.skeletons(entry))
    place = places[entry.path.parent]
    return Clip(entry.name, place.label, skeletons, place.split, file=str(entry), left_out=left_out)


def _name_keypoints(tables: list[Entry], options: ReadOptions) -> bool:
    """Whether the tables are about arrays, rather than about videos."""
    excerpts = read_tables(tables, options, lambda file: options.keypoints.fps, Notes())
    return any(excerpt.is_of_keypoints for excerpt in excerpts)


def _from_tables(tables: list[Entry], files: list[Entry], options: ReadOptions) -> Dataset:
    notes = Notes()
    excerpts = labelled_by(tables, files, options, lambda file: options.keypoints.fps, notes)
    rows_by_file = by_file(excerpts)
    named = [Entry(rows[0].video, rows[0].file) for rows in rows_by_file]
    rates = [_rate(rows, options) for rows in rows_by_file]
    if not (existing := [entry for entry in named if entry.file.is_file()]):
        raise InputError(tables[0], "none of the files that it names is there")
    reader = _reader(existing, replace(options.keypoints, fps=rates[0]), notes)

    def clips() -> Iterator[Clip | Skipped]:
        for entry, rows, rate in zip(named, rows_by_file, rates):
            yield from _clips_by_rows(replace(reader, options=replace(reader.options, fps=rate)), entry, rows)

    return Dataset(
        "arrays",
        clips(),
        len(excerpts),
        keeps_empty_clips=any(map(is_untrimmed, rows_by_file)),
        has_neighbours=any(map(is_untrimmed, rows_by_file)),
        files=[*tables, *files],
        keywords=_KEYWORDS | TABLE_KEYWORDS,
        notes=notes,
    )


def _rate(rows: list[Excerpt], options: ReadOptions) -> float:
    """The frames a second of one file: as its rows state, or else as `--fps` does."""
    stated = [row for row in rows if row.fps is not None]
    for row in stated:
        if row.fps != stated[0].fps:
            raise InputError(row.line, f"gives {row.video} another fps than an earlier row does")
        if not 1 <= (row.fps or 0) <= 10_000:
            raise InputError(row.line, "the fps of keypoints must be from 1 to 10,000")
    return stated[0].fps if stated and stated[0].fps else options.keypoints.fps


def _clips_by_rows(reader: "_Reader", entry: Entry, rows: list[Excerpt]) -> Iterator[Clip | Skipped]:
    if not entry.file.is_file():
        return clips_of(rows, "no such file")
    try:
        with parsing(entry, _EXPECTED):
            whole = reader.skeletons(entry)
    except (InputError, PermissionError) as error:
        return clips_of(rows, reason_of(error, entry))
    if is_untrimmed(rows) or any(row.person is not None for row in rows):
        return clips_of(rows, Tracks.numbered(link(whole), len(whole) / reader.options.fps, whole.layout))
    skeletons, left_out = main_people_of(whole)
    return (
        Clip(row.name, row.label, skeletons, row.split, row.subject, file=str(entry), left_out=left_out) for row in rows
    )


@dataclass(frozen=True)
class _Reader:
    options: KeypointOptions
    """With the layout and the channels filled in."""
    usual_orders: dict[int, str]
    """By the number of axes."""

    def skeletons(self, entry: Entry) -> Skeletons:
        return to_skeletons(self._array(entry), self.options, entry)

    def _array(self, entry: Entry) -> np.ndarray:
        """(frames, people, joints, channels). A file that the dataset's usual order does not suit is judged alone."""
        array = _load(entry, self.options)
        usual = self.usual_orders.get(array.ndim)
        if usual in possible_orders(array.shape, self.options, entry):
            ordered = in_our_order(array, replace(self.options, order=usual), entry)
            frames, people = ordered.shape[:2]
            if frames >= people:
                return ordered
        return in_our_order(array, self.options, entry)


def _reader(files: list[Entry], options: KeypointOptions, notes: Notes) -> _Reader:
    """Settles the axes, joints and channels on a sample of the files. The bad ones in it are reported later."""
    orders: Counter[str] = Counter()
    samples = {}
    failures = []
    for entry in sample_of(files, conventions.SAMPLE_CLIPS):
        try:
            with parsing(entry, _EXPECTED):
                order, samples[entry] = _order_and_poses(entry, options)
            orders[order] += 1
        except (InputError, PermissionError) as error:
            failures.append(error)
    if not samples:
        raise failures[0]

    usual_orders = {len(order): order for order, _ in reversed(orders.most_common())}
    for order in orders:
        is_inferred = options.order is None and order not in ("TVC", "TMVC")
        notes.add(f"Axes: {order} ({', '.join(_AXES[axis] for axis in order)})", is_inferred)
    completed = conventions.agreed(samples.values(), options, next(iter(samples)), notes)
    return _Reader(completed, usual_orders)


def _load(entry: Entry, options: KeypointOptions) -> np.ndarray:
    shape = npy.shape_of(entry)
    possible_orders(shape, options, entry)  # refuses a shape that has none
    check_limit("frames", max(shape), entry)
    return npy.whole(entry)


def _order_and_poses(entry: Entry, options: KeypointOptions) -> tuple[str, np.ndarray]:
    array = _load(entry, options)
    ours = in_our_order(array, options, entry)

    def gives_ours(order: str) -> bool:
        view = in_our_order(array, replace(options, order=order), entry)
        return view.shape == ours.shape and view.strides == ours.strides

    return next(filter(gives_ours, possible_orders(array.shape, options, entry))), conventions.some_poses(ours)
