"""Frames from whatever the user names: a camera, a network stream or a file."""

import re
import threading
from collections.abc import Generator

from stgcn.files import PathLike
from stgcn.video.camera import open_camera
from stgcn.video.frame import Frame
from stgcn.video.newest import newest
from stgcn.video.picture import Picture
from stgcn.video.playback import play_recording
from stgcn.video.reader import Video
from stgcn.video.stream import Stream


def is_camera(source: int | PathLike) -> bool:
    return re.fullmatch(r"-?[0-9]+|/dev/video[0-9]+", str(source)) is not None


def frames_of(source: int | PathLike, realtime: bool) -> Generator[Frame, None, None]:
    """The frames of a camera's index, a URL or a file.

    A camera or a stream gives its newest frame, and drops those that the caller had no time for. So does a file if
    `realtime`; otherwise it gives every frame, as fast as they are asked for.
    """
    name = str(source)
    stop = threading.Event()
    if is_camera(source):
        index = int(name.removeprefix("/dev/video"))
        yield from newest(open_camera(index), stop)
    elif re.match(r"\w{2,}://", name):  # a single letter would be a Windows drive
        yield from newest(Stream(name, stop).pictures(), stop)
    elif realtime:
        yield from newest(_played_file(name, stop), stop)
    else:
        with Video.file(name) as video:
            for picture in video.pictures():
                yield picture.frame


def _played_file(path: str, stop: threading.Event) -> Generator[Picture, None, None]:
    with Video.file(path) as video:
        yield from play_recording(video, stop)
