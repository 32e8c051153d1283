"""A copy of a video that a browser shows with the geometry and the times of our keypoints."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import av

from stgcn.files import atomic
from stgcn.parallel import ahead, progress
from stgcn.video.decoder import Decoder
from stgcn.video.geometry import Display, Orientation, Size
from stgcn.video.reader import Video
from stgcn.video.writer import video_writer

# What every browser plays.
_MP4_BRANDS = ("isom", "iso2", "iso4", "iso5", "iso6", "mp41", "mp42", "avc1", "M4V", "MSNV")
_PROFILES = ("Baseline", "Constrained Baseline", "Main", "High")
_PIXEL_FORMATS = ("yuv420p", "yuvj420p")
_SOUND_CODECS = ("aac", "mp3", "mp3float")
_MOST_PIXELS = 3840 * 2160
_AS_STORED = Display(pixel_aspect=1.0, orientation=Orientation())

_LENGTH_BYTES = 4  # before each NAL unit of a packet


@dataclass(frozen=True)
class Copy:
    """`size` is that of the picture in the keypoints' pixels, which may be more than the copy has."""

    size: Size
    fps: float


def write_copy(source: Path, path: Path) -> Copy:
    """The file as it is, with its sound, where that is surely safe. Anything else is encoded again."""
    with Video.file(source) as video:
        codec = video.track.stream.codec_context
        as_it_is = Copy(Size(codec.width, codec.height), video.fps)
        is_safe = _has_a_plain_header(video) and _has_plain_frames(video)
    if not is_safe:
        return _encode(source, path)
    with atomic(path) as partial:
        shutil.copyfile(source, partial)
    return as_it_is


def _encode(source: Path, path: Path) -> Copy:
    with (
        Video.file(source) as video,
        video_writer(path, video.fps) as write,
        closing(ahead(picture.frame for picture in video.pictures())) as frames,
    ):
        for number, frame in enumerate(progress(frames, total=round(video.duration * video.fps), desc="copying")):
            # The writer counts from its first frame, so a late one would make all the others early.
            write(frame if number else replace(frame, time=0.0))
    height, width = frame.image.shape[:2]
    return Copy(Size(width * frame.scale, height * frame.scale), video.fps)


def _has_a_plain_header(video: Video) -> bool:
    """Whether it is an MP4 of one 8-bit H.264 track that starts at 0, with sound that browsers know, if any."""
    container = video.container
    stream = video.track.stream
    codec = stream.codec_context
    sounds = [sound.codec_context for sound in container.streams.audio]
    return (
        container.metadata.get("major_brand", "").strip() in _MP4_BRANDS
        and len(container.streams.video) == 1
        and codec.name == "h264"
        and codec.profile in _PROFILES
        and codec.width * codec.height <= _MOST_PIXELS
        and stream.start_time == 0
        and container.start_time == 0
        and all(sound is not None and sound.name in _SOUND_CODECS for sound in sounds)
    )


def _has_plain_frames(video: Video) -> bool:
    """Whether all frames are there, upright, and of one size. Only keyframes can change that, so only they are read."""
    stream = video.track.stream
    size = (stream.codec_context.width, stream.codec_context.height)
    decoder = Decoder(video.name, stream, threads=1)
    plain_packets = 0

    def keyframes() -> Iterator[av.Packet]:
        nonlocal plain_packets
        for packet in video.track.packets():
            if packet.stream_index != stream.index:
                continue
            if packet.is_discard or not _is_whole(packet):  # browsers differ on edit lists, and stop at damage
                return
            plain_packets += 1
            if packet.is_keyframe:
                yield packet

    for frame in decoder.frames(keyframes()):
        is_plain = (
            (frame.width, frame.height) == size
            and frame.format.name in _PIXEL_FORMATS
            and not frame.interlaced_frame
            and decoder.display_of(frame) == _AS_STORED
        )
        if not is_plain:
            return False
    return plain_packets == stream.frames and decoder.failure is None


def _is_whole(packet: av.Packet) -> bool:
    """Whether the stated lengths of its NAL units add up to its own."""
    content = memoryview(packet)
    position = 0
    while position < len(content):
        length = int.from_bytes(content[position : position + _LENGTH_BYTES], "big")
        if not length:
            return False
        position += _LENGTH_BYTES + length
    return position == len(content)
