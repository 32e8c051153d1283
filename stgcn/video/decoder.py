"""Turning a video track's packets into frames, past any that are damaged."""

from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile

import av

from stgcn.errors import InputError
from stgcn.limits import LIMITS
from stgcn.video.container import pixel_limit
from stgcn.video.geometry import Display, Orientation

_OVERSIZED_IN_A_ROW = 5
"""A damaged frame may claim any size. So many in a row that are too large mean it."""


class Decoder:
    """Decodes `stream`, of the video called `name`, on so many `threads`; 0 is one for each core."""

    def __init__(self, name: str, stream: av.VideoStream, threads: int) -> None:
        self._name = name
        self.stream = stream
        self._codec = stream.codec_context
        self._codec.options = {**pixel_limit()}
        self._codec.thread_count = threads
        self._codec.thread_type = "SLICE" if threads == 1 else "AUTO"
        self._is_hevc = self._codec.name == "hevc"
        if self._is_hevc:
            # It would drop all from a lost frame to the next keyframe. So told, it patches them up, and marks them.
            self._codec.flags |= av.codec.context.Flags.output_corrupt
        self._stated_aspect = float(stream.sample_aspect_ratio or 1)
        self._announced_aspect = 1.0
        self._display: Display | None = None
        self._oversized = 0
        self.failure: type[av.FFmpegError] | None = None
        """Why a packet was last refused, if any was."""

    def frames(self, packets: Iterable[av.Packet]) -> Iterator[av.VideoFrame]:
        """The frames in those of `packets` that are this track's."""
        own = (packet for packet in packets if packet.stream_index == self.stream.index)
        frames = chain.from_iterable(map(self._decode, chain(own, [None])))
        # Before the first keyframe there is nothing to patch a frame up from.
        return dropwhile(self._is_patched_up, frames)

    def is_glitched(self, decoded: av.VideoFrame) -> bool:
        """Whether the frame's own data is damaged, and not just that of one which it builds on."""
        return decoded.is_corrupt and not self._is_patched_up(decoded)

    def _is_patched_up(self, decoded: av.VideoFrame) -> bool:
        return self._is_hevc and decoded.is_corrupt

    def _decode(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        """The frames that are ready after `packet`. None ends the track, and gives those that were held back."""
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError as error:
            self.failure = type(error)
            self._check_size(error)
            return []  # players skip a damaged frame too
        if frames:
            self._oversized = 0
        return frames

    def _check_size(self, error: av.FFmpegError) -> None:
        """To a decoder, frames that outgrow the limit are errors like any other."""
        pixels = self._codec.width * self._codec.height
        has_forgotten_size = pixels == 0 and isinstance(error, av.ArgumentError)
        if has_forgotten_size or pixels > LIMITS["pixels"]:
            self._oversized += 1
        if self._oversized >= _OVERSIZED_IN_A_ROW:
            raise InputError(self._name, f"its frames grow outside the limit of {LIMITS['pixels']:,} pixels") from None

    def display_of(self, decoded: av.VideoFrame) -> Display:
        """How to show a frame. To be asked of each in turn, since what a keyframe says holds until the next."""
        if decoded.key_frame or self._display is None:
            matrix = decoded.side_data.get("DISPLAYMATRIX")
            orientation = Orientation() if matrix is None else Orientation.of(bytes(matrix))
            self._display = Display(self._pixel_aspect(), orientation)
        return self._display

    def _pixel_aspect(self) -> float:
        """The container's word overrules the codec's, until the codec announces a change."""
        previous = self._announced_aspect
        self._announced_aspect = float(self._codec.sample_aspect_ratio or 1)
        if self._display is None:
            return self._stated_aspect
        if self._announced_aspect == previous:
            return self._display.pixel_aspect
        return self._announced_aspect
