"""Which moments of a clip make a window. Positions are fractional frame numbers, or `PADDING`."""

from typing import Literal

import numpy as np
from pydantic import Field

from stgcn.settings import Settings
from stgcn.skeleton.sequence import RATE

HOP = 0.2
"""Seconds between the moments at which a track is labelled."""

PADDING = -1.0
_HOPS_PER_WINDOW = 5  # a long window slides by a fifth of its length, where that is more than `HOP`

# Training crops, as shares of a whole clip or a full window. A draw over 1 leaves it uncropped.
_CLIP_CROP = (0.7, 1.1)
_WINDOW_CROP = (0.33, 1.4)
_OFF_CENTRE = 0.3  # how far a crop may lie from its window's middle, as a share of what was cropped off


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
        """(windows, frames), for windows that run from `starts` to `starts + spans`, at `speeds` times real speed."""
        if self.sampling == "whole_clip":
            return starts[:, None] + spans[:, None] * np.linspace(0, 1, self.frames)
        stride = self.seconds * RATE / self.frames
        offsets = np.arange(self.frames) * stride * np.reshape(speeds, (-1, 1))
        inside = offsets <= spans[:, None] + 1e-6
        return np.where(inside, starts[:, None] + offsets, PADDING)

    def sliding(self, frames: int, span: float) -> tuple[np.ndarray, float]:
        """The starts of windows along a clip, the last ending with it; and their span, less for a short clip."""
        span = min(span, frames - 1.0)
        last_start = frames - 1 - span
        hop = max(HOP * RATE, span / _HOPS_PER_WINDOW)
        return np.linspace(0, last_start, round(last_start / hop) + 1), span

    def random(self, frames: np.ndarray, speed: float, stutter: float, rng: np.random.Generator) -> np.ndarray:
        """(clips, frames): a training window in each clip of these lengths, cropped and warped.

        `speed` is how much the pace may vary, and `stutter` how uneven a whole clip's frames may be.
        """
        lengths = frames - 1.0
        if self.sampling == "whole_clip":
            return self._random_whole_clips(lengths, speed, stutter, rng)
        return self._random_seconds(lengths, speed, rng)

    def random_around(
        self, middles: np.ndarray, frames: np.ndarray, speed: float, rng: np.random.Generator
    ) -> np.ndarray:
        """(clips, frames): a training window centred on each of `middles`, in recordings of these lengths."""
        lengths = frames - 1.0
        speeds = np.exp(rng.uniform(-speed, speed, len(middles)))
        shares = rng.uniform(*_WINDOW_CROP, len(middles)).clip(max=1)
        spans = np.minimum(self.spans[0] * speeds * shares, lengths)
        return self.positions((middles - spans / 2).clip(0, lengths - spans), spans, speeds)

    def _random_whole_clips(
        self, lengths: np.ndarray, speed: float, stutter: float, rng: np.random.Generator
    ) -> np.ndarray:
        count = len(lengths)
        spans = lengths * rng.uniform(*_CLIP_CROP, count).clip(max=1)

        # How far through its span each frame is, from 0 to 1: somewhere between evenly spaced and scattered.
        even = np.linspace(0, 1, self.frames)
        scattered = np.sort(rng.random((count, self.frames)), axis=1)
        unevenness = stutter * rng.random((count, 1))
        progress = even + unevenness * (scattered - even)
        progress **= np.exp(rng.uniform(-speed, speed, (count, 1)))  # a slow start and a quick end, or the reverse

        starts = (lengths - spans) * rng.random(count)
        return starts[:, None] + spans[:, None] * progress

    def _random_seconds(self, lengths: np.ndarray, speed: float, rng: np.random.Generator) -> np.ndarray:
        count = len(lengths)
        speeds = np.exp(rng.uniform(-speed, speed, count))
        wanted = self.spans[0] * speeds
        full = np.minimum(wanted, lengths)
        centres = full / 2 + (lengths - full) * rng.random(count)

        spans = np.minimum(wanted * rng.uniform(*_WINDOW_CROP, count), full)
        shifts = (full - spans) * rng.uniform(-_OFF_CENTRE, _OFF_CENTRE, count)
        return self.positions(centres - spans / 2 + shifts, spans, speeds)
