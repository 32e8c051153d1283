"""Converting a decoded frame of any pixel format and colour space to RGB."""

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

# Colour spaces go by their numbers in ITU-T H.273. FFmpeg decodes them all, but its scaler converts only these.
_SCALER_CONVERTS = frozenset({0, 1, 2, 4, 5, 6, 7, 9})
_RESERVED = 3
# What the Y, Cg and Co planes are multiplied by. The reversible kinds double the chroma, and leave the top bits free.
_YCGCO_GAINS = {8: (1, 1, 1), 16: (4, 2, 2), 17: (2, 1, 1)}
_YCGCO_TO_RGB = np.array([[1, -1, 1], [1, 1, 0], [1, -1, -1]])


def to_rgb(decoded: av.VideoFrame, width: int, height: int, scaler: VideoReformatter) -> np.ndarray:
    """`decoded` as (height, width, 3) bytes. One `scaler` should serve a whole video: it is slow to set up."""
    if decoded.format.name.startswith("yaf32"):
        decoded = decoded.reformat(format="grayf32le")  # the scaler aborts the process on the direct way

    space = decoded.colorspace
    if space in _YCGCO_GAINS and not decoded.format.is_rgb:
        return _from_ycgco(decoded, width, height, scaler)

    if space in _SCALER_CONVERTS:
        read_as = None
    elif space == _RESERVED:
        read_as = Colorspace.DEFAULT
    else:
        # The rest are wide-gamut relatives of BT.2020, whose matrix gives their brightness, and nearly their hues.
        read_as = Colorspace.BT2020
    rgb = scaler.reformat(decoded, width, height, "rgb24", src_colorspace=read_as, dst_colorspace=read_as, threads=1)
    return rgb.to_ndarray()


def _from_ycgco(decoded: av.VideoFrame, width: int, height: int, scaler: VideoReformatter) -> np.ndarray:
    # Told that both sides have the same colour space, the scaler only resizes the planes and widens their range.
    resized = scaler.reformat(
        decoded,
        width,
        height,
        "yuv444p",
        src_colorspace=Colorspace.DEFAULT,
        dst_colorspace=Colorspace.DEFAULT,
        dst_color_range=ColorRange.JPEG,
        threads=1,
    )
    planes = np.dstack(list(resized.to_ndarray()))  # (height, width, 3)
    matrix = _YCGCO_TO_RGB * _YCGCO_GAINS[decoded.colorspace]
    offset = -matrix @ (0, 128, 128)  # chroma is stored about the middle of its range
    return cv2.transform(planes, np.column_stack([matrix, offset]).astype(np.float32))
