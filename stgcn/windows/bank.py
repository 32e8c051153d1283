"""Many ragged clips in one flat tensor, from which windows are gathered."""

import mmap
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from stgcn.devices import send
from stgcn.skeleton.conversion import Conversion, conversion
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons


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

    @classmethod
    def packed(cls, rows: np.ndarray, frames: np.ndarray, people: np.ndarray) -> "Bank":
        mapping = rows.base if isinstance(rows.base, mmap.mmap) and rows.nbytes > 1 << 28 else None
        return cls(torch.from_numpy(rows), np.cumsum(frames * people) - frames * people, frames, people, None, mapping)

    @classmethod
    def of(cls, clips: Sequence[Skeletons]) -> "Bank":
        arrays = [clip.regular().keypoints for clip in clips]
        frames, people = np.array([array.shape[:2] for array in arrays]).T
        rows = np.concatenate([array.reshape(-1, *array.shape[2:]) for array in arrays], dtype=np.float32)
        return cls.packed(rows, frames, people)

    def converted(self, stored: Layout, wanted: Layout) -> "Bank":
        if stored.joints == wanted.joints:
            return self
        return replace(self, conversion=_on(self.rows.device, conversion(stored, wanted)))

    def resident(self, device: torch.device) -> "Bank":
        """On a CUDA device if it takes under half of the free memory; otherwise batches are streamed there."""
        if device.type != "cuda" or self.rows.nbytes > torch.cuda.mem_get_info(device)[0] / 2:
            return self
        moved = self.conversion and _on(device, self.conversion)
        return replace(self, rows=self.rows.to(device), conversion=moved, mapping=None)

    def gather(self, clips: np.ndarray, positions: np.ndarray, people: int) -> Tensor:
        """Windows of `clips` at fractional frames (clips, time). A position outside its clip gives an empty frame."""
        last, count = self.frames[clips, None, None] - 1, self.people[clips, None, None]
        person, positions = np.arange(people)[:, None], positions[:, None]
        exists = (positions > -0.01) & (positions < last + 0.01) & (person < count)
        near = np.rint(positions).clip(0, last)
        far = (near + np.sign(positions - near)).clip(0, last)
        index = (self.starts[clips, None, None] + np.stack([near, far]).astype(np.int64) * count + person) * exists
        factors = np.stack([np.abs(positions - near) * exists, exists]).astype(np.float32)[..., None, None]
        device = self.rows.device
        share, real = send(factors, device)
        a, b = self.rows.index_select(0, send(index.ravel(), device)).view(*index.shape, *self.rows.shape[1:])
        if self.mapping is not None and hasattr(mmap, "MADV_DONTNEED"):
            self.mapping.madvise(mmap.MADV_DONTNEED)
        windows = torch.lerp(a, b, share * (torch.minimum(a[..., -1:], b[..., -1:]) > 0)) * real
        if self.conversion is None:
            return windows
        return self.conversion(windows)


def _on(device: torch.device, joints: Conversion) -> Conversion[Tensor]:
    return Conversion(torch.as_tensor(joints.shares, device=device), torch.as_tensor(joints.at_least, device=device))


def present_bodies(counts: np.ndarray, people: int, device: torch.device) -> Tensor:
    """The indices into clips x people worth computing, for clips with `counts` people.

    Some absent ones round their number up, so that kernels and CUDA graphs are made for only a few shapes.
    """
    absent = (np.arange(people) >= counts[:, None]).ravel()
    present, step = np.count_nonzero(~absent), max(1, len(counts) // 16)
    return send(np.argsort(absent, kind="stable")[: present + -present % step], device)
