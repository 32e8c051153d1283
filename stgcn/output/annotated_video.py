"""A video written again, with its result drawn on it."""

from collections import deque
from contextlib import closing
from pathlib import Path

import numpy as np

from stgcn.output.drawing import annotated
from stgcn.parallel import ahead, progress
from stgcn.timeline.results import Person, Result, Segment, Sighting
from stgcn.tracks.timing import Timing
from stgcn.video.frame import Frame
from stgcn.video.reader import Video
from stgcn.video.writer import video_writer

_ROUNDING = 1e-3  # seconds: a segment's times are rounded, and a frame's are not


def write_video(result: Result, path: Path, timing: Timing) -> None:
    """The stretch of `result.source` that was classified."""
    waiting = deque(result.segments_by_start())
    current: list[tuple[Person, Segment]] = []
    with (
        Video.file(result.source) as video,
        video_writer(path, video.fps) as write,
        closing(ahead(picture.frame for picture in video.pictures(timing.start, timing.end))) as frames,
    ):
        seconds = min(timing.end, result.duration) - timing.start
        for frame in progress(frames, total=round(seconds * video.fps), desc="saving"):
            now = frame.time + _ROUNDING
            while waiting and waiting[0][1].start <= now:
                current.append(waiting.popleft())
            current = [(person, segment) for person, segment in current if now < segment.end]
            people = [_sighting(person, segment, frame.time) for person, segment in current]
            write(Frame(frame.time, annotated(frame, people, result.layout)))


def _sighting(person: Person, segment: Segment, time: float) -> Sighting:
    track = person.skeletons
    pose = track.at(np.array([min(time, track.times[-1])])).keypoints[0, 0]
    return Sighting(person.id, segment.label, segment.score, {}, pose)
