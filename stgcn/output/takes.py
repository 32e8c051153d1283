"""Recording takes of a gesture into the class-folder layout."""

import logging
import math
import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from stgcn.errors import UsageError
from stgcn.files import unused, visible_files
from stgcn.video.reader import Frame
from stgcn.video.writer import video_writer

log = logging.getLogger(__name__)
NOTHING = "nothing"
_COUNTDOWN = 3.0


class Takes:
    """A context manager that is shown every frame. A take that is cut short is not kept."""

    def __init__(self, folder: Path, label: str, count: int, seconds: float) -> None:
        if not re.fullmatch(r'[^\x00-\x1f<>:"/\\|?*.][^\x00-\x1f<>:"/\\|?*]{0,99}', label.strip()):
            raise UsageError(f"'{label}' cannot be a folder's name, so it cannot be a label")
        if count < 1 or not 0.5 <= seconds <= 600:
            raise UsageError("--takes must be at least 1, and --seconds from 0.5 to 600")
        self._folder, self._waiting = folder, [(label.strip(), seconds)] * count
        if label.strip().lower() != NOTHING and not visible_files(folder / NOTHING):
            self._waiting.append((NOTHING, 2 * seconds))  # one class alone teaches nothing
        self._total, self._start = len(self._waiting), math.nan
        self._open = ExitStack()
        self._write: Callable[[Frame], None] | None = None

    def __enter__(self) -> "Takes":
        return self

    def __exit__(self, *error: object) -> None:
        if self._waiting:
            self._open.__exit__(GeneratorExit, GeneratorExit(), None)
            log.warning(f"Stopped with {self._total - len(self._waiting)} of {self._total} takes saved")

    def take(self, frame: Frame) -> str | None:
        """What to tell the performer now; None once every take is saved."""
        label, seconds = self._waiting[0]
        number = f"{self._total - len(self._waiting) + 1}/{self._total}"
        what = "stay still, or fidget" if label == NOTHING else label
        if math.isnan(self._start):
            self._start = frame.time + _COUNTDOWN
            log.info(f"Take {number} in {_COUNTDOWN:g} seconds: {what}")
        if frame.time < self._start:
            return f"{number}: {what} in {math.ceil(self._start - frame.time)}"
        if not self._write:
            self._path = unused(self._folder / label / "take.mp4")
            self._write = self._open.enter_context(video_writer(self._path))
            log.info("Recording")
        self._write(frame)
        if frame.time >= self._start + seconds:
            self._open.close()
            log.info(f"Saved {self._path}")
            self._write, self._start, self._waiting = None, math.nan, self._waiting[1:]
        return f"{number}: recording {what}" if self._waiting else None
