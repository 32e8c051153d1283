"""Which bytes of a file its packets account for. FFmpeg passes over the rest without a word, damage included."""

from array import array
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer

_BYTES_BETWEEN_PACKETS = {
    "matroska,webm": 256,
    "flv": 256,
    "avi": 1024,
    "mpegts": 1536,
    "mpeg": 4096,
    "asf": 4096,
    "ogg": 4096,
}
"""How much each container may put between two packets. MP4 is not here, since its index finds every packet."""
_WRAPPING = 0.06
"""What a container may add to a packet by cutting it into pieces, as a share of its size."""
_PADDED_SHARE = 0.1
"""With more than this share of its packets followed by spare bytes, a file is padded to a constant bit rate."""
_FEW_HOLES = 3
"""So few are no sign of padding, however short the file."""
_BARE_FORMATS = ("gif", "h264", "hevc")
"""These have nothing around their frames, so damage becomes part of one. Their own data never has `_ZEROS`."""
_ZEROS = bytes(1024)


class Hole(NamedTuple):
    """So many bytes that belong to no packet, and the time of the first picture after them."""

    size: int
    time: float


class Coverage:
    """Is shown the packets of all of `container`'s tracks, from wherever reading starts to wherever it stops."""

    def __init__(self, container: InputContainer) -> None:
        self._container = container
        self._positions = array("q")
        self._sizes = array("q")
        self._times = array("d")
        self._latest_of_track: dict[int, int] = {}
        self._is_bare = container.format.name in _BARE_FORMATS
        self.zeroed: list[Hole] = []
        """The runs of zeros inside packets."""

    def note(self, packet: av.Packet, time: float) -> None:
        """`time` is when the packet is shown; NaN if it is not of the picture."""
        if self._is_bare and (runs := bytes(packet).count(_ZEROS)):
            self.zeroed.append(Hole(runs * len(_ZEROS), time))
        if packet.pos is not None:
            self._latest_of_track[packet.stream_index] = len(self._positions)
            self._positions.append(packet.pos)
            self._sizes.append(packet.size)
            self._times.append(time)
        elif packet.stream_index in self._latest_of_track:
            # Of the packets that were stored together, only the first has a position.
            self._sizes[self._latest_of_track[packet.stream_index]] += packet.size

    def bytes_before(self) -> int:
        """How many come before the first packet, other than attached files."""
        attached = sum(len(stream.data or b"") for stream in self._container.streams.attachments)
        return min(self._positions, default=0) - attached

    def bytes_after(self) -> int:
        """How many come after the last packet."""
        if not self._positions or not self._container.size:
            return 0
        _, _, ends = self._in_file_order()
        return self._container.size - int(ends[-1])

    def holes(self) -> list[Hole]:
        """The places between packets that are more than the container's own bookkeeping."""
        allowed = _BYTES_BETWEEN_PACKETS.get(self._container.format.name)
        if allowed is None or not self._positions:
            return []
        order, starts, ends = self._in_file_order()
        spare = starts[1:] - ends[:-1]
        is_hole = spare > allowed + _WRAPPING * (ends - starts)[:-1]
        if is_hole.sum() > max(_FEW_HOLES, _PADDED_SHARE * len(is_hole)):
            return []

        times = np.array(self._times)[order]
        pictures = np.flatnonzero(~np.isnan(times))
        holes = []
        for before in np.flatnonzero(is_hole):
            following = np.searchsorted(pictures, before + 1)
            if following < len(pictures):
                holes.append(Hole(int(spare[before]), float(times[pictures[following]])))
        return holes

    def _in_file_order(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The order of the packets in the file, and where each of them starts and ends."""
        order = np.argsort(self._positions, kind="stable")
        starts = np.array(self._positions)[order]
        sizes = np.array(self._sizes)[order]
        # Tracks may be woven together, so a packet ends no sooner than its size after the end of the one before.
        total = np.cumsum(sizes)
        spare_before = np.maximum.accumulate(starts - (total - sizes))
        return order, starts, total + spare_before
