"""From a dataset in any format to a store."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from stgcn import cluster
from stgcn.datasets.clips import Clip, Dataset, Skipped, split_named
from stgcn.datasets.entries import list_entries
from stgcn.datasets.options import ReadOptions, flag
from stgcn.datasets.store import Store, write_store
from stgcn.errors import StgcnError, UsageError
from stgcn.files import PathLike, cache_folder
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.layout import Layout
from stgcn.text_files import read_text

log = logging.getLogger(__name__)

_READERS = ("ntu", "benchmarks", "toolkits", "openpose", "videos")  # each is imported only when its turn comes


def read_into(source: PathLike, target: PathLike, options: ReadOptions, overwrite: bool = False) -> Store:
    """Read the dataset at `source` into a store at `target`, which may hold one already if `overwrite` says so."""
    source, target = Path(source), Path(target).absolute()
    layout = options.keypoints.layout
    cluster.on_first(lambda: _check_target(source, target, overwrite))
    excluded = _names(Path(options.exclude)) if options.exclude else set()
    lists = _split_lists(Path(options.splits)) if options.splits else None
    with TemporaryDirectory() as scratch:
        dataset = _recognise(source, Path(scratch), options)
        if options.protocol and not dataset.protocol:
            raise UsageError(f"{source}: this dataset ({dataset.format}) has no protocols")
        wanted = None if layout in (None, "auto") else get_layout(layout or "")
        dataset.clips = _adjusted(dataset.clips, excluded, lists, wanted)
        infer = layout == "auto" or (wanted is not None and not wanted.bones)
        cluster.on_first(lambda: write_store(dataset, target, source, infer).close())
    return Store.open(target)


@contextmanager
def opened(data: PathLike | Store, options: ReadOptions | None = None) -> Iterator[Store]:
    """`data` as a store: itself if it is one, else read into a folder that lasts as long as the block."""
    options = options or ReadOptions()
    if isinstance(data, Store):
        _check_options_for_a_store(data, options)
        yield data
    elif Store.is_at(Path(data)):
        with closing(Store.open(data)) as store:
            _check_options_for_a_store(store, options)
            yield store
    else:
        cache_folder("scratch").mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cache_folder("scratch"), ignore_cleanup_errors=True) as scratch:
            with closing(read_into(data, Path(cluster.gather(scratch)[0]) / "data", options)) as store:
                yield store
            cluster.gather(None)


def _check_options_for_a_store(store: Store, options: ReadOptions) -> None:
    """Options that would have changed the store are refused, unless they say what it is already."""
    harmless = {"device", "usual_protocol", "people", "pose", "pose_model"}
    if options.keypoints.layout in (store.layout, store.layout.name):
        harmless.add("layout")
    if options.protocol == store.protocol:
        harmless.add("protocol")
    if refused := sorted(options.given - harmless):
        raise UsageError(f"{store.path}: is already preprocessed; {flag(refused[0])} belongs to that step")
    if unused := sorted(options.given & {"people", "pose", "pose_model"}):
        log.warning(f"Not used, since {store.path} is already preprocessed: {', '.join(map(flag, unused))}")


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
