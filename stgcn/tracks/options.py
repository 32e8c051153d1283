"""The options that say what an array of keypoints does not, as one value."""

from dataclasses import dataclass
from typing import Any, TypedDict

from stgcn.errors import UsageError, nearest
from stgcn.files import PathLike
from stgcn.limits import number
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import RATE
from stgcn.skeleton.visibility import Size

CHANNELS = ("xy", "xyc", "xyz", "xyzc")
DIRECTIONS = ("x", "y", "z", "minus_x", "minus_y", "minus_z")


class AxisKeywords(TypedDict, total=False):
    """The `KeypointOptions` that say what a pose's numbers mean."""

    channels: str | None
    up: str | None


class KeypointKeywords(AxisKeywords, total=False):
    """`KeypointOptions`, as the verbs take them."""

    layout: Layout | PathLike | None
    fps: float
    size: Size | None
    order: str | None


@dataclass(frozen=True)
class KeypointOptions:
    """Whatever is None follows from the keypoints themselves."""

    layout: Layout | PathLike | None = None
    """The joints: a layout, its name or its file."""
    fps: float = RATE
    size: Size | None = None
    """The picture's width and height, for keypoints that are fractions of it."""
    order: str | None = None
    """A letter for each axis: T frames, M people, V joints, C channels. Ours is TMVC, and MMAction2's MTVC."""
    channels: str | None = None
    """One of `CHANNELS`, in which c is the confidence."""
    up: str | None = None
    """One of `DIRECTIONS`: `minus_y` in a picture. `-y` may be written for it."""

    def __post_init__(self) -> None:
        self._set("fps", number(self.fps, "fps", 1, 10_000))
        if self.size is not None:
            self._set("size", _size(self.size))
        if self.order is not None:
            self._set("order", str(self.order).upper())
            if sorted(str(self.order)) not in (sorted("TVC"), sorted("TMVC")):
                raise UsageError(f"order must be the letters T, V, C and perhaps M, such as MTVC, not '{self.order}'")
        if self.channels is not None:
            self._set("channels", _one_of(CHANNELS, str(self.channels), "channels"))
        if self.up is not None:
            self._set("up", _one_of(DIRECTIONS, str(self.up).replace("-", "minus_").removeprefix("+"), "up"))

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)


def _size(given: Any) -> tuple[float, float]:
    """From (width, height), or text such as 640x480."""
    try:
        width, height = given.lower().split("x") if isinstance(given, str) else given
    except (TypeError, ValueError):
        raise UsageError(f"size must be a width and a height, not {given!r:.40}") from None
    return number(width, "the width", 1, 100_000), number(height, "the height", 1, 100_000)


def _one_of(choices: tuple[str, ...], given: str, name: str) -> str:
    if given.lower() not in choices:
        raise UsageError(f"{name} cannot be '{given}'; {nearest(given, choices)}")
    return given.lower()
