"""The `review` verb: a page in which timelines are corrected, and saved as the table that `train` takes."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Unpack

from stgcn.datasets.clips import Notes
from stgcn.datasets.label_files import read_labels
from stgcn.datasets.table import Excerpt
from stgcn.datasets.videos import own_frame_rate
from stgcn.errors import InputError, UsageError, check_keywords
from stgcn.files import PathLike, check_new, paths_of
from stgcn.output.review.folder import check_folder, folder_of, is_copy
from stgcn.output.review.page import Page
from stgcn.output.review.segments import given_segments, predicted_segments, table_path, table_row
from stgcn.parallel import ordered_map, progress
from stgcn.pose.options import PoseKeywords, PoseOptions
from stgcn.tracks.cache import cached_tracks
from stgcn.tracks.extraction import Extractor
from stgcn.verbs.recognizer import Recognizer
from stgcn.video.container import open_file
from stgcn.video.finding import find_videos

log = logging.getLogger(__name__)

_PAGE_SUFFIXES = (".html", ".htm")


@dataclass(frozen=True)
class Review:
    """`folder` has the page's scripts and a copy of each video. The `unreadable` videos are not on the page."""

    page: Path
    folder: Path
    unreadable: tuple[Path, ...]


def review(
    inputs: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    csv: PathLike | None = None,
    weights: PathLike | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
    **pose: Unpack[PoseKeywords],
) -> Review:
    """Write the page `output` for video files, and folders of them. A bad video is logged, and stops no other.

    Args:
        output: The page, `NAME.html`. The folder `NAME_files` beside it gets a copy of each video.
        csv: A table of labels to start from, in place of the prediction.
        weights, pose: As for `Recognizer`.
        encoding: That of `csv`, if it is not UTF-8 or UTF-16.
        overwrite: Replace a page that exists. An input is never replaced.
    """
    check_keywords(pose, PoseKeywords.__annotations__, review)
    options = PoseOptions(**pose)
    paths = paths_of(inputs, "review takes the paths of videos, or of folders of them")
    videos = _named_videos(paths)
    has_usual_ids = replace(options, device=None) == PoseOptions()
    page = Page(_checked_page(Path(output), overwrite, (csv, weights, *videos)), with_places=not has_usual_ids)
    excerpts, notes = _read_labels(Path(csv), encoding) if csv else ([], [])
    recognizer = Recognizer(weights, **pose)
    recognizer.check_suits_video()
    extractor = Extractor(options, many=True).ready()  # as `train` makes it, so that it finds these poses in the cache

    by_video = defaultdict(list)
    for excerpt in excerpts:
        by_video[excerpt.file.resolve()].append(excerpt)
    shown: set[Excerpt] = set()
    unreadable = []
    with closing(ordered_map(partial(_fill_the_cache, extractor), videos, extractor.source.workers)) as failures:
        for video, failure in progress(zip(videos, failures), total=len(videos), desc="reviewing"):
            try:
                if failure:
                    raise failure
                tracks = cached_tracks(extractor, video)
                result = recognizer.label(tracks, str(video))
                rows = [row for row in by_video[video.resolve()] if row.start < result.duration]
                if csv:
                    segments = given_segments(rows, tracks, result, recognizer.labels)
                else:
                    segments = predicted_segments(result)
                page.add(video, videos[video], tracks, segments)
                shown.update(rows)
            except InputError as error:
                log.error(error)
                unreadable.append(video)
    if len(unreadable) == len(videos):
        raise InputError(page.path, "not written, since there is no video to show")

    kept = [excerpt for excerpt in excerpts if excerpt not in shown]
    if kept:
        which = "Rows about other videos, or the time after a video's end,"
        notes.append(f"{which} are not shown, but saved as they are: {len(kept)} of {len(excerpts)}.")
    origin = f"Labels from {Path(csv).name}" if csv else f"Predicted by {Path(recognizer.model.source).name}"
    page.write(origin, recognizer.labels, [table_row(excerpt) for excerpt in kept], notes)
    for note in notes:
        log.warning(note)
    _tell_of_the_copies(page.folder, paths)
    return Review(page.path, page.folder, tuple(unreadable))


def _named_videos(paths: list[Path]) -> dict[Path, str]:
    """Each video once, with its path within its folder. A folder's videos do not include the copies of any page."""
    named: dict[Path, tuple[Path, str]] = {}
    for path in paths:
        for video in find_videos([path]):
            if video == path:
                named.setdefault(video.resolve(), (video, video.name))
            elif not is_copy(video):
                named.setdefault(video.resolve(), (video, video.relative_to(path).as_posix()))
    return dict(named.values())


def _checked_page(page: Path, overwrite: bool, inputs: Sequence[PathLike | None]) -> Path:
    check_new(page, overwrite, inputs)
    if page.suffix.lower() not in _PAGE_SUFFIXES:
        raise UsageError(f"{page}: the name of the page must end in .html")
    check_folder(folder_of(page), overwrite, inputs)
    return page


def _read_labels(table: Path, encoding: str | None) -> tuple[list[Excerpt], list[str]]:
    """Its rows, and a line for each thing in it that a table saved from the page will lack."""
    notes = Notes()
    excerpts = read_labels(table, encoding, cache(own_frame_rate), notes)
    return excerpts, [f"The saved table will not have these {what}." for what in notes.left_out]


def _fill_the_cache(extractor: Extractor, video: Path) -> InputError | None:
    """Gives what is wrong with the video, if anything. Its tracks wait on disk, so that memory stays flat."""
    try:
        table_path(video).encode()
    except UnicodeEncodeError:
        return InputError(video, "its path is not valid Unicode, so no table can name it; rename it")
    try:
        open_file(video).close()  # says better than the cache what is wrong with it
        cached_tracks(extractor, video)
    except InputError as error:
        return error
    return None


def _tell_of_the_copies(folder: Path, inputs: list[Path]) -> None:
    log.info(
        f"{folder} holds a copy of each video. Keep it beside the page, and share it only as you would the videos."
    )
    for path in inputs:
        if folder.resolve().is_relative_to(path.resolve()):
            log.warning(f"{folder}: lies within {path}, where classify and train would take the copies for more videos")
