"""A live session, into which a caller pushes pictures or keypoints."""

import math
from numbers import Integral
from time import perf_counter
from typing import Any, Self, Unpack

import numpy as np

from stgcn.errors import StgcnError, UsageError, check_keywords
from stgcn.files import PathLike
from stgcn.limits import number
from stgcn.network.scoring import Scorer
from stgcn.pose.source import Tracker
from stgcn.skeleton.identities import Identities
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import LONGEST_INTERVAL
from stgcn.skeleton.visibility import Size
from stgcn.timeline.decisions import Decider
from stgcn.timeline.live import LiveLabeller
from stgcn.timeline.results import FrameResult
from stgcn.tracks.extraction import POSE_RATE, Extractor
from stgcn.tracks.given import KeypointReader
from stgcn.tracks.linking import identify
from stgcn.tracks.options import AxisKeywords, KeypointOptions
from stgcn.video.frame import Frame
from stgcn.video.pace import Pace

_TOO_SLOW_RUNNING = 3  # so many steps too long to show motion, and never a shorter one, are not in seconds


class Session:
    """One camera's state. Push either pictures or keypoints; `time` is in seconds, and by default the clock's."""

    def __init__(self, scorer: Scorer, decider: Decider, extractor: Extractor) -> None:
        self._model = scorer.model
        self._labeller = LiveLabeller(scorer, decider)
        self._clock = _Clock()

        self._extractor = extractor
        self._tracker: Tracker | None = None
        self._pose_pace = Pace(POSE_RATE)

        self._identities = Identities()
        self._reader: KeypointReader | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._tracker:
            self._tracker.close()

    def push(self, image: np.ndarray, time: float | None = None, rgb: bool = False) -> FrameResult:
        """The next picture: (height, width, 3) bytes, in OpenCV's order BGR unless `rgb`."""
        if not isinstance(image, np.ndarray) or image.shape[2:] != (3,) or image.dtype != np.uint8 or not image.size:
            raise StgcnError("a frame must be a uint8 array of shape (height, width, 3)")
        in_rgb = image if rgb else image[..., ::-1]
        own = in_rgb.copy()  # the tracker compares it with the next, which the caller may put in the same buffer
        return self.push_frame(Frame(self._clock.tick(time), own))

    def push_frame(self, frame: Frame) -> FrameResult:
        """The next frame from one of our own sources. Between two poses, the last is shown again."""
        if self._pose_pace.is_due(frame.time):
            self._tracker = self._tracker or self._extractor.tracker()
            self._labeller.observe(frame.time, self._tracker.update(frame), self._extractor.source.layout)
        return self._labeller.result(frame.time, frame)

    def push_keypoints(
        self,
        keypoints: Any,
        time: float | None = None,
        layout: Layout | PathLike | None = None,
        size: Size | None = None,
        **axes: Unpack[AxisKeywords],
    ) -> FrameResult:
        """The next frame's ([people,] joints, channels) or MediaPipe result, with the people in any order; or None.

        The other arguments are `KeypointOptions`. What they leave open is settled by the first person pushed.
        """
        check_keywords(axes, AxisKeywords.__annotations__)
        options = KeypointOptions(layout, size=size, **axes)
        if self._reader is None or self._reader.given != options:
            self._reader = KeypointReader(options, self._model.layout, self._model.description.dims)
        skeletons = self._reader.frames([keypoints])
        now = self._clock.tick(time)
        self._labeller.observe(now, identify(self._identities, now, skeletons.keypoints[0]), skeletons.layout)
        return self._labeller.result(now)


class _Clock:
    """The time of each push: the caller's own, once checked, or else the seconds since the session began."""

    def __init__(self) -> None:
        self._started = perf_counter()
        self._last = -math.inf
        self._slow_steps = 0
        self._in_seconds = False

    def tick(self, time: float | None) -> float:
        if time is None:
            self._last = max(perf_counter() - self._started, self._last + 1e-6)
            return self._last
        now = number(time, "time", -1e18, 1e20)
        if now <= self._last:
            raise StgcnError(f"times must rise, and {time} does not come after {self._last}")
        if self._last > -math.inf:
            self._check_unit(now - self._last, is_a_count=isinstance(time, Integral))
        self._last = now
        return now

    def _check_unit(self, step: float, is_a_count: bool) -> None:
        if step <= LONGEST_INTERVAL and not is_a_count:
            self._in_seconds = True
        elif not self._in_seconds:
            self._slow_steps += 1
            if self._slow_steps >= _TOO_SLOW_RUNNING:
                raise UsageError(f"these frames are {step:g} s apart: give time in seconds, not milliseconds or frames")
