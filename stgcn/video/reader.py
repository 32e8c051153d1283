"""Reading a video as upright frames with square pixels and real times."""

import math
from collections.abc import Iterable, Iterator

import av
from av.container import InputContainer

from stgcn.errors import InputError
from stgcn.files import PathLike
from stgcn.limits import LIMITS, check_limit
from stgcn.video.clock import Clock
from stgcn.video.container import open_file
from stgcn.video.damage import Losses
from stgcn.video.decoder import Decoder
from stgcn.video.frame import Frame
from stgcn.video.geometry import Canvas, Display
from stgcn.video.length import stated_length
from stgcn.video.picture import Picture, Renderer
from stgcn.video.track import Track

_USUAL_FPS = 30
"""Taken for a video that states no rate; and the rate at which the limit on frames is one on time."""
_SEEKS_ROUGHLY = ("mpegts", "mpeg")
"""These have no index, and their clock may start again, so they are read from the top."""


class Video:
    """One pass over a video, called `name` in messages. Use it as a context manager, which closes `container`.

    Whatever is wrong with the video raises `InputError`. Frames come out on `canvas`, or else on the first one's.
    """

    def __init__(self, name: str, container: InputContainer, canvas: Canvas | None = None) -> None:
        self.name = name
        self.container = container
        try:
            self.track = Track(name, container)
        except InputError:
            container.close()
            raise
        stream = self.track.stream
        average_rate = stream.average_rate if stream.duration else None
        self.fps = float(average_rate or stream.guessed_rate or _USUAL_FPS)
        self.length = stated_length(container, stream)
        self.duration = self.length.seconds
        """Seconds: as the header states until the video has been read, then as found."""
        self._clock = Clock(stream, 1 / self.fps)
        self._renderer = Renderer(name, canvas) if canvas else None

    @classmethod
    def file(cls, path: PathLike) -> "Video":
        return cls(str(path), open_file(path))

    def __enter__(self) -> "Video":
        return self

    def __exit__(self, *error: object) -> None:
        self.container.close()

    @property
    def canvas(self) -> Canvas | None:
        return self._renderer.canvas if self._renderer else None

    def pictures(self, start: float = 0.0, end: float = math.inf, threads: int = 0) -> Iterator[Picture]:
        """The frames from `start` up to `end` seconds, decoded on so many `threads` (0 is one for each core).

        A video that stops short, or has lost a real share of that stretch, raises after its last good frame.
        """
        decoder = Decoder(self.name, self.track.stream, threads)
        seeks = start > 0 and self.duration > 0 and self.container.format.name not in _SEEKS_ROUGHLY
        if seeks:
            self._seek(start, decoder)

        losses = Losses(self.container, decoder, self._clock, from_the_top=not seeks)
        packets = _noted(self.track.packets(), losses)
        for count, decoded in enumerate(decoder.frames(packets), 1):
            picture = self._picture(decoded, decoder)
            losses.note_frame(decoded, picture.time)
            self._check_limits(count, picture.time)
            if picture.time >= end:
                break
            if picture.time >= start - 1e-6:
                yield picture
        else:
            losses.check_whole(self.name, self.length)
            self.duration = losses.end
        losses.check_between(self.name, start, end)

    def live_pictures(self, packets: Iterable[av.Packet]) -> Iterator[Picture]:
        """The frames in `packets`, which come from `track`. A broadcast has no end, and losses are part of it."""
        decoder = Decoder(self.name, self.track.stream, threads=1)  # more would hold frames back
        for decoded in decoder.frames(packets):
            yield self._picture(decoded, decoder)

    def _seek(self, time: float, decoder: Decoder) -> None:
        # The canvas is the first frame's, wherever reading starts.
        first = next(decoder.frames(self.track.packets()), None)
        if first is not None:
            self._renderer_for(first, decoder.display_of(first))
        self.track.seek(self._clock.timestamp(time))

    def _picture(self, decoded: av.VideoFrame, decoder: Decoder) -> Picture:
        display = decoder.display_of(decoded)
        return Picture(self._clock.tick(decoded), decoded, display, self._renderer_for(decoded, display))

    def _renderer_for(self, decoded: av.VideoFrame, display: Display) -> Renderer:
        if self._renderer is None:
            self._renderer = Renderer(self.name, Canvas.around(display.size_of(decoded)))
        return self._renderer

    def _check_limits(self, count: int, time: float) -> None:
        check_limit("frames", count, self.name)
        longest = LIMITS["frames"] / _USUAL_FPS
        if time > longest:
            hours = f"{time / 3600:,.1f} hours is outside the limit of {longest / 3600:,.1f}"
            raise InputError(self.name, f"a frame at {hours}")


def _noted(packets: Iterable[av.Packet], losses: Losses) -> Iterator[av.Packet]:
    for packet in packets:
        losses.note_packet(packet)
        yield packet


def read_frames(path: PathLike) -> list[Frame]:
    """Every frame of a video file that is short enough to hold in memory."""
    with Video.file(path) as video:
        return [picture.frame for picture in video.pictures()]
