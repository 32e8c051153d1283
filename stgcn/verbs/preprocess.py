"""Recognising a dataset's format from its content, and writing it to a store."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from stgcn import cluster
from stgcn.datasets.clips import Clip, Dataset, ReadOptions, Skipped, split_named
from stgcn.datasets.entries import list_entries
from stgcn.datasets.store import Store, write_store
from stgcn.errors import StgcnError, UsageError
from stgcn.files import PathLike, cache_folder
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.layout import Layout
from stgcn.text_files import read_text

_READERS = ("ntu", "benchmarks", "toolkits", "openpose", "videos")  # each is imported only when its turn comes


def preprocess(
    input: PathLike,
    output: PathLike,
    *,
    layout: Layout | PathLike | None = None,
    protocol: str | None = None,
    exclude: PathLike | None = None,
    splits: PathLike | None = None,
    people: int = 4,
    pose: str = "auto",
    pose_model: PathLike | None = None,
    device: str | None = None,
    overwrite: bool = False,
    usual_protocol: str | None = None,
) -> Store:
    """Read any supported dataset into a store at `output`. docs/datasets.md describes the formats and options.

    `usual_protocol` is used where no `protocol` is given and the dataset has it.
    """
    source, target = Path(input), Path(output).absolute()
    cluster.on_first(lambda: _check_target(source, target, overwrite))
    excluded = _names(Path(exclude)) if exclude else set()
    lists = _split_lists(Path(splits)) if splits else None
    options = ReadOptions(layout, protocol, people, pose, pose_model, device, usual_protocol)
    with TemporaryDirectory() as scratch:
        dataset = _recognise(source, Path(scratch), options)
        if protocol and not dataset.protocol:
            raise UsageError(f"{source}: this dataset ({dataset.format}) has no protocols")
        wanted = None if layout in (None, "auto") else get_layout(layout or "")
        dataset.clips = _adjusted(dataset.clips, excluded, lists, wanted)
        infer = layout == "auto" or (wanted is not None and not wanted.bones)
        cluster.on_first(lambda: write_store(dataset, target, source, infer).path)
    return Store.open(output)


def _check_target(source: Path, target: Path, overwrite: bool) -> None:
    if Store.is_at(source):
        raise StgcnError(f"{source}: is already preprocessed")
    if Store.is_at(target) and not source.resolve().is_relative_to(target.resolve()):
        if not overwrite:
            raise StgcnError(f"{target}: already holds a dataset; choose another name, or pass --overwrite")
    elif target.exists() and (target.is_file() or any(target.iterdir())):
        raise StgcnError(f"{target}: already exists, and is not an empty folder; choose another name")


def _recognise(source: Path, scratch: Path, options: ReadOptions) -> Dataset:
    entries = list_entries(source, scratch)
    stores = tuple(f"{entry.path.parent}/" for entry in entries if entry.path.name == "stgcn-dataset.json")
    entries = [entry for entry in entries if not entry.name.startswith(stores)]
    readers = _READERS[-1:] if _mostly_videos(entry.name for entry in entries) else _READERS
    for reader in readers:
        if dataset := import_module(f"stgcn.datasets.{reader}").recognise(entries, options):
            return dataset
    raise StgcnError(f"{source}: no videos or skeletons in a format that stgcn reads")


def _mostly_videos(names: Iterable[str]) -> bool:
    """So that a stray pickle or array among the class folders is not taken for the dataset."""
    kinds = [bool(re.search(r"\.(mp4|mov|mkv|webm|avi|m4v)$", name, re.IGNORECASE)) for name in names]
    return 2 * sum(kinds) > len(kinds)


def _key(name: str) -> str:
    """A clip's name without letter case or file type."""
    return re.sub(r"\.[a-z]\w{1,7}$", "", name.strip().strip('",;').replace("\\", "/").casefold())


def _names(path: Path) -> set[str]:
    return {_key(line) for line in read_text(path).splitlines()} - {""}


def _split_lists(folder: Path) -> dict[str, set[str]]:
    lists: dict[str, set[str]] = defaultdict(set)
    for file in sorted(folder.iterdir()) if folder.is_dir() else ():
        if split := split_named(file.stem):
            lists[split] |= _names(file)
    if not lists:
        raise StgcnError(f"{folder}: expected a folder with train.txt, val.txt or test.txt")
    return lists


def _adjusted(
    clips: Iterable[Clip | Skipped], excluded: set[str], lists: dict[str, set[str]] | None, layout: Layout | None
) -> Iterator[Clip | Skipped]:
    for clip in clips:
        names = {_key(clip.name), PurePosixPath(_key(clip.name)).name}
        if names & excluded:
            yield Skipped(clip.name, "excluded")
        elif isinstance(clip, Skipped):
            yield clip
        else:
            if layout:
                clip.skeletons = clip.skeletons.converted(layout)
            splits = [clip.split] if lists is None else [split for split, listed in lists.items() if names & listed]
            yield from (replace(clip, split=split) for split in splits)
            if not splits:
                yield Skipped(clip.name, "in no split list")


@contextmanager
def opened(data: PathLike | Store, **options: Any) -> Iterator[Store]:
    """`data` as a store: itself if it is one, else preprocessed into a folder that lasts as long as the block."""
    if isinstance(data, Store) or Store.is_at(Path(data)):
        store = data if isinstance(data, Store) else Store.open(data)
        for option, value in (
            ("layout", store.layout.name),
            ("protocol", store.protocol),
            ("exclude", None),
            ("splits", None),
        ):
            if options.get(option) not in (None, value):
                raise UsageError(f"{store.path}: is already preprocessed; --{option} belongs to that step")
        yield store
        return
    cache_folder("scratch").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=cache_folder("scratch"), ignore_cleanup_errors=True) as scratch:
        yield preprocess(data, Path(cluster.gather(scratch)[0]) / "data", **options)
        cluster.gather(None)
