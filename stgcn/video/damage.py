"""Noticing which stretches of a video are lost, and refusing one that has lost much.

A decoder's errors are not enough. FFmpeg passes over bytes that it cannot make out, and a gap in time alone may be a
pause in a screen recording. So a frame is lost if it comes out glitched, if its packet gives no frame, or if time and
bytes are missing at the same place.
"""

import logging
import math
from array import array
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

from stgcn.errors import InputError
from stgcn.text import some
from stgcn.video.clock import Clock
from stgcn.video.coverage import Coverage
from stgcn.video.decoder import Decoder
from stgcn.video.length import Covers, Length, Reach

log = logging.getLogger(__name__)

# Up to this many seconds, or frames if that is longer, a loss is a glitch and a wrong length is rounding.
_GLITCH_SECONDS = 0.25
_GLITCH_FRAMES = 3
_TOLERATED_SHARE = 0.05
"""A video that has lost more of its length, or of its bytes where no length is known, is refused."""
_PLACEHOLDER_BYTES = 16
"""A packet this small may only say that the picture stays as it is, and give no frame."""
_HEADER_BYTES = 8192
"""How much a sound container may put before its first packet, or after its last."""
_STRETCHES_NAMED = 3


class Stretch(NamedTuple):
    start: float
    end: float


class Losses:
    """Is shown every packet and frame of one pass over a video, and then judges it.

    `from_the_top` is false if the pass began with a seek.
    """

    def __init__(self, container: InputContainer, decoder: Decoder, clock: Clock, from_the_top: bool) -> None:
        self._container = container
        self._decoder = decoder
        self._stream = decoder.stream
        self._clock = clock
        self._step = clock.step
        self._from_the_top = from_the_top
        self._glitch = max(_GLITCH_SECONDS, _GLITCH_FRAMES * clock.step)

        self._video_packets = 0
        self._starts_with_keyframe = False
        self._is_encrypted = False
        self._coverage = Coverage(container)
        self._reach = Reach()

        self._shown = array("d")
        self._keyframes = array("d")
        self._latest_frame: av.VideoFrame | None = None
        self._glitched: list[float] = []
        self._awaited: dict[int, float] = {}
        """The time of each packet whose frame has not come out, by its timestamp."""
        self._incomplete: list[float] = []
        """The time of each packet that the container knows to lack a piece."""

    def note_packet(self, packet: av.Packet) -> None:
        """Takes a packet of any track."""
        self._reach.note(packet)
        if packet.stream_index != self._stream.index:
            self._coverage.note(packet, math.nan)
            return

        time = self._clock.time_of(packet)
        self._coverage.note(packet, time)
        if not self._video_packets:
            self._starts_with_keyframe = packet.is_keyframe
        self._video_packets += 1
        if packet.is_corrupt:
            self._incomplete.append(time)
        if not self._shown and packet.has_sidedata("encryption_info"):
            self._is_encrypted = True

        is_meant_to_show = not packet.is_discard and packet.size > _PLACEHOLDER_BYTES  # an edit may hide frames
        if is_meant_to_show and packet.pts is not None:
            self._awaited[packet.pts] = time

    def note_frame(self, decoded: av.VideoFrame, time: float) -> None:
        if not self._shown:
            self._note_first_frame(time)
        if decoded.key_frame:
            self._keyframes.append(time)
        self._shown.append(time)
        self._latest_frame = decoded
        if decoded.pts is not None:
            self._awaited.pop(decoded.pts, None)
        if self._decoder.is_glitched(decoded):
            self._glitched.append(time)

    def _note_first_frame(self, time: float) -> None:
        """A recording may begin between keyframes, or need some frames to build up its picture. That is no loss."""
        beginning_is_broken = self._starts_with_keyframe and self._decoder.failure is not None
        if not beginning_is_broken:
            self._awaited = {stamp: due for stamp, due in self._awaited.items() if due > time}

    @property
    def end(self) -> float:
        """When the latest frame ends."""
        ticks = self._latest_frame.duration if self._latest_frame else 0
        lasts = float((ticks or 0) * (self._stream.time_base or 0))
        return self._shown[-1] + max(self._step, lasts)

    def check_whole(self, name: str, length: Length) -> None:
        """Once the packets have run out: refuse a video that has no frames, or stops short."""
        if self._is_encrypted:
            raise InputError(name, "is encrypted, so only the player that it was made for can show it")
        if not self._shown and self._decoder.failure is av.PatchWelcomeError:
            raise InputError(name, "its variant of the video codec is not supported")
        if not self._shown:
            raise InputError(name, "truncated or damaged: no frame can be decoded")

        if not length.is_final and self._is_much(self._coverage.bytes_after()):
            raise InputError(name, f"truncated or damaged: nothing can be read after {self.end:.1f} s")

        zeroed = self._coverage.zeroed
        if self._is_much(sum(hole.size for hole in zeroed)):
            raise InputError(name, f"truncated or damaged: it has only zeros at {max(zeroed).time:.1f} s")

        missing = self._seconds_missing(length)
        if missing <= self._glitch:
            return
        if self._container.format.name == "avi" and (holes := self._coverage.holes()):
            # An AVI's frames are timed by counting them, so a hole in it shows only at the end.
            raise InputError(name, f"damaged: {missing:.1f} s are lost, from {max(holes).time:.1f} s on")
        raise InputError(name, f"truncated or damaged: it ends at {self.end:.1f} s of {length.seconds:.1f} s")

    def _seconds_missing(self, length: Length) -> float:
        has_every_packet = length.is_final and 0 < self._stream.frames <= self._video_packets
        if has_every_packet or length.covers is Covers.NOTHING:
            return 0.0
        if length.covers is Covers.PICTURE:
            return length.seconds - self.end
        return length.seconds - max(self.end, self._reach.seconds())

    def check_between(self, name: str, start: float, end: float) -> None:
        """Refuse a video that has lost a real share of the seconds from `start` to `end`, and warn of a lesser loss."""
        self._check_beginning(name)
        stretches = _merged(_clipped(self._lost_frames() + self._skipped_stretches(), start, end))
        lost = sum(stretch.end - stretch.start for stretch in stretches)
        if lost <= self._glitch:
            return

        length = min(end, max(self.end, stretches[-1].end)) - start
        places = [f"{place.start:.1f} to {place.end:.1f} s" for place in _merged(stretches, within=self._glitch)]
        reason = f"damaged: {lost:.1f} s of {length:.1f} s cannot be decoded ({some(places, _STRETCHES_NAMED)})"
        if lost > _TOLERATED_SHARE * length:
            raise InputError(name, reason)
        log.warning(f"{name}: {reason}; the rest was read")

    def _check_beginning(self, name: str) -> None:
        """Times count from the first packet that is found, so a loss before that shows only in bytes."""
        starts_late = (self._container.start_time or 0) / av.time_base > self._glitch
        has_index = "mov" in self._container.format.name
        if not self._from_the_top or not starts_late or has_index:
            return
        unread = self._coverage.bytes_before()
        if self._is_much(unread):
            raise InputError(name, f"damaged: its first {unread:,} bytes cannot be decoded")

    def _is_much(self, unread_bytes: int) -> bool:
        size = self._container.size or math.inf
        return unread_bytes > max(_HEADER_BYTES, _TOLERATED_SHARE * size)

    def _lost_frames(self) -> list[Stretch]:
        if not self._awaited and not self._glitched:
            return []
        shown = np.array([-math.inf, *self._shown, math.inf])
        # Measured, because the stated rate of interlaced video may count its fields.
        step = float(np.median(np.diff(self._shown))) if len(self._shown) > 1 else self._step

        # A second field, or a frame that is only there for others to refer to, lies close to one that is shown.
        awaited = np.array(list(self._awaited.values()))
        following = np.searchsorted(shown, awaited)
        distance = np.minimum(awaited - shown[following - 1], shown[following] - awaited)
        undecoded = awaited[distance > 0.75 * step].tolist()
        return [Stretch(time, time + step) for time in undecoded + self._glitched]

    def _skipped_stretches(self) -> list[Stretch]:
        """The gaps between frames at which bytes were passed over, or never arrived."""
        shown = np.array(self._shown)
        if self._from_the_top:
            shown = np.insert(shown, 0, -self._step)  # so that a late first frame is a gap too
        before = shown[:-1]
        after = shown[1:]
        is_gap = after - before > 1.5 * self._step
        if not is_gap.any():
            return []

        def has_any(times: list[float]) -> np.ndarray:
            # Packets are stored out of the order in which they are shown, so `times` may be off by a few frames.
            ordered = np.sort(times)
            return np.searchsorted(ordered, before - self._glitch) < np.searchsorted(ordered, after + self._glitch)

        has_hole = has_any([hole.time for hole in self._coverage.holes()])
        # Where two recordings were joined, a packet seems incomplete too. But there the picture starts afresh.
        is_torn = has_any(self._incomplete) & ~np.isin(after, self._keyframes)
        is_lost = is_gap & (has_hole | is_torn)
        return [Stretch(start + self._step, end) for start, end in zip(before[is_lost], after[is_lost])]


def _clipped(stretches: list[Stretch], start: float, end: float) -> list[Stretch]:
    """The parts of `stretches` that lie between `start` and `end`."""
    parts = [Stretch(max(stretch.start, start), min(stretch.end, end)) for stretch in stretches]
    return [part for part in parts if part.start < part.end]


def _merged(stretches: list[Stretch], within: float = 0.0) -> list[Stretch]:
    """`stretches` in order, with those joined that are `within` so many seconds of each other."""
    merged: list[Stretch] = []
    for stretch in sorted(stretches):
        if merged and stretch.start <= merged[-1].end + within:
            merged[-1] = Stretch(merged[-1].start, max(merged[-1].end, stretch.end))
        else:
            merged.append(stretch)
    return merged
