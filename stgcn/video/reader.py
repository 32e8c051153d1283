"""Decoding a video into upright frames with square pixels and real timestamps."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from stgcn.errors import StgcnError
from stgcn.files import PathLike, visible_files
from stgcn.limits import LIMITS, check_limit

SUFFIXES = frozenset(
    f".{name}" for name in ("3gp asf avi flv gif m2ts m4v mkv mov mp4 mpeg mpg mts ogv ts webm wmv").split()
)
LONGEST_SIDE = 1920
"""Larger frames are shrunk to this: the pose models look at 256 px crops."""
# Before 19, PyAV refuses a file whose tags are not UTF-8 unless told not to.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
# Playlists and the like would have FFmpeg open other files, or the network.
_CONTAINERS = (
    "mov,matroska,avi,gif,mpegts,mpeg,flv,asf,ogg,h264,hevc,m4v,mpegvideo,mjpeg,dv,mxf,ivf,yuv4mpegpipe,wav,mp3"
)


@dataclass
class Frame:
    """An RGB picture at a time in seconds. `scale` turns its pixels into those of the source.

    `captured` is when a live frame arrived, by `time.perf_counter`.
    """

    time: float
    image: np.ndarray
    scale: float = 1.0
    captured: float = 0.0


class Picture:
    """A decoded frame that is converted to RGB only if somebody looks at it."""

    def __init__(self, time: float, decoded: av.VideoFrame, aspect: float, converter: VideoReformatter) -> None:
        self.time, self._decoded, self._aspect, self._converter = time, decoded, aspect, converter
        self.captured = perf_counter()

    @cached_property
    def frame(self) -> Frame:
        width, height = self._decoded.width * self._aspect, self._decoded.height
        scale = max(1.0, max(width, height) / LONGEST_SIDE)
        size = max(1, round(width / scale)), max(1, round(height / scale))
        image: np.ndarray = self._converter.reformat(self._decoded, *size, "rgb24", threads=1).to_ndarray()
        if turns := round(self._decoded.rotation / 90) % 4:
            image = cv2.rotate(image, _TURNS[turns])
        return Frame(self.time, np.ascontiguousarray(image), scale, self.captured)


class Video:
    """One pass over a video file or stream. Use it as a context manager."""

    def __init__(self, name: str, address: str, options: dict[str, str], timeout: float | None = None) -> None:
        self.name = name
        try:
            self._container = av.open(address, options=options, timeout=timeout, **_ANY_TAGS)
        except av.FFmpegError as error:
            raise StgcnError(f"{name}: {_why_unreadable(address, error)}") from None
        try:
            self._stream = self._video_stream()
        except StgcnError:
            self._container.close()
            raise
        stream = self._stream
        self.fps = float((stream.duration and stream.average_rate) or stream.guessed_rate or 30)
        self.duration = _stated_duration(stream, self._container)
        """Seconds: as the header states until the video has been read, then as found."""

    @classmethod
    def file(cls, path: PathLike) -> "Video":
        file = Path(path)
        if not file.is_file():
            raise StgcnError(f"{path}: {'a folder with no videos in it' if file.is_dir() else 'no such file'}")
        if not file.stat().st_size:
            raise StgcnError(f"{path}: the file is empty")
        options = {"protocol_whitelist": "file", "format_whitelist": _CONTAINERS, "max_pixels": str(LIMITS["pixels"])}
        return cls(str(path), f"file:{file.absolute()}", options)

    def _video_stream(self) -> av.VideoStream:
        cover = av.stream.Disposition.attached_pic
        stream = next((s for s in self._container.streams.video if not s.disposition & cover), None)
        if stream is None:
            raise StgcnError(f"{self.name}: has no video, only sound or data")
        if stream.codec_context is None:
            raise StgcnError(f"{self.name}: its video codec is not supported")
        check_limit("pixels", stream.codec_context.width * stream.codec_context.height, self.name)
        check_limit("frames", max(stream.frames, 0), self.name)
        stream.codec_context.options = {"max_pixels": str(LIMITS["pixels"])}
        return stream

    def __enter__(self) -> "Video":
        return self

    def __exit__(self, *error: object) -> None:
        self._container.close()

    def pictures(
        self, start: float = 0.0, end: float = math.inf, threads: int = 0, endless: bool = False
    ) -> Iterator[Picture]:
        """The frames from `start` up to `end`. A file that stops short raises, after its last good frame."""
        stream, converter = self._stream, VideoReformatter()
        stream.thread_type, stream.thread_count = ("SLICE" if threads == 1 else "AUTO"), threads
        aspect = float(stream.sample_aspect_ratio or 1)
        origin = float(stream.start_time * stream.time_base) if stream.start_time and stream.time_base else 0.0
        step, time, shift, count = 1 / self.fps, -math.inf, 0.0, 0
        if start > 0 and self.duration and stream.time_base and self._container.format.name not in ("mpegts", "mpeg"):
            self._container.seek(int((start + origin) / stream.time_base), stream=stream)
        for count, decoded in enumerate(self._decode(), 1):
            stamp = None if decoded.pts is None else decoded.time - origin + shift
            if stamp is None or stamp <= time:  # missing, or a clock that started again
                expected = max(time + step, 0.0)
                shift += expected - stamp if stamp is not None and stamp < time - 1 else 0.0
                stamp = expected
            time = stamp
            check_limit("frames", 0 if endless else max(count, time * 30), self.name)
            if time >= end:
                return
            if time >= start - 1e-6:
                yield Picture(time, decoded, aspect, converter)
        if not count:
            raise StgcnError(f"{self.name}: truncated or damaged: no frame can be decoded")
        found = time + max(step, float((decoded.duration or 0) * (decoded.time_base or 0)))
        whole = stream.frames and self._packets >= stream.frames
        if not whole and found < self.duration - max(0.25, 3 * step):
            raise StgcnError(f"{self.name}: truncated: it ends at {found:.1f} s of {self.duration:.1f} s")
        self.duration = found

    def _decode(self) -> Iterator[av.VideoFrame]:
        self._packets = 0
        try:
            for packet in self._container.demux(self._stream):
                self._packets += packet.size > 0
                try:
                    yield from packet.decode()
                except av.InvalidDataError:
                    continue  # players skip a damaged frame too
        except (av.FFmpegError, IndexError) as error:
            raise StgcnError(f"{self.name}: truncated or damaged: {getattr(error, 'strerror', error)}") from None


def read_frames(path: PathLike) -> list[Frame]:
    """Every frame of a video file that is short enough to hold in memory."""
    with Video.file(path) as video:
        return [picture.frame for picture in video.pictures()]


def _stated_duration(stream: av.VideoStream, container: Any) -> float:
    """The picture's own length; the container's would include a longer sound track."""
    if container.format.name == "avi" and stream.frames and stream.time_base:
        return float(stream.frames * stream.time_base)  # FFmpeg scales `duration` down to what is left of the file
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    try:
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
    except (KeyError, ValueError):
        return container.duration / av.time_base if container.duration and len(container.streams) == 1 else 0.0
    return hours * 3600 + minutes * 60 + seconds - float((stream.start_time or 0) * (stream.time_base or 0))


def _why_unreadable(address: str, error: av.FFmpegError) -> str:
    if not address.startswith("file:") or isinstance(error, PermissionError):
        return f"cannot be opened: {error.strerror}"
    with Path(address.removeprefix("file:")).open("rb") as file:
        start = file.read(12)
    is_video = start[4:8] == b"ftyp" or start[8:12] == b"AVI " or start[:4] in (b"\x1aE\xdf\xa3", b"GIF8")
    return "truncated or damaged: its index is missing" if is_video else "not a video"


class Pace:
    """Picks, from rising times, about `rate` a second."""

    def __init__(self, rate: float) -> None:
        self._period, self._due = 1 / rate, -math.inf

    def is_due(self, time: float) -> bool:
        if time < self._due - 0.2 * self._period:
            return False
        self._due = (self._due if time < self._due + self._period else time) + self._period
        return True


def find_videos(paths: Iterable[PathLike]) -> Iterator[Path]:
    """Files as they are given, and for a folder the videos below it."""
    for path in map(Path, paths):
        found = [file for file in visible_files(path) if file.suffix.lower() in SUFFIXES] if path.is_dir() else []
        yield from found or [path]
