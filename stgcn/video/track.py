"""Finding the video among a container's tracks, and handing out the packets."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

import av
from av.container import InputContainer

from stgcn.errors import InputError
from stgcn.limits import check_limit

# Tracks are compared by their first packets: this many of video, or this many in all if that comes sooner.
_VIDEO_PACKETS_COMPARED = 60
_PACKETS_COMPARED = 2000
_STILL_SHARE = 1 / 8
"""A track with fewer new pictures than this share of the busiest track's is a cover or a row of thumbnails."""


class Track:
    """The moving picture in `container`, which is called `name` in messages. Refuses a container without one."""

    def __init__(self, name: str, container: InputContainer) -> None:
        self._name = name
        self._container = container
        self._unread = _demux(self._name, self._container)
        self._read_ahead: deque[av.Packet] = deque()
        self.stream = self._choose()

    def packets(self) -> Iterator[av.Packet]:
        """The packets of all tracks, since the others tell how much of the file is there."""
        while self._read_ahead:
            yield self._read_ahead.popleft()
        yield from self._unread

    def seek(self, timestamp: int) -> None:
        """Go to the last keyframe up to `timestamp`."""
        try:
            self._container.seek(timestamp, stream=self.stream)
        except av.FFmpegError:
            raise InputError(self._name, "truncated or damaged: the start that was asked for is missing") from None
        self._read_ahead.clear()
        self._unread = _demux(self._name, self._container)

    def _choose(self) -> av.VideoStream:
        cover = av.stream.Disposition.attached_pic
        candidates = [stream for stream in self._container.streams.video if not stream.disposition & cover]
        if not candidates:
            raise self._refusal("has no video, only sound or data")
        stream = candidates[0] if len(candidates) == 1 else self._first_that_moves(candidates)
        if stream.codec_context is None:
            raise self._refusal("its video codec is not supported")
        check_limit("pixels", stream.codec_context.width * stream.codec_context.height, self._name)
        check_limit("frames", max(stream.frames, 0), self._name)
        return stream

    def _first_that_moves(self, candidates: list[av.VideoStream]) -> av.VideoStream:
        """Few containers mark a still as such, or count their frames, so this looks at the packets."""
        pictures: dict[int, set[int]] = {stream.index: set() for stream in candidates}
        compared = 0
        for packet in islice(self._unread, _PACKETS_COMPARED):
            self._read_ahead.append(packet)
            if packet.stream_index in pictures:
                pictures[packet.stream_index].add(hash(bytes(packet)))  # a still that is repeated counts once
                compared += 1
            if compared == _VIDEO_PACKETS_COMPARED:
                break

        busiest = max(candidates, key=lambda stream: len(pictures[stream.index]))
        still = max(1, _STILL_SHARE * len(pictures[busiest.index]))
        return next((stream for stream in candidates if len(pictures[stream.index]) > still), busiest)

    def _refusal(self, reason: str) -> InputError:
        """A file that is cut within its header seems to lack a track or a codec. Having no packets gives it away."""
        if next(self.packets(), None) is None:
            return InputError(self._name, "truncated or damaged: it ends before its first frame")
        return InputError(self._name, reason)


def _demux(name: str, container: InputContainer) -> Iterator[av.Packet]:
    try:
        # PyAV ends with an empty packet for each track, which a decoder would take for the end of the video.
        yield from (packet for packet in container.demux() if packet.size)
    except (av.InvalidDataError, av.EOFError, IndexError):
        return  # what follows cannot be made out; whether that matters depends on how much it is
    except av.FFmpegError as error:
        raise InputError(name, f"truncated or damaged: {error.strerror}") from None
