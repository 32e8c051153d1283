"""What the live view shows, in a window, in a file, or both."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from stgcn.output.canvas import Canvas
from stgcn.output.drawing import NO_ALERTS, Painter
from stgcn.output.window import Display
from stgcn.timeline.results import FrameResult
from stgcn.video.frame import Frame
from stgcn.video.writer import video_writer

_FRAMES_TIMED = 30


class LiveView(ExitStack):
    """A context manager. `mirror` shows people as they see themselves in one."""

    def __init__(self, display: Display | None, saved: Path | None, mirror: bool) -> None:
        super().__init__()
        self._display = display
        self._saved = saved
        self._mirror = mirror
        self._painter = Painter()
        self._write: Callable[[Frame], None] | None = None
        self._shown_at: deque[float] = deque(maxlen=_FRAMES_TIMED)

    def __enter__(self) -> Self:
        if self._display:
            self.enter_context(self._display)
        return self

    @property
    def has_saved(self) -> bool:
        return self._write is not None

    def show(self, result: FrameResult, banner: str, alerts: Mapping[int, str] = NO_ALERTS) -> bool:
        """False once the user has closed the window.

        `alerts` has a label for the id of each person who should stand out now, whether or not they are still in view.
        """
        if not self._display and not self._saved:
            return True
        assert result.frame
        self._shown_at.append(time.perf_counter())
        canvas = Canvas(result.frame, self._mirror)
        self._painter.draw(
            canvas,
            result.time,
            result.people,
            result.layout,
            notes=[f"{self._frame_rate():.0f} fps"],
            main=result.main,
            banner=banner,
            alerts=alerts,
        )
        if self._saved:
            self._write = self._write or self.enter_context(video_writer(self._saved))
            self._write(Frame(result.time, canvas.image))
        return self._display.show(canvas.image) if self._display else True

    def _frame_rate(self) -> float:
        seconds = max(self._shown_at[-1] - self._shown_at[0], 1e-3)
        return (len(self._shown_at) - 1) / seconds
