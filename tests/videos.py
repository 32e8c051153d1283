"""Video files made in the many ways that cameras and editors make them."""

from fractions import Fraction

import av
import cv2
import numpy as np
from av.bitstream import BitStreamFilterContext

from stgcn.video.reader import Video

_CODEC_OPTIONS = {
    "libx264": {"preset": "veryfast", "crf": "18"},
    "libx265": {"preset": "ultrafast", "crf": "18", "x265-params": "log-level=none"},
    **{codec: {"qmin": "4", "qmax": "4"} for codec in ("mjpeg", "mpeg4", "mpeg2video", "wmv2")},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
}
_SAMPLE_RATE = 32_000


def moving_pattern(count, grain=0):
    """Blotches of colour, 128x96, that slide sideways. `grain` makes each frame take a fair number of bytes."""
    rng = np.random.default_rng(0)
    pattern = cv2.resize(rng.integers(20, 220, (4, 5, 3), np.uint8), (128, 96))
    return [np.roll(pattern, shift, 1) + rng.integers(0, grain + 1, (96, 128, 1), np.uint8) for shift in range(count)]


def make_video(
    path,
    images,
    codec="libx264",
    *,
    codec_options=None,
    container_options=None,
    first_frame=0,
    numbers=None,
    aspect=None,
    matrix=None,
    sound=None,
    sound_seconds=0,
    first_track=None,
):
    """Write RGB `images` at 30 a second, counted from `first_frame` or else given their `numbers`.

    `matrix` is a display matrix's (a, b, c, d), `sound` a codec, and `first_track` another video's (codec, images).
    """
    with av.open(f"file:{path}", "w", options=container_options) as container:
        tracks = []
        if first_track:
            other_codec, other_images = first_track
            tracks.append((_video_stream(container, other_codec, other_images[0]), _frames(other_images)))
        if images:
            stream = _video_stream(container, codec, images[0], codec_options)
            tracks.append((stream, _frames(images, numbers or range(first_frame, first_frame + len(images)))))
        if aspect:
            stream.codec_context.sample_aspect_ratio = aspect
        if matrix:
            a, b, c, d = (entry << 16 for entry in matrix)
            stream.set_display_matrix([a, b, 0, c, d, 0, 0, 0, 1 << 30])
        if sound:
            tracks.append((container.add_stream(sound, _SAMPLE_RATE, bit_rate=64_000), [_silence(sound_seconds)]))
        container.start_encoding()
        for track, frames in tracks:
            for frame in [*frames, None]:
                container.mux(track.encode(frame))
    return path


def _video_stream(container, codec, image, options=None):
    stream = container.add_stream(codec, 30, _CODEC_OPTIONS.get(codec, {}) | (options or {}))
    stream.codec_context.height, stream.codec_context.width = image.shape[:2]
    stream.codec_context.pix_fmt = {"mjpeg": "yuvj420p", "gif": "rgb8"}.get(codec, "yuv420p")
    return stream


def _frames(images, numbers=None):
    for number, image in zip(numbers or range(len(images)), images):
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
        frame.pts = number
        frame.time_base = Fraction(1, 30)
        yield frame


def _silence(seconds):
    frame = av.AudioFrame.from_ndarray(np.zeros((1, _SAMPLE_RATE * seconds), np.float32), "fltp", "mono")
    frame.sample_rate = _SAMPLE_RATE
    frame.pts = 0
    return frame


def copy_packets(source, target, skip=0, bitstream="null"):
    """Put the picture of `source`, less its first `skip` packets, through a bitstream filter into another container."""
    with av.open(source) as old, av.open(target, "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        rewrite = BitStreamFilterContext(bitstream, old.streams.video[0])
        packets = [packet for packet in old.demux(video=0) if packet.size]
        for packet in packets[skip:]:
            for rewritten in rewrite.filter(packet):
                rewritten.stream = stream
                new.mux(rewritten)
    return target


def pictures_of(path, **options):
    with Video.file(path) as video:
        return list(video.pictures(**options))
