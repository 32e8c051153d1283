"""Opening a video file or stream, and saying truly why one cannot be opened."""

import stat
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from stgcn.errors import InputError
from stgcn.files import PathLike
from stgcn.limits import LIMITS
from stgcn.text import redacted

# Playlists and the like are left out: they would have FFmpeg open other files, or the network.
_FILE_FORMATS = (
    "mov,matroska,avi,gif,mpegts,mpeg,flv,asf,ogg,h264,hevc,m4v,mpegvideo,mjpeg,dv,mxf,ivf,yuv4mpegpipe,wav,mp3"
)
_FILE_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": _FILE_FORMATS,
    "resync_size": str(2**31 - 1),  # MPEG-TS: look for the next packet beyond damage of any length
}
_SIGNATURES = {
    "MP4": (4, b"ftyp"),
    "AVI": (8, b"AVI "),
    "Matroska": (0, b"\x1aE\xdf\xa3"),
    "GIF": (0, b"GIF8"),
    "ASF": (0, b"0&\xb2u"),
    "FLV": (0, b"FLV\x01"),
    "Ogg": (0, b"OggS"),
    "MPEG": (0, b"\0\0\x01\xba"),
    "MPEG-TS": (0, b"G@"),
}
"""Where each kind of file has which bytes."""
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
"""The mark of the part of an ASF (WMV) header that states the file's size."""
_START_LENGTH = 65536
"""How much of a file is read to find those."""

_STREAM_OPTIONS = {
    "rtsp_flags": "prefer_tcp",
    "analyzeduration": "500000",  # microseconds spent on a first look, which delay the first frame
    "live_start_index": "-1",  # join HLS at its newest segment
}
_SILENCE = 5.0
"""Seconds without data after which a stream counts as dropped."""
_SILENCE_BETWEEN_SEGMENTS = 20.0
"""The same for a playlist, which is silent until its next segment is whole: often for 10 s."""
PLAYLIST_FORMATS = ("hls", "dash")

# Before 19, PyAV refuses a file whose tags are not UTF-8 unless told not to.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


def open_file(path: PathLike) -> InputContainer:
    start = _first_bytes(path)
    _check_asf_size(path, start)
    address = f"file:{Path(path).absolute()}"  # or a colon in the name would make it a protocol
    try:
        container = av.open(address, options=_FILE_OPTIONS | pixel_limit(), **_ANY_TAGS)
        codecs = [stream.codec_context for stream in container.streams.video]
        if not all(codec.width for codec in codecs if codec):
            # FFmpeg forgets a size that is over the limit. With no decoder to use, it reads the header alone.
            container.close()
            container = av.open(address, options=_FILE_OPTIONS | {"codec_whitelist": "none"}, **_ANY_TAGS)
    except av.FFmpegError:
        raise InputError(path, _why_unreadable(start)) from None
    return container


def open_stream(url: str) -> InputContainer:
    options = _STREAM_OPTIONS | pixel_limit()
    try:
        container = av.open(url, options=options, timeout=_SILENCE, **_ANY_TAGS)
        if container.format.name in PLAYLIST_FORMATS:
            container.close()  # PyAV cannot change the timeout of what is open
            container = av.open(url, options=options, timeout=_SILENCE_BETWEEN_SEGMENTS, **_ANY_TAGS)
    except av.FFmpegError as error:
        raise InputError(redacted(url), f"cannot be opened: {error.strerror}") from None
    return container


def pixel_limit() -> dict[str, str]:
    """The option that keeps a decoder from spending memory on a frame that is too large."""
    return {"max_pixels": str(LIMITS["pixels"])}


def _first_bytes(path: PathLike) -> bytes:
    """Refuses whatever is not a readable file with something in it."""
    try:
        mode = Path(path).stat().st_mode
        if stat.S_ISDIR(mode):
            raise InputError(path, "a folder with no videos in it")
        if not stat.S_ISREG(mode):
            raise InputError(path, "is a pipe or a device, not a file")
        with Path(path).open("rb") as file:
            start = file.read(_START_LENGTH)
    except (FileNotFoundError, NotADirectoryError, ValueError):  # ValueError: a name that no file can have
        raise InputError(path, "no such file") from None
    except OSError as error:
        raise InputError(path, f"cannot be opened: {error.strerror}") from None
    if not start:
        raise InputError(path, "the file is empty")
    return start


def _check_asf_size(path: PathLike, start: bytes) -> None:
    """FFmpeg drops the stated length of an ASF file that lacks a twentieth of its bytes, so the cut would not show."""
    _, signature = _SIGNATURES["ASF"]
    found = start.find(_ASF_FILE_PROPERTIES)
    if not start.startswith(signature) or found < 0:
        return
    stated = int.from_bytes(start[found + 40 : found + 48], "little")
    flags = int.from_bytes(start[found + 88 : found + 92], "little")
    is_broadcast = flags & 1  # whose size was not known when the header was written
    size = Path(path).stat().st_size
    if not is_broadcast and size < 0.95 * stated:
        raise InputError(path, f"truncated: it ends after {size:,} of {stated:,} bytes")


def _why_unreadable(start: bytes) -> str:
    if not any(start[:16]):
        return "truncated or damaged: it starts with zeros, as an unfinished download does"
    for kind, (offset, signature) in _SIGNATURES.items():
        if start.startswith(signature, offset):
            return f"truncated or damaged: its {kind} header or index is incomplete"
    return "not a video, or in a format that is not read (MP4, MOV, MKV, WebM, AVI, MPEG-TS and GIF are)"
