"""Rising times in seconds, from timestamps that may be missing, repeated or started again."""

import math
from fractions import Fraction

import av

_RESTART = 1.0
"""A timestamp that falls back by more seconds than this starts a new count, as where two recordings were joined."""


class Clock:
    """Times the frames of `stream` from its start. `step` is the usual number of seconds between two of them."""

    def __init__(self, stream: av.VideoStream, step: float) -> None:
        self.time = -math.inf
        """That of the latest frame."""
        self.step = step
        self._time_base = stream.time_base or Fraction(0)
        self._origin = float((stream.start_time or 0) * self._time_base)
        self._shift = 0.0
        self._shift_before_restart: float | None = None

    def tick(self, decoded: av.VideoFrame) -> float:
        """The time of the next frame."""
        expected = max(self.time + self.step, 0.0)
        if decoded.pts is None:
            self.time = expected
            return self.time

        elapsed = self.seconds(decoded.pts) - self._origin
        self._follow_restarts(elapsed, expected)
        stated = elapsed + self._shift
        self.time = stated if stated > self.time else expected
        return self.time

    def seconds(self, ticks: int) -> float:
        """By the stream's time base, since the frames that a decoder held back to the end may lack their own."""
        return ticks * self._time_base.numerator / self._time_base.denominator

    def _follow_restarts(self, elapsed: float, expected: float) -> None:
        stated = elapsed + self._shift
        if stated < self.time - _RESTART:
            self._shift_before_restart = self._shift
            self._shift += expected - stated
        elif stated > expected + _RESTART and self._shift_before_restart is not None:
            # After damage, a decoder may let an old frame out late. If the old count goes on, that was all it was.
            if abs(elapsed + self._shift_before_restart - expected) < _RESTART:
                self._shift = self._shift_before_restart
            self._shift_before_restart = None

    def time_of(self, packet: av.Packet) -> float:
        """When the frame in a packet is meant to be shown; for want of a timestamp, right after the latest one."""
        if packet.pts is None:
            return max(self.time + self.step, 0.0)
        return self.seconds(packet.pts) - self._origin + self._shift

    def timestamp(self, time: float) -> int:
        """A time in the stream's own ticks, to seek to."""
        return int((time + self._origin) / self._time_base)
