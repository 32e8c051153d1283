"""Writing H.264 video that plays in a browser."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av

from stgcn.errors import UsageError, WriteError
from stgcn.files import atomic
from stgcn.video.frame import Frame
from stgcn.video.geometry import Canvas

_CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
_TICKS_PER_SECOND = 90_000
_HIGHEST_FPS = 240
"""Some files state their clock's rate as their frame rate, and players would believe it."""


def check_video_name(path: Path) -> Path:
    if path.suffix.lower() not in _CONTAINERS:
        raise UsageError(f"{path}: the name of a saved video must end in {', '.join(_CONTAINERS)}")
    return path


@contextmanager
def video_writer(path: Path, fps: float = 30, quality: int = 23) -> Iterator[Callable[[Frame], None]]:
    """Gives a function that takes frames. The file appears when the block ends well; `WriteError` says if it cannot.

    Frames keep their times, so `fps` is only what the header states. Those of another size than the first are fitted
    to it. `quality` is x264's CRF: lower is better.
    """
    check_video_name(path)
    with atomic(path) as partial:
        encoder = _Encoder(path, partial, fps, quality)
        try:
            yield encoder.write
            encoder.finish()
        finally:
            encoder.abandon()


class _Encoder:
    """Writes to `partial` what is to become `path`."""

    def __init__(self, path: Path, partial: Path, fps: float, quality: int) -> None:
        self._path = path
        self._canvas: Canvas | None = None
        self._first_time = 0.0
        self._latest_tick = -1

        kind = _CONTAINERS[path.suffix.lower()]
        # With its index first, an MP4 plays while it is still loading.
        container_options = {} if kind == "matroska" else {"movflags": "+faststart"}
        codec_options = {"preset": "superfast", "crf": str(quality), "bf": "0"}
        rate = Fraction(min(fps, _HIGHEST_FPS)).limit_denominator(1001)
        with self._as_write_error():
            self._container = av.open(f"file:{partial.absolute()}", "w", kind, container_options)
            self._stream = self._container.add_stream("libx264", rate, codec_options)
        self._stream.codec_context.pix_fmt = "yuv420p"
        self._stream.codec_context.time_base = Fraction(1, _TICKS_PER_SECOND)

    def write(self, frame: Frame) -> None:
        canvas = self._canvas or self._begin_with(frame)
        picture = av.VideoFrame.from_ndarray(canvas.place(frame.image), "rgb24")
        tick = round((frame.time - self._first_time) * _TICKS_PER_SECOND)
        self._latest_tick = max(tick, self._latest_tick + 1)  # timestamps must rise
        picture.pts = self._latest_tick
        picture.time_base = Fraction(1, _TICKS_PER_SECOND)
        with self._as_write_error():
            self._container.mux(self._stream.encode(picture))

    def finish(self) -> None:
        if self._canvas is None:
            raise WriteError(f"{self._path}: not written, since there were no frames")
        with self._as_write_error():
            self._container.mux(self._stream.encode())
            self._container.close()

    def abandon(self) -> None:
        """Let go of the file, without hiding the error that is the reason for it."""
        with suppress(av.FFmpegError):
            self._container.close()

    def _begin_with(self, frame: Frame) -> Canvas:
        height, width = frame.image.shape[:2]
        self._canvas = Canvas(width, height)
        self._first_time = frame.time
        # Colour is stored for blocks of 2x2 pixels, so the sides must be even.
        self._stream.codec_context.width = max(2, width // 2 * 2)
        self._stream.codec_context.height = max(2, height // 2 * 2)
        return self._canvas

    @contextmanager
    def _as_write_error(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise WriteError(f"{self._path}: cannot be written: {error.strerror}") from None
