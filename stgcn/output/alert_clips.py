"""Saving the seconds before and after each alert, on other threads and in bounded memory."""

import logging
import math
import re
import secrets
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Self

import cv2

from stgcn.errors import InputError, WriteError
from stgcn.files import check_writable, unused
from stgcn.timeline.alerts import Alert
from stgcn.video.frame import Frame
from stgcn.video.pace import Pace
from stgcn.video.writer import video_writer

log = logging.getLogger(__name__)

_BEFORE = 3.0  # seconds
_AFTER = 3.0  # seconds
_RATE = 15  # frames a second
_MOST_PIXELS = 1280 * 720  # in a frame, so that those kept from before an alert take about 130 MB at most
_MOST_AT_ONCE = 8  # clips being written; a slow disk must not fill the memory
_LONGEST_SILENCE = 10.0  # seconds without a frame that end a clip, as when the stream has dropped
_LONGEST_LABEL = 40  # characters in a file's name
_UNSAFE = re.compile(r"[^\w-]+")


class AlertClips:
    """A context manager that is shown every frame. Leaving it ends the clips under way, which then play."""

    def __init__(self, folder: Path) -> None:
        if folder.is_file():
            raise InputError(folder, "is a file; give a folder for the clips")
        check_writable(folder / "clip.mp4")
        self._folder = folder
        self._pace = Pace(_RATE)
        self._recent: deque[Frame] = deque()
        self._clips: list[_Clip] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for clip in self._clips:
            clip.end()
        for clip in self._clips:
            clip.join()

    def add(self, frame: Frame) -> None:
        if not self._pace.is_due(frame.time):
            return
        small = _shrunk(frame)
        self._recent.append(small)
        while self._recent[0].time < frame.time - _BEFORE:
            self._recent.popleft()
        self._clips = [clip for clip in self._clips if clip.is_alive()]
        for clip in self._clips:
            clip.add(small)

    def begin(self, alert: Alert) -> Path | None:
        """Where the clip of `alert` will appear, once it is whole; None if there will be none."""
        if len(self._clips) >= _MOST_AT_ONCE:
            log.warning(f"No clip of #{alert.id} {alert.label}: {_MOST_AT_ONCE} are still being written")
            return None
        path = unused(self._folder / _name_for(alert))
        clip = _Clip(path, self._recent, until=alert.time + _AFTER)
        clip.start()
        self._clips.append(clip)
        return path


class _Clip(threading.Thread):
    """Writes the frames `before`, and then those that are added, up to the time `until`."""

    def __init__(self, path: Path, before: Iterable[Frame], until: float) -> None:
        super().__init__()
        self._path = path
        self._until = until
        self._waiting: SimpleQueue[Frame | None] = SimpleQueue()
        self._has_ended = False
        for frame in before:
            self.add(frame)

    def add(self, frame: Frame) -> None:
        if frame.time > self._until:
            self.end()
        else:
            self._waiting.put(frame)

    def end(self) -> None:
        if not self._has_ended:
            self._has_ended = True
            self._waiting.put(None)

    def run(self) -> None:
        try:
            with video_writer(self._path, _RATE) as write:
                for frame in self._frames():
                    write(frame)
        except WriteError as error:
            log.error(error)  # the alerts matter more than their clips, so the watch goes on

    def _frames(self) -> Iterator[Frame]:
        with suppress(Empty):
            while (frame := self._waiting.get(timeout=_LONGEST_SILENCE)) is not None:
                yield frame


def _shrunk(frame: Frame) -> Frame:
    height, width = frame.image.shape[:2]
    zoom = math.sqrt(_MOST_PIXELS / (width * height))
    if zoom >= 1:
        return frame
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    return Frame(frame.time, cv2.resize(frame.image, size))


def _name_for(alert: Alert) -> str:
    """Names sort by time. Their random end keeps apart the clips of several cameras that share a folder."""
    label = _UNSAFE.sub("_", alert.label)[:_LONGEST_LABEL]
    return f"{alert.clock:%Y-%m-%d_%H-%M-%S}_{label}_{alert.id}_{secrets.token_hex(3)}.mp4"
