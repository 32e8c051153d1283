"""Recording takes of a gesture into the class-folder layout."""

import logging
import math
import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, Self

from stgcn.errors import UsageError
from stgcn.files import check_writable, unused, visible_files
from stgcn.limits import number
from stgcn.video.frame import Frame
from stgcn.video.writer import video_writer

log = logging.getLogger(__name__)
NOTHING = "nothing"
_COUNTDOWN = 3.0  # seconds
_FOLDER_NAME = re.compile(r'(?!\.)[^\x00-\x1f<>:"/\\|?*]{1,100}')  # on any system, and not hidden


class _Take(NamedTuple):
    label: str
    seconds: float


class Takes:
    """A context manager that is shown every frame. A take that is cut short is not kept."""

    def __init__(self, folder: Path, label: str, count: int, seconds: float) -> None:
        label = label.strip()
        if not _FOLDER_NAME.fullmatch(label):
            raise UsageError(f"'{label}' cannot be a folder's name, so it cannot be a label")
        count = int(number(count, "--takes", 1, 10_000))
        seconds = number(seconds, "--seconds", 0.5, 600)
        check_writable(folder / label / "take.mp4")

        self._folder = folder
        self._takes = [_Take(label, seconds)] * count
        if label.lower() != NOTHING and not visible_files(folder / NOTHING):
            self._takes.append(_Take(NOTHING, 2 * seconds))  # shows what the gesture is not
        self._saved = 0
        self._start: float | None = None
        self._file = ExitStack()
        self._write: Callable[[Frame], None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._saved < len(self._takes):
            self._file.__exit__(GeneratorExit, GeneratorExit(), None)  # as after an error, so that nothing is kept
            log.warning(f"Stopped with {self._saved} of {len(self._takes)} takes saved")

    @property
    def has_saved(self) -> bool:
        return self._saved > 0

    def take(self, frame: Frame) -> str | None:
        """What to tell the performer now; None once every take is saved."""
        label, seconds = self._takes[self._saved]
        which = f"{self._saved + 1}/{len(self._takes)}"
        what = "stay still, or fidget" if label == NOTHING else label
        if self._start is None:
            self._start = frame.time + _COUNTDOWN
            log.info(f"Take {which} in {_COUNTDOWN:g} seconds: {what}")
        if frame.time < self._start:
            return f"{which}: {what} in {math.ceil(self._start - frame.time)}"

        if not self._write:
            self._path = unused(self._folder / label / "take.mp4")
            self._write = self._file.enter_context(video_writer(self._path))
            log.info("Recording")
        self._write(frame)
        if frame.time >= self._start + seconds:
            self._finish_take()
        return f"{which}: recording {what}" if self._saved < len(self._takes) else None

    def _finish_take(self) -> None:
        self._file.close()
        log.info(f"Saved {self._path}")
        self._saved += 1
        self._write = None
        self._start = None
