"""A video written again, with its result drawn on it."""

from bisect import bisect_right
from collections import deque
from contextlib import closing
from pathlib import Path

import numpy as np

from stgcn.output.canvas import Canvas
from stgcn.output.drawing import Painter
from stgcn.output.timeline_bar import TimelineBar
from stgcn.parallel import ahead, progress
from stgcn.timeline.results import Person, Result, Segment, Sighting
from stgcn.tracks.timing import Timing
from stgcn.video.frame import Frame
from stgcn.video.reader import Video
from stgcn.video.writer import video_writer

_ROUNDING = 1e-3  # seconds: a segment's times are rounded, and a frame's are not


def write_video(result: Result, path: Path, timing: Timing) -> None:
    """The stretch of `result.source` that was classified."""
    end = min(timing.end, result.duration)
    annotator = Annotator(result, timing.start, end)
    with (
        Video.file(result.source) as video,
        video_writer(path, video.fps) as write,
        closing(ahead(picture.frame for picture in video.pictures(timing.start, timing.end))) as frames,
    ):
        for frame in progress(frames, total=round((end - timing.start) * video.fps), desc="saving"):
            write(Frame(frame.time, annotator.picture(frame)))


class Annotator:
    """Draws a result on its video's frames, which come in order from `start` to `end` seconds."""

    def __init__(self, result: Result, start: float, end: float) -> None:
        self._result = result
        self._start = start
        self._end = end
        self._waiting = deque(result.segments_by_start())
        self._current: list[tuple[Person, Segment]] = []
        self._painter = Painter()
        self._bar: TimelineBar | None = None
        self._bar_shape: tuple[int, ...] = ()

    def picture(self, frame: Frame) -> np.ndarray:
        """A new RGB picture."""
        canvas = Canvas(frame)
        if self._bar is None or self._bar_shape != canvas.image.shape:
            self._bar = TimelineBar(self._result.people, self._start, self._end, canvas)
            self._bar_shape = canvas.image.shape
        reserved = [self._bar.box] if self._bar.box else []
        self._painter.draw(canvas, frame.time, self.people_at(frame.time), self._result.layout, reserved=reserved)
        self._bar.draw(canvas, frame.time)
        return canvas.image

    def people_at(self, time: float) -> list[Sighting]:
        """Each with the count of their segment's repetitions that have ended."""
        now = time + _ROUNDING
        while self._waiting and self._waiting[0][1].start <= now:
            self._current.append(self._waiting.popleft())
        self._current = [(person, segment) for person, segment in self._current if now < segment.end]
        return [_sighting(person, segment, time) for person, segment in self._current]


def _sighting(person: Person, segment: Segment, time: float) -> Sighting:
    track = person.skeletons
    pose = track.at(np.array([min(time, track.times[-1])])).keypoints[0, 0]
    done = bisect_right(segment.repetition_times, time + _ROUNDING, key=lambda times: times[1])
    return Sighting(person.id, segment.label, segment.score, {}, pose, repetitions=done)
