"""Recognising a dataset's format from its files, and naming what its reader has no use for."""

from dataclasses import replace
from importlib import import_module

from stgcn.datasets.clips import Dataset
from stgcn.datasets.entries import Listing
from stgcn.datasets.options import ReadOptions, flag
from stgcn.datasets.store import INDEX
from stgcn.errors import InputError, UsageError
from stgcn.text import some
from stgcn.tracks.options import KeypointKeywords

# Modules with a `recognise`. Each is imported only when its turn comes, since the last needs the video libraries.
_READERS = ("ntu", "benchmarks", "st_gcn", "pyskl", "ctr_gcn", "arrays", "openpose", "kinetics", "videos")
_COMMON_VIDEOS = r".*\.(mp4|mov|mkv|webm|avi|m4v)"
_ALWAYS_APPLY = {"layout", "protocol", "exclude", "splits", "device", "usual_protocol"}


def recognise(listing: Listing, options: ReadOptions) -> Dataset:
    """The dataset in `listing`. Its clips are read only as they are asked for."""
    stores = tuple(f"{entry.path.parent}/" for entry in listing.entries if entry.name.endswith(f"/{INDEX}"))
    candidates = replace(listing, entries=[entry for entry in listing.entries if not entry.name.startswith(stores)])
    # So that a stray pickle or array among the class folders is not taken for the dataset.
    is_mostly_videos = 2 * len(candidates.matching(_COMMON_VIDEOS)) > len(candidates.entries)
    for reader in ("videos",) if is_mostly_videos else _READERS:
        dataset: Dataset | None = import_module(f"stgcn.datasets.{reader}").recognise(candidates, options)
        if dataset is not None:
            _check_options(dataset, options, listing.source)
            _note_other_files(dataset, listing)
            return dataset
    raise InputError(listing.source, "no videos or skeletons in a format that stgcn reads")


def _check_options(dataset: Dataset, options: ReadOptions, source: object) -> None:
    """One that would have changed the data is refused. One that is only not needed is named."""
    if options.protocol and not dataset.protocol:
        raise UsageError(f"{source}: this dataset ({dataset.format}) has no protocols")
    unused = options.given - _ALWAYS_APPLY - dataset.keywords
    if options.exclude or options.splits:
        unused -= {"encoding"}
    if refused := sorted(unused & KeypointKeywords.__annotations__.keys()):
        raise UsageError(f"{source}: {flag(refused[0])} does not apply to this dataset ({dataset.format})")
    if unused:
        dataset.notes.left_out.append(f"options that do not apply: {', '.join(map(flag, sorted(unused)))}")


def _note_other_files(dataset: Dataset, listing: Listing) -> None:
    read = set(dataset.files)
    if others := [entry.name for entry in listing.entries if entry not in read]:
        dataset.notes.left_out.append(f"files that are no part of this dataset ({dataset.format}): {some(others)}")
