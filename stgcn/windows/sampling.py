"""Which moments of a clip make a window. Positions are fractional frame numbers; -1 is padding."""

from typing import Literal

import numpy as np
from pydantic import Field

from stgcn.settings import Settings
from stgcn.skeleton.sequence import RATE

HOP = 0.2
"""Seconds between the moments at which a track is labelled."""


class Window(Settings):
    """`seconds` keeps real speed and pads what is shorter; `whole_clip` stretches any clip over the frames.

    For `whole_clip`, `seconds` is the length of a typical training clip, used to slide along long recordings.
    """

    sampling: Literal["seconds", "whole_clip"] = "seconds"
    seconds: float = Field(2.0, ge=0.1, le=600)
    frames: int = Field(32, ge=4, le=2048)

    @property
    def spans(self) -> tuple[float, ...]:
        """The lengths, in stored frames, at which each moment is looked at. The shorter catches brief events."""
        full = self.seconds * RATE
        return (full, full / 2) if self.sampling == "seconds" else (full,)

    def positions(self, starts: np.ndarray, spans: np.ndarray, speeds: np.ndarray | float = 1.0) -> np.ndarray:
        """(windows, frames), for windows that run from `starts` to `starts + spans`."""
        if self.sampling == "whole_clip":
            return starts[:, None] + spans[:, None] * np.linspace(0, 1, self.frames)
        offsets = np.arange(self.frames) * (self.seconds * RATE / self.frames) * np.reshape(speeds, (-1, 1))
        return np.where(offsets <= spans[:, None] + 1e-6, starts[:, None] + offsets, -1.0)

    def sliding(self, frames: int, span: float) -> tuple[np.ndarray, float]:
        """The starts of windows along a clip, the last ending with it; and their span, less for a short clip."""
        span = min(span, frames - 1.0)
        room = frames - 1 - span
        return np.linspace(0, room, round(room / max(HOP * RATE, span / 5)) + 1), span

    def random(self, frames: np.ndarray, speed: float, stutter: float, rng: np.random.Generator) -> np.ndarray:
        """A training window in each clip of these lengths, cropped and warped.

        `speed` is how much the pace may vary, and `stutter` how uneven a whole clip's frames may be.
        """
        count, length = len(frames), frames - 1.0
        if self.sampling == "whole_clip":
            spans = length * rng.uniform(0.7, 1.1, count).clip(max=1)
            uneven = np.sort(rng.random((count, self.frames)), axis=1) - np.linspace(0, 1, self.frames)
            warp = np.linspace(0, 1, self.frames) + stutter * rng.random((count, 1)) * uneven
            warp **= np.exp(rng.uniform(-speed, speed, (count, 1)))
            return ((length - spans) * rng.random(count))[:, None] + spans[:, None] * warp
        speeds = np.exp(rng.uniform(-speed, speed, count))
        full = np.minimum(self.spans[0] * speeds, length)
        centres = full / 2 + (length - full) * rng.random(count)
        spans = np.minimum(self.spans[0] * speeds * rng.uniform(0.33, 1.4, count), full)
        return self.positions(centres - spans / 2 + (full - spans) * rng.uniform(-0.3, 0.3, count), spans, speeds)
