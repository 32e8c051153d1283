"""The largest inputs that are accepted, each well above real use."""

from collections.abc import Sequence

from stgcn.errors import InputError

LIMITS = {
    "frames": 2_000_000,  # in one skeleton clip or video: 18 hours at 30 fps
    "bodies": 64,  # in one frame
    "joints": 512,
    "pixels": 8192 * 8192,  # in one frame
    "keypoints": 100_000_000,  # frames x bodies x joints of one clip
    "classes": 10_000,
    "bytes": 256 << 20,  # one clip's file, or one table, unpacked
    "times its packed size": 1_000,  # a whole archive, unpacked
}


def check_limit(what: str, count: float, source: object) -> None:
    """Refuse `source` if it has, or claims, too many of `what`."""
    if not 0 <= count <= LIMITS[what]:
        raise InputError(source, f"{count:,.0f} {what} is outside the limit of {LIMITS[what]:,}")


def check_clip(shape: Sequence[int], source: object) -> None:
    """Refuse a clip of (frames, bodies, joints) before any memory is spent on it."""
    frames, bodies, joints = shape
    for what, count in ("frames", frames), ("bodies", bodies), ("joints", joints):
        check_limit(what, count, source)
    check_limit("keypoints", frames * bodies * joints, source)
