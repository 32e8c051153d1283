"""Many ragged clips in one flat tensor, from which windows are gathered."""

import math
import mmap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from stgcn.devices import send
from stgcn.skeleton.conversion import Conversion, conversion
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons

_LARGE_FILE = 1 << 28  # bytes
_ROUNDING = 0.01  # a position this many frames outside its clip is still in it
_BODY_COUNTS = 16  # about how many numbers of bodies there are for one size of batch


class Context(NamedTuple):
    """For each clip, the frames of its recording that lie before and after it in the rows; none for a trimmed clip."""

    before: np.ndarray
    after: np.ndarray


@dataclass(frozen=True, eq=False)
class Bank:
    """Clip i is `frames[i] * people[i]` rows of `rows` (rows, joints, channels), frame by frame, at `RATE`."""

    rows: Tensor
    starts: np.ndarray
    frames: np.ndarray
    people: np.ndarray
    conversion: Conversion[Tensor] | None = None
    """From the stored joints to the wanted ones, applied to each window."""
    mapping: mmap.mmap | None = None
    """The file behind a large `rows`. Its pages are let go after each batch, or they would all count as ours."""
    context: Context | None = None

    @classmethod
    def packed(cls, rows: np.ndarray, frames: np.ndarray, people: np.ndarray) -> "Bank":
        """From clips that lie end to end in `rows` already, as a store's do. Nothing is copied."""
        sizes = frames * people
        starts = np.cumsum(sizes) - sizes
        mapping = rows.base if isinstance(rows.base, mmap.mmap) and rows.nbytes > _LARGE_FILE else None
        return cls(torch.from_numpy(rows), starts, frames, people, mapping=mapping)

    @classmethod
    def of(cls, clips: Sequence[Skeletons]) -> "Bank":
        arrays = [clip.regular().keypoints for clip in clips]  # each (frames, people, joints, channels)
        frames = np.array([array.shape[0] for array in arrays])
        people = np.array([array.shape[1] for array in arrays])
        rows = np.concatenate([array.reshape(-1, *array.shape[2:]) for array in arrays], dtype=np.float32)
        return cls.packed(rows, frames, people)

    @cached_property
    def whole(self) -> "Bank":
        """With each clip's whole recording in its place."""
        if self.context is None:
            return self
        before, after = self.context
        starts = self.starts - before * self.people
        return replace(self, starts=starts, frames=before + self.frames + after, context=None)

    def converted(self, stored: Layout, wanted: Layout) -> "Bank":
        """The same clips, whose rows have the joints of `stored`, giving windows with the joints of `wanted`."""
        if stored.joints == wanted.joints:
            return self
        return replace(self, conversion=_on(self.rows.device, conversion(stored, wanted)))

    def resident(self, device: torch.device) -> "Bank":
        """On a CUDA device if it takes under half of the free memory; otherwise batches are streamed there."""
        if device.type != "cuda":
            return self
        free, _ = torch.cuda.mem_get_info(device)
        if self.rows.nbytes > free / 2:
            return self
        moved = None if self.conversion is None else _on(device, self.conversion)
        return replace(self, rows=self.rows.to(device), conversion=moved, mapping=None)

    def gather(self, clips: np.ndarray, positions: np.ndarray, people: int) -> Tensor:
        """Windows of `clips` at fractional frames (clips, time), with room for `people`.

        A position outside its clip gives an empty frame, and so does a person whom the clip lacks.
        """
        # The indices are worked out on the host. They all broadcast to (clips, people, time).
        positions = positions[:, None]
        person = np.arange(people)[:, None]
        last_frame = self.frames[clips, None, None] - 1
        people_in_clip = self.people[clips, None, None]
        exists = (positions > -_ROUNDING) & (positions < last_frame + _ROUNDING) & (person < people_in_clip)

        near_frame = np.rint(positions).clip(0, last_frame)
        far_frame = (near_frame + np.sign(positions - near_frame)).clip(0, last_frame)
        both_frames = np.stack([near_frame, far_frame]).astype(np.int64)
        indices = self.starts[clips, None, None] + both_frames * people_in_clip + person
        near, far = self._rows_at(np.where(exists, indices, 0))  # each (clips, people, time, joints, channels)

        towards_far = np.where(exists, np.abs(positions - near_frame), 0)
        factors = np.stack([towards_far, exists]).astype(np.float32)[..., None, None]
        far_share, real = send(factors, self.rows.device)  # in one copy
        both_seen = torch.minimum(near[..., -1:], far[..., -1:]) > 0  # any other joint is as in the nearer frame
        windows = torch.lerp(near, far, far_share * both_seen) * real
        if self.conversion is None:
            return windows
        return self.conversion(windows)

    def _rows_at(self, indices: np.ndarray) -> Tensor:
        """(*indices.shape, joints, channels)"""
        rows = self.rows.index_select(0, send(indices.ravel(), self.rows.device))
        if self.mapping is not None and hasattr(mmap, "MADV_DONTNEED"):
            self.mapping.madvise(mmap.MADV_DONTNEED)
        return rows.view(*indices.shape, *self.rows.shape[1:])


def _on(device: torch.device, joints: Conversion) -> Conversion[Tensor]:
    return Conversion(torch.as_tensor(joints.shares, device=device), torch.as_tensor(joints.at_least, device=device))


def present_bodies(counts: np.ndarray, people: int, device: torch.device) -> Tensor:
    """The indices into clips x people worth computing, for clips with `counts` people.

    Some absent ones round their number up, so that kernels and CUDA graphs are made for only a few shapes.
    """
    absent = (np.arange(people) >= counts[:, None]).ravel()
    present_first = np.argsort(absent, kind="stable")
    multiple = max(1, len(counts) // _BODY_COUNTS)
    kept = multiple * math.ceil(np.count_nonzero(~absent) / multiple)
    return send(present_first[:kept], device)
