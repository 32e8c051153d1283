"""Finding round trips in one person's motion: out from some pose and back to it, where the body stops or turns.

The numbers here were chosen on every second video of RepCount's, and on clips of people who do not exercise.
"""

from collections import deque
from itertools import islice
from typing import NamedTuple

import numpy as np

from stgcn.skeleton.layout import Layout
from stgcn.timeline.shapes import Shape, Shaper, lengths, offsets_from, travel
from stgcn.video.pace import Pace

PAUSE = 6.0
"""Seconds between two round trips that end a set of them."""

_RATE = 15  # poses a second that are looked at
_LONGEST = 12.0  # seconds
_REMEMBERED = 20.0  # seconds for which one can be repeated
_LEAST_DEPTH = 0.16

# As shares of a round trip's depth:
_CLOSURE = 0.5  # between its first pose and its last
_ONWARD = 0.03  # how much further the body may go in the poses after its end
_NEAR_HOME = 0.15  # it must be further out than this for its `briefest`
_WALKED = 5.0  # how far across the picture it may end
_AT_HOME = 0.04  # it begins with the last pose that is still this near

_DETOUR = 3.0  # times the way there and back: a longer path is an estimator's noise
_SHALLOW = 0.35  # of the depth of the one before: less is a wobble
_ALIKE = 0.5  # the cosine between two ways out


class Movement(NamedTuple):
    """What to look for."""

    briefest: float = 0.45
    """Seconds."""
    look_ahead: int = 3
    """Poses, to see that the body has stopped or turned."""
    inertia: float = 0.5
    """As for `Shaper`."""
    rise: float = 0.3
    """As for `offsets_from`."""


EXERCISE = Movement()
STRIDE = Movement(briefest=0.15, look_ahead=1, inertia=0.0)
HOP = STRIDE._replace(briefest=0.2, rise=3.0)
"""Hardly a change of shape."""


class RoundTrip(NamedTuple):
    start: float
    end: float
    depth: float
    """How far out the body goes, in body sizes."""
    repeats: bool
    """Whether it is like the one before, and not long after it."""


class RoundTripFinder:
    """It takes one pose at a time, and remembers only the last seconds."""

    def __init__(self, layout: Layout, movement: Movement = EXERCISE) -> None:
        self.movement = movement
        self._shaper = Shaper(layout, movement.inertia)
        self._pace = Pace(_RATE)
        self._shapes: deque[Shape] = deque()  # since the end of the last round trip
        self._last_end = -np.inf
        self._last_way_out = np.zeros((len(layout), 1))

    def push(self, time: float, keypoints: np.ndarray) -> RoundTrip | None:
        """Take the next (joints, channels). A round trip is given a moment after its end."""
        if not self._pace.is_due(time) or (shape := self._shaper.push(time, keypoints)) is None:
            return None
        self._shapes.append(shape)
        while self._shapes[0].time < shape.time - _LONGEST:
            self._shapes.popleft()
        return self._ending_at(len(self._shapes) - 1 - self.movement.look_ahead)

    def finish(self) -> RoundTrip | None:
        """One that ends as the recording does."""
        ends = range(len(self._shapes) - self.movement.look_ahead, len(self._shapes))
        return next(filter(None, map(self._ending_at, ends)), None)

    def _ending_at(self, end: int) -> RoundTrip | None:
        if end < 2:
            return None
        times = [shape.time for shape in self._shapes]
        shapes = np.array([shape.points for shape in self._shapes])
        offsets = offsets_from(shapes[end], shapes, self.movement.rise)
        distances = lengths(offsets)

        # The furthest pose, of those that have one like the last before them.
        has_a_start = np.minimum.accumulate(distances[:end]) <= _CLOSURE * distances[:end]
        depths = np.where(has_a_start, distances[:end], 0)
        turn = int(depths.argmax())
        depth = float(depths[turn])
        last_depth = lengths(self._last_way_out)
        is_a_wobble = times[turn] - self._last_end < PAUSE and depth < _SHALLOW * last_depth
        if depth < _LEAST_DEPTH or is_a_wobble:
            return None

        way_out = offsets[turn]
        onward = -(offsets[end:] * way_out).sum((1, 2)) / np.square(way_out).sum()
        above_home = (distances[:turn] - distances[:turn].min()) / depth
        leaving = int(np.flatnonzero(above_home <= _NEAR_HOME)[-1])
        path = lengths(np.diff(offsets[leaving : end + 1], axis=0)).sum()
        is_brief = times[end] - times[leaving] < self.movement.briefest
        if onward.max() > _ONWARD or is_brief or path > _DETOUR * 2 * depth:
            return None

        if travel(shapes[leaving], shapes[end]) > _WALKED * depth:
            return None

        start = max(int(np.flatnonzero(above_home <= _AT_HOME)[-1]), 2 * leaving - turn)
        is_remembered = times[start] - self._last_end < _REMEMBERED
        repeats = is_remembered and (way_out * self._last_way_out).sum(-1).mean() >= _ALIKE * depth * last_depth
        self._shapes = deque(islice(self._shapes, end, None))
        self._last_end = times[end]
        self._last_way_out = way_out
        return RoundTrip(times[start], times[end], depth, bool(repeats))
