"""Live frames: a camera, a network stream, or a file played at its own pace. Only the newest frame is kept."""

import logging
import re
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing

import cv2

from stgcn.errors import StgcnError
from stgcn.files import PathLike
from stgcn.text import redacted
from stgcn.video.reader import Frame, Video

log = logging.getLogger(__name__)
RECONNECT = 30.0
"""Seconds for which a dropped stream is tried again."""
_TIMEOUT = 5.0
Pending = Callable[[], Frame]
"""A frame that is converted only if it is not dropped."""


def is_camera(source: int | PathLike) -> bool:
    return re.fullmatch(r"-?[0-9]+|/dev/video[0-9]+", str(source)) is not None


def frames_of(source: int | PathLike, realtime: bool) -> Generator[Frame, None, None]:
    """A file is read whole unless `realtime`; the other sources always are real time."""
    if is_camera(source):
        yield from _newest(lambda stop: _camera(int(str(source).removeprefix("/dev/video"))))
    elif re.match(r"\w{2,}://", str(source)):
        yield from _newest(lambda stop: _stream(str(source), stop))
    elif realtime:
        yield from _newest(lambda stop: _played(Video.file(str(source)), stop))
    else:
        with Video.file(str(source)) as video:
            yield from (picture.frame for picture in video.pictures())


def _newest(produce: Callable[[threading.Event], Generator[Pending, None, None]]) -> Iterator[Frame]:
    """Reads on a thread of its own, so that a slow consumer skips frames rather than falling behind."""
    arrived, stop = threading.Condition(), threading.Event()
    slot: list[Pending] = []
    ended: list[Exception | None] = []

    def read() -> None:
        failure = None
        try:
            with closing(produce(stop)) as frames:
                for frame in frames:
                    with arrived:
                        slot[:] = [frame]
                        arrived.notify()
                    if stop.is_set():
                        break
        except Exception as error:
            failure = error
        with arrived:
            ended.append(failure)
            arrived.notify()

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    try:
        while True:
            with arrived:
                while not slot and not ended:
                    arrived.wait(0.2)  # without a limit, Windows would not notice Ctrl-C
                if not slot:
                    break
                pending = slot.pop()
            yield pending()
        if ended[0]:
            raise ended[0]
    finally:
        stop.set()
        thread.join(1.0)


def _played(video: Video, stop: threading.Event) -> Generator[Pending, None, None]:
    with video:
        started = None
        for picture in video.pictures(threads=1):
            started = started or time.perf_counter() - picture.time
            stop.wait(max(0.0, started + picture.time - time.perf_counter()))
            picture.captured = started + picture.time
            yield lambda picture=picture: picture.frame  # type: ignore[misc]


def _stream(url: str, stop: threading.Event) -> Generator[Pending, None, None]:
    started, latest, lost = time.perf_counter(), -1.0, None
    while not stop.is_set():
        try:
            video = Video(redacted(url), url, {"rtsp_flags": "prefer_tcp", "analyzeduration": "500000"}, _TIMEOUT)
            if video.duration and lost is None:  # a file on a server, which ends for good
                yield from _played(video, stop)
                return
            with video:
                for picture in video.pictures(threads=1, endless=True):
                    picture.time = latest = max(time.perf_counter() - started, latest + 1e-3)
                    lost = None
                    yield lambda picture=picture: picture.frame  # type: ignore[misc]
        except StgcnError:
            if latest < 0:
                raise
        if lost is None:
            lost = time.perf_counter()
            log.warning(f"{redacted(url)}: the stream dropped; reconnecting")
        elif time.perf_counter() - lost > RECONNECT:
            raise StgcnError(f"{redacted(url)}: the stream did not come back within {RECONNECT:g} s")
        stop.wait(0.5)


def cameras() -> dict[int, str]:
    """The cameras that exist, by index."""
    from cv2_enumerate_cameras import enumerate_cameras

    return {camera.index % 100: camera.name for camera in enumerate_cameras()}  # the hundreds name a back end


def _camera(index: int) -> Generator[Pending, None, None]:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    capture = cv2.VideoCapture(index if 0 <= index < 100 else 99)
    try:
        started, (ok, image) = time.perf_counter(), capture.read()
        if not ok:
            raise StgcnError(_why_no_camera(index))
        while ok:
            now = time.perf_counter()
            yield lambda image=image, now=now: Frame(now - started, cv2.cvtColor(image, cv2.COLOR_BGR2RGB), 1.0, now)  # type: ignore[misc]
            ok, image = capture.read()
        raise StgcnError(f"camera {index} stopped sending pictures; was it unplugged?")
    finally:
        capture.release()


def _why_no_camera(index: int) -> str:
    found = cameras()
    if index in found:
        return (
            f"camera {index} ({found[index]}) is busy or not allowed: close other programs, and check its permissions"
        )
    if not found:
        return "no camera was found; connect one, or give a video file or a stream URL"
    return f"there is no camera {index}; these exist: {', '.join(f'{i} ({name})' for i, name in sorted(found.items()))}"
