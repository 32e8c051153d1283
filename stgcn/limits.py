"""The largest inputs that are accepted, each well above real use, and the checks of numbers that users give."""

import math
from collections.abc import Sequence
from typing import Any

from stgcn.errors import InputError, UsageError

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
    check_limit("frames", frames, source)
    check_limit("bodies", bodies, source)
    check_limit("joints", joints, source)
    check_limit("keypoints", frames * bodies * joints, source)


def number(value: Any, name: str, low: float, high: float = math.inf) -> float:
    """The option `name` as a float, whether it came as a number, a tensor or text. It must be from `low` to `high`."""
    try:
        converted = float(value)
    except (TypeError, ValueError, OverflowError):
        converted = math.nan
    if not low <= converted <= high:
        allowed = f"from {low:g} to {high:g}" if high < math.inf else f"of {low:g} or more"
        raise UsageError(f"{name} must be a number {allowed}, not {value!r:.40}")
    return converted
