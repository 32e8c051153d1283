"""Frames from a network stream, which is connected to again when it drops."""

import logging
import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from time import perf_counter

from stgcn.errors import InputError
from stgcn.text import redacted
from stgcn.video.container import PLAYLIST_FORMATS, open_stream
from stgcn.video.geometry import Canvas
from stgcn.video.picture import Picture
from stgcn.video.playback import play_broadcast, play_recording
from stgcn.video.reader import Video

log = logging.getLogger(__name__)

RECONNECT = 30.0
"""Seconds for which a dropped stream is tried again."""
_BETWEEN_TRIES = 0.5
_LEAST_STEP = 1e-3
"""Seconds. Times must rise, even for frames that arrive together."""


class Stream:
    """The stream at `url`. Its frames keep one canvas and one line of time over all connections, until `stop`."""

    def __init__(self, url: str, stop: threading.Event) -> None:
        self._url = url
        self._name = redacted(url)
        self._stop = stop
        self._canvas: Canvas | None = None
        self._latest: Picture | None = None
        self._dropped_at: float | None = None

    def pictures(self) -> Generator[Picture, None, None]:
        while not self._stop.is_set():
            try:
                with Video(self._name, open_stream(self._url), self._canvas) as video:
                    if not _is_recording(video):
                        yield from self._continued(video)
                    elif self._latest is None:
                        yield from play_recording(video, self._stop)
                        return
                    else:
                        return  # the broadcast is over, and has been left on the server
            except InputError:
                if self._latest is None:
                    raise
            self._note_drop()
            self._stop.wait(_BETWEEN_TRIES)

    def _continued(self, video: Video) -> Iterator[Picture]:
        """The frames of one connection, timed on from those of the one before."""
        offset = None
        with closing(play_broadcast(video, self._stop)) as pictures:
            for picture in pictures:
                if offset is None:
                    offset = self._resumed_at(picture)
                picture.time += offset
                if self._latest:
                    picture.time = max(picture.time, self._latest.time + _LEAST_STEP)
                self._latest = picture
                self._canvas = video.canvas
                self._dropped_at = None
                yield picture

    def _resumed_at(self, first: Picture) -> float:
        if self._latest is None:
            return 0.0
        outage = first.captured - self._latest.captured
        return self._latest.time + outage

    def _note_drop(self) -> None:
        if self._dropped_at is None:
            self._dropped_at = perf_counter()
            log.warning(f"{self._name}: the stream dropped; reconnecting")
        elif perf_counter() - self._dropped_at > RECONNECT:
            raise InputError(self._name, f"the stream did not come back within {RECONNECT:g} s")


def _is_recording(video: Video) -> bool:
    """Whether this is a file on a server, which ends for good. Such a one states its length, or its size."""
    if video.length.is_final:
        return True
    is_playlist = video.container.format.name in PLAYLIST_FORMATS  # whose size is only that of the list
    return bool(video.container.size) and not is_playlist and video.container.format.name != "mpjpeg"
