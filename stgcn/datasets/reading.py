"""From a dataset in any format to a store."""

import gc
import logging
import traceback
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from stgcn import cluster
from stgcn.datasets import conventions
from stgcn.datasets.clips import Clip, Notes, Skipped
from stgcn.datasets.entries import listed
from stgcn.datasets.formats import recognise
from stgcn.datasets.options import ReadOptions, flag
from stgcn.datasets.selection import Selection
from stgcn.datasets.store import INDEX, Store, write_store
from stgcn.errors import InputError, UsageError
from stgcn.files import PathLike, cache_folder, check_writable, is_hidden
from stgcn.skeleton.catalogue import AUTO, get_layout
from stgcn.skeleton.layout import Layout
from stgcn.text import some

log = logging.getLogger(__name__)

_ONLY_FOR_VIDEO = {"people", "pose", "pose_model"}


def read_into(source: PathLike, target: PathLike, options: ReadOptions, overwrite: bool = False) -> Store:
    """Read the dataset at `source` into a store at `target`, which may hold one already if `overwrite` says so."""
    source = Path(source)
    target = Path(target).absolute()
    cluster.on_first(lambda: _check_target(source, target, overwrite))
    selection = Selection(options)
    given_layout = options.keypoints.layout
    layout = None if given_layout is None or given_layout == AUTO else get_layout(given_layout)
    infer_bones = given_layout == AUTO or (layout is not None and not layout.bones)

    with listed(source) as listing:
        dataset = recognise(listing, options)
        dataset.clips = selection.applied(dataset.clips, dataset.notes)
        if layout is not None:
            dataset.clips = _converted(dataset.clips, layout, dataset.notes)
        dataset.has_given_rate = "fps" in options.given and dataset.keywords >= conventions.KEYWORDS
        dataset.partly_labelled = options.partly_labelled
        up = (options.keypoints.up or AUTO) if "up" in dataset.keywords else None
        cluster.on_first(lambda: write_store(dataset, target, source, infer_bones, up).close())
    return Store.open(target)


@contextmanager
def opened(data: PathLike | Store, options: ReadOptions | None = None) -> Iterator[Store]:
    """`data` as a store: itself if it is one, else read into a folder that lasts as long as the block.

    Keep no view of the store's rows after the block.
    """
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
            first_ranks_scratch = Path(cluster.gather(scratch)[0])
            with _unmapped_afterwards(read_into(data, first_ranks_scratch / "data", options)) as store:
                yield store
            cluster.gather(None)  # the other ranks may still be reading


@contextmanager
def _unmapped_afterwards(store: Store) -> Iterator[Store]:
    """So that Windows can delete it. Views of its rows linger in an error's frames, and in cycles."""
    try:
        yield store
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)
        raise
    finally:
        store.close()
        gc.collect()


def _check_target(source: Path, target: Path, overwrite: bool) -> None:
    if Store.is_at(source):
        raise InputError(source, "is already preprocessed")
    if Store.is_at(target) and not source.resolve().is_relative_to(target.resolve()):
        if not overwrite:
            raise InputError(target, "already holds a dataset; choose another name, or pass --overwrite")
    elif target.exists() and not _is_an_empty_folder(target):
        raise InputError(target, "already exists, and is not an empty folder; choose another name")
    check_writable(target / INDEX if target.is_dir() else target)


def _is_an_empty_folder(path: Path) -> bool:
    """Hidden files do not count, since a run that was killed leaves one."""
    return path.is_dir() and all(is_hidden(child.name) for child in path.iterdir())


def _check_options_for_a_store(store: Store, options: ReadOptions) -> None:
    """Options that would have changed the store are refused, unless they say what it is already."""
    harmless = {"device", "usual_protocol"} | _ONLY_FOR_VIDEO
    if options.keypoints.layout in (store.layout, store.layout.name):
        harmless.add("layout")
    if options.protocol == store.protocol:
        harmless.add("protocol")
    if refused := sorted(options.given - harmless):
        raise UsageError(f"{store.path}: is already preprocessed; {flag(refused[0])} belongs to that step")
    if unused := sorted(options.given & _ONLY_FOR_VIDEO):
        log.warning(f"Not used, since {store.path} is already preprocessed: {', '.join(map(flag, unused))}")


def _converted(clips: Iterable[Clip | Skipped], layout: Layout, notes: Notes) -> Iterator[Clip | Skipped]:
    originals = set()
    for clip in clips:
        if isinstance(clip, Clip):
            originals.add(clip.skeletons.layout.joints)
            clip.skeletons = clip.skeletons.converted(layout)
        yield clip
    if lost := sorted({joint for joints in originals for joint in joints} - set(layout.joints)):
        notes.left_out.append(f"joints that {layout.name} lacks: {some(lost, 24)}")
