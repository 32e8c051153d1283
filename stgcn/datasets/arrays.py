"""Plain arrays: one `.npy` file for each clip, in class folders."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np

from stgcn.datasets import conventions, npy
from stgcn.datasets.clips import Clip, Dataset, Notes, parsing
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.folders import Place, places_of
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.people import main_people_of
from stgcn.datasets.table_search import refuse_tables
from stgcn.datasets.workers import read_each
from stgcn.errors import InputError
from stgcn.limits import check_limit
from stgcn.samples import sample_of
from stgcn.tracks.arrays import to_skeletons
from stgcn.tracks.axes import in_our_order, possible_orders
from stgcn.tracks.options import KeypointOptions

_EXPECTED = "an array of joint positions"
_AXES = {"T": "frames", "M": "people", "V": "joints", "C": "channels"}


def recognise(listing: Listing, options: ReadOptions) -> Dataset | None:
    files = listing.matching(r".*\.npy")
    if not files:
        return None
    refuse_tables(listing, files, options)
    notes = Notes()
    places = places_of((entry.path.parent for entry in files), listing.source, notes)
    reader = _reader(files, options.keypoints, places, notes)
    clips = read_each(reader.clip, files, _EXPECTED)
    return Dataset("arrays", clips, len(files), files=files, keywords=conventions.KEYWORDS | {"order"}, notes=notes)


@dataclass(frozen=True)
class _Reader:
    options: KeypointOptions
    """With the layout and the channels filled in."""
    usual_orders: dict[int, str]
    """By the number of axes."""
    places: dict[PurePosixPath, Place]

    def clip(self, entry: Entry) -> Clip:
        skeletons = to_skeletons(self._array(entry), self.options, entry)
        skeletons, left_out = main_people_of(skeletons)
        place = self.places[entry.path.parent]
        return Clip(entry.name, place.label, skeletons, place.split, file=str(entry), left_out=left_out)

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


def _reader(files: list[Entry], options: KeypointOptions, places: dict[PurePosixPath, Place], notes: Notes) -> _Reader:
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
    return _Reader(completed, usual_orders, places)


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
