"""Extracting the tracks of many videos at once, with one progress bar."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path

from stgcn.errors import InputError
from stgcn.parallel import cores, ordered_map, progress
from stgcn.tracks.cache import cached_or_extracted
from stgcn.tracks.extraction import Extractor
from stgcn.tracks.recording import Tracks
from stgcn.tracks.timing import Timing

_NEARLY_DONE = 0.999  # a video may be longer than it says


def fills_the_machine(videos: int) -> bool:
    """Whether so many videos, each with one thread to decode and one to estimate, keep every core busy."""
    return videos >= max(2, cores() // 2)


@contextmanager
def extracting(extractor: Extractor, videos: Sequence[Path], timing: Timing) -> Iterator[Iterator[Tracks | InputError]]:
    """Each video's tracks or what is wrong with it, in order. Work starts at once, and stops when the block ends."""
    stop = threading.Event()
    bar = progress(total=len(videos), bar_format="{l_bar}{bar}| {elapsed}<{remaining}", desc="classifying")

    def extract(video: Path) -> Tracks | InputError:
        shown = 0.0

        def advance(share: float) -> None:
            nonlocal shown
            if stop.is_set():
                raise CancelledError
            share = max(share, shown)  # a video may be read twice
            bar.update(share - shown)
            shown = share

        try:
            return cached_or_extracted(extractor, video, timing, lambda share: advance(min(share, _NEARLY_DONE)))
        except InputError as error:
            return error
        finally:
            advance(1.0)

    def with_the_bar_cleared(results: Iterator[Tracks | InputError]) -> Iterator[Tracks | InputError]:
        for result in results:
            bar.clear()  # the caller may print
            yield result

    try:
        yield with_the_bar_cleared(ordered_map(extract, videos, extractor.source.workers))
    finally:
        stop.set()
        bar.close()
