"""What the live view shows, in a window, in a file, or both."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import Self

from stgcn.output.drawing import annotated
from stgcn.output.window import Display
from stgcn.timeline.results import FrameResult
from stgcn.video.frame import Frame
from stgcn.video.writer import video_writer

_FRAMES_TIMED = 30
_SCORES_SHOWN = 3


class LiveView(ExitStack):
    """A context manager. `mirror` shows people as they see themselves in one."""

    def __init__(self, display: Display | None, saved: Path | None, mirror: bool) -> None:
        super().__init__()
        self._display = display
        self._saved = saved
        self._mirror = mirror
        self._write: Callable[[Frame], None] | None = None
        self._shown_at: deque[float] = deque(maxlen=_FRAMES_TIMED)

    def __enter__(self) -> Self:
        if self._display:
            self.enter_context(self._display)
        return self

    @property
    def has_saved(self) -> bool:
        return self._write is not None

    def show(self, result: FrameResult, banner: str) -> bool:
        """False once the user has closed the window."""
        if not self._display and not self._saved:
            return True
        assert result.frame
        self._shown_at.append(time.perf_counter())
        image = annotated(result.frame, result.people, result.layout, self._notes(result), banner, self._mirror)
        if self._saved:
            self._write = self._write or self.enter_context(video_writer(self._saved))
            self._write(Frame(result.time, image))
        return self._display.show(image) if self._display else True

    def _notes(self, result: FrameResult) -> list[str]:
        """The frame rate, and the main person's best scores."""
        seconds = max(self._shown_at[-1] - self._shown_at[0], 1e-3)
        notes = [f"{(len(self._shown_at) - 1) / seconds:.0f} fps"]
        if result.main:
            for label, score in islice(result.main.scores.items(), _SCORES_SHOWN):
                notes.append(f"#{result.main.id} {label.replace('_', ' ')} {score:.0%}")
        return notes
