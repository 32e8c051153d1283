"""Writing H.264 video that plays in a browser."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from stgcn.errors import StgcnError, UsageError
from stgcn.files import atomic
from stgcn.video.reader import Frame

_TICKS = 90_000
_CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}


def check_video_name(path: Path) -> Path:
    if path.suffix.lower() not in _CONTAINERS:
        raise UsageError(f"{path}: the name of a saved video must end in {', '.join(_CONTAINERS)}")
    return path


@contextmanager
def video_writer(path: Path, fps: float = 30, quality: int = 23) -> Iterator[Callable[[Frame], None]]:
    """Gives a function that takes frames, which keep their times. The file appears when the block ends well.

    `quality` is x264's CRF: lower is better.
    """
    kind = _CONTAINERS[check_video_name(path).suffix.lower()]
    with atomic(path) as partial:
        options = {} if kind == "matroska" else {"movflags": "+faststart"}
        with av.open(f"file:{partial.absolute()}", "w", kind, options) as container:
            rate = Fraction(min(fps, 240)).limit_denominator(1001)
            stream = container.add_stream("libx264", rate, {"preset": "superfast", "crf": str(quality), "bf": "0"})
            codec = stream.codec_context
            codec.pix_fmt, codec.time_base = "yuv420p", Fraction(1, _TICKS)
            first: float | None = None
            last = -1

            def write(frame: Frame) -> None:
                nonlocal first, last
                if first is None:
                    first = frame.time
                    codec.height, codec.width = (max(2, side // 2 * 2) for side in frame.image.shape[:2])
                picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame.image), "rgb24")
                last = max(last + 1, round((frame.time - first) * _TICKS))
                picture.pts, picture.time_base = last, Fraction(1, _TICKS)
                container.mux(stream.encode(picture))

            yield write
            if first is None:
                raise StgcnError(f"{path}: not written, since there were no frames")
            container.mux(stream.encode())
