"""Giving out a video's frames at the pace at which they were filmed."""

import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from time import perf_counter

import av

from stgcn.parallel import ahead
from stgcn.video.picture import Picture
from stgcn.video.reader import Video

_CATCH_UP = 1.1
"""How much faster than life waiting frames are played, so that a delay wears off. Their times stay true."""
_JITTER = 0.25
"""Seconds of silence, or of delay, that are too short to matter."""
_SILENCES_KEPT = 30.0
"""Seconds for which a silence is expected to come again."""
_LONGEST_STEP = 2.0
"""Seconds. A longer step between timestamps may be a jump of the sender's clock, so it is not waited out."""
_BUFFERED_PACKETS = 4000
"""Over half a minute of picture and sound. They wait undecoded, which takes little memory."""


def play_recording(video: Video, stop: threading.Event) -> Generator[Picture, None, None]:
    """Each frame of a video that is all there, when its time has come. `stop` cuts a wait short."""
    started = None
    for picture in video.pictures(threads=1):
        if started is None:
            started = perf_counter() - picture.time
        picture.captured = started + picture.time
        _wait_until(picture.captured, stop)
        yield picture


def play_broadcast(video: Video, stop: threading.Event) -> Generator[Picture, None, None]:
    """The frames of a live stream, evenly spaced even if they arrive in bursts, and timed from the first.

    A frame is passed on as soon as its distance from the one before allows, so a steady stream is not delayed at all.
    """
    has_timestamps = av.format.Flags.no_timestamps not in av.format.Flags(video.container.format.flags)
    buffer = _Buffer()
    with closing(buffer.fill_from(video.track.packets())) as packets:
        time = 0.0
        previous_stamp = None
        due = perf_counter()
        for picture in video.live_pictures(packets):
            # FFmpeg makes up 25 a second for a stream without timestamps, such as MJPEG. Its arrivals say more.
            stamp = picture.time if has_timestamps else buffer.arrived
            step = 0.0 if previous_stamp is None else stamp - previous_stamp
            previous_stamp = stamp
            if step > _LONGEST_STEP:
                step = max(_LONGEST_STEP, min(step, perf_counter() - due))
            time += step

            if has_timestamps and not buffer.is_behind():
                due += step / _CATCH_UP
            due = max(due, perf_counter())
            _wait_until(due, stop)
            picture.time = time
            picture.captured = due
            yield picture


def _wait_until(moment: float, stop: threading.Event) -> None:
    stop.wait(max(0.0, moment - perf_counter()))


class _Buffer:
    """Takes in packets as fast as they come, and knows how long they have been waiting."""

    def __init__(self) -> None:
        self.arrived = perf_counter()
        """When the packet that was last handed out came in."""
        self._latest_arrival = self.arrived
        self._silences: deque[tuple[float, float]] = deque()
        """When each recent silence ended, and how long it was."""
        self._longest_silence = 0.0

    def fill_from(self, packets: Iterable[av.Packet]) -> Generator[av.Packet, None, None]:
        with closing(ahead(self._receive(packets), _BUFFERED_PACKETS)) as received:
            for arrived, packet in received:
                self.arrived = arrived
                yield packet

    def is_behind(self) -> bool:
        """Whether more is waiting than is needed to bridge the sender's silences. This is what bounds the delay."""
        now = perf_counter()
        silence = max(self._longest_silence, now - self._latest_arrival)
        return now - self.arrived > 2 * silence + _JITTER  # twice, as one burst may come right after another

    def _receive(self, packets: Iterable[av.Packet]) -> Iterator[tuple[float, av.Packet]]:
        for packet in packets:
            now = perf_counter()
            silence = now - self._latest_arrival
            if silence > _JITTER:
                self._silences.append((now, silence))
            while self._silences and now - self._silences[0][0] > _SILENCES_KEPT:
                self._silences.popleft()
            self._longest_silence = max((length for _, length in self._silences), default=0.0)
            self._latest_arrival = now
            yield now, packet
