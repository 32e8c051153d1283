"""From a video file to one track for each person in it."""

from collections.abc import Callable, Iterator
from contextlib import closing

import numpy as np

from stgcn.errors import InputError
from stgcn.files import PathLike
from stgcn.parallel import ahead
from stgcn.pose.options import PoseOptions
from stgcn.pose.source import Tracker
from stgcn.tracks.bridging import bridged
from stgcn.tracks.linking import TrackBuilder
from stgcn.tracks.recording import Tracks
from stgcn.tracks.timing import WHOLE, Timing
from stgcn.video.frame import Frame
from stgcn.video.opencv_threads import opencv_unthreaded
from stgcn.video.pace import Pace
from stgcn.video.reader import Video

POSE_RATE = 15
"""Poses a second: as often as the network samples them."""
_LONGEST_READ_TWICE = 6.0  # seconds; in a longer video, the usual search has had its chances
_SMALL_PICTURE = 500_000  # pixels; one thread decodes these faster than their poses are found


class Extractor:
    """Shared by any number of videos and threads. `many` says that several videos are worked on at once."""

    def __init__(self, options: PoseOptions, many: bool = False) -> None:
        self.source = options.source(many)
        self.people = options.people
        self._many = many

    def tracker(self) -> Tracker:
        return self.source.tracker(self.people)

    def ready(self) -> "Extractor":
        """Load the models now, so that a failure to is not blamed on a video."""
        self.tracker().close()
        return self

    def extract(
        self, path: PathLike, timing: Timing = WHOLE, on_progress: Callable[[float], None] | None = None
    ) -> Tracks:
        """`on_progress` gets the share that is done, or 0 for a video of unknown length."""
        tracker = self.tracker()
        tracks = self._read(path, timing, tracker, on_progress)
        seconds = min(tracks.duration, timing.end / timing.speed) - timing.start / timing.speed
        if not tracks.people and seconds <= _LONGEST_READ_TWICE and (second := tracker.more_thorough()):
            return self._read(path, timing, second, on_progress)
        return tracks

    def _read(
        self, path: PathLike, timing: Timing, tracker: Tracker, on_progress: Callable[[float], None] | None
    ) -> Tracks:
        builder = TrackBuilder(self.source.layout)
        times = []
        with (
            closing(tracker),
            opencv_unthreaded(),
            Video.file(path) as video,
            closing(ahead(self._sampled(video, timing))) as frames,
        ):
            start = timing.start / timing.speed
            length = min(video.duration, timing.end) / timing.speed - start
            for time, poses in tracker.follow(frames):
                times.append(time)
                for id, pose in poses.items():
                    builder.add(id, time, pose)
                if on_progress:
                    on_progress((time - start) / length if length > 0 else 0.0)
        if not times:
            raise InputError(path, f"has no frames from {timing.start:g} s on; it is {video.duration:.1f} s long")
        tracks = [bridged(track, np.array(times)) for track in builder.tracks(times[-1] - start)]
        return Tracks.numbered(tracks, video.duration / timing.speed, self.source.layout)

    def _sampled(self, video: Video, timing: Timing) -> Iterator[Frame]:
        """The frames to estimate poses on, in real seconds."""
        pace = Pace(POSE_RATE)
        codec = video.track.stream.codec_context
        one_is_enough = self._many or codec.width * codec.height < _SMALL_PICTURE
        threads = 1 if one_is_enough else 0  # 0 is as many as there are cores
        for picture in video.pictures(timing.start, timing.end, threads):
            time = picture.time / timing.speed
            if pace.is_due(time):
                yield Frame(time, picture.frame.image, picture.frame.scale)
