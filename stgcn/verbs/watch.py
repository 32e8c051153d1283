"""Watching one source for alerts: finding them, saving their clips, and waiting for a stream that has dropped."""

import logging
import threading
from collections.abc import Generator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Self

from stgcn.files import PathLike
from stgcn.output.alert_clips import AlertClips
from stgcn.text import redacted
from stgcn.timeline.alerts import Alert, AlertFinder, AlertRule
from stgcn.timeline.results import FrameResult
from stgcn.video.frame import Frame
from stgcn.video.newest import newest
from stgcn.video.sources import frames_of
from stgcn.video.stream import Stream

log = logging.getLogger(__name__)

_REMIND_EVERY = 600.0  # seconds between the warnings that a stream is still down


class Watch(ExitStack):
    """A context manager that is shown each result of `source`. With `clips`, each alert's clip goes in that folder."""

    def __init__(self, rule: AlertRule, source: int | PathLike, clips: PathLike | None = None) -> None:
        super().__init__()
        self._finder = AlertFinder(rule, redacted(source))
        self._clips = None if clips is None else AlertClips(Path(clips))

    def __enter__(self) -> Self:
        if self._clips:
            self.enter_context(self._clips)
        return self

    @property
    def standing_out(self) -> Mapping[int, str]:
        """The label of each person whose alert is to be shown now, by their id."""
        return self._finder.standing_out

    def update(self, result: FrameResult) -> list[Alert]:
        """The alerts that are due now."""
        alerts = self._finder.update(result)
        if self._clips is None or result.frame is None:
            return alerts
        self._clips.add(result.frame)
        return [replace(alert, clip=self._clips.begin(alert)) for alert in alerts]


def patient_frames_of(source: int | PathLike, realtime: bool) -> Generator[Frame, None, None]:
    """As `frames_of`, but a stream that has once given a frame is never given up."""
    if "://" not in str(source):
        return frames_of(source, realtime)
    stop = threading.Event()
    return newest(_PatientStream(str(source), stop).pictures(), stop)


class _PatientStream(Stream):
    """Says from time to time that it is down, where a `Stream` would raise."""

    def _note_drop(self) -> None:
        if self._dropped_at is None:
            super()._note_drop()
        elif perf_counter() - self._dropped_at > _REMIND_EVERY:
            self._dropped_at = perf_counter()
            log.warning(f"{self._name}: the stream is still down, so nobody is being watched; reconnecting")
