"""How long a video's header says that it is, and how far its tracks really reach."""

from dataclasses import dataclass
from enum import Enum, auto

import av
from av.container import InputContainer

_WITHOUT_LENGTH = ("mpegts", "mpeg", "ogg", "gif", "h264", "hevc", "m4v", "mpegvideo", "mjpeg", "mpjpeg")


class Covers(Enum):
    """What a length is the length of."""

    PICTURE = auto()
    LONGEST_TRACK = auto()
    """Which may be the sound."""
    NOTHING = auto()
    """The header states none, and FFmpeg guesses from what it finds. Damage shortens the guess too."""


@dataclass(frozen=True)
class Length:
    """`seconds` is 0 where nothing is known. It `is_final` if the header speaks for the whole file."""

    seconds: float
    covers: Covers
    is_final: bool = True


class Reach:
    """Is shown the packets of all tracks, and knows when the longest of them ends."""

    def __init__(self) -> None:
        # For each track, in its own ticks.
        self._latest_starts: dict[av.stream.Stream, int] = {}
        self._ends: dict[av.stream.Stream, int] = {}

    def note(self, packet: av.Packet) -> None:
        track = packet.stream
        if packet.pts is None or track is None:
            return
        since_previous = packet.pts - self._latest_starts.get(track, packet.pts)
        end = packet.pts + (packet.duration or since_previous)
        self._latest_starts[track] = packet.pts
        self._ends[track] = max(end, self._ends.get(track, end))

    def seconds(self) -> float:
        return max((float(end * (track.time_base or 0)) for track, end in self._ends.items()), default=0.0)


def stated_length(container: InputContainer, stream: av.VideoStream) -> Length:
    formats = container.format.name.split(",")
    tick = stream.time_base or 0
    of_stream = float((stream.duration or 0) * tick)
    of_container = (container.duration or 0) / av.time_base

    if "avi" in formats and stream.frames:
        # FFmpeg scales an AVI's `duration` down to what is left of the file.
        return Length(float(stream.frames * tick), Covers.PICTURE)
    if "mov" in formats:
        is_fragmented = stream.frames < len(stream.index_entries)  # each fragment describes only itself
        return Length(of_stream, Covers.PICTURE, is_final=not is_fragmented)
    if "matroska" in formats and (end := _tagged_end(stream)):
        start = float((stream.start_time or 0) * tick)
        return Length(end - start, Covers.PICTURE)

    seconds = max(of_stream or of_container, 0.0)
    if formats[0] in _WITHOUT_LENGTH or not seconds:
        return Length(seconds, Covers.NOTHING, is_final=False)
    return Length(seconds, Covers.LONGEST_TRACK)


def _tagged_end(stream: av.VideoStream) -> float | None:
    """When a Matroska track ends, if its tags say."""
    try:
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
    except (KeyError, ValueError):
        return None
    return hours * 3600 + minutes * 60 + seconds
