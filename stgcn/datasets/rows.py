"""A store's file of rows while it is being made. It is never mapped, so it can be moved or deleted at any moment."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

DTYPE = np.dtype("<f4")
_BLOCK = 1 << 12  # rows that are written or changed at once, so that a long clip is never copied whole
_DIGEST_LENGTH = 16


class RowFile:
    """Clip after clip, each (frames, people, joints, channels). Close it when done."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("w+b")
        self._starts = [0]  # in bytes, with the end of the last clip
        self.shapes: list[tuple[int, ...]] = []
        self.digests: list[str] = []
        """Clips with the same keypoints have the same digest."""

    def close(self) -> None:
        self._file.close()

    def append(self, keypoints: np.ndarray) -> None:
        digest = hashlib.sha256()
        for start in range(0, len(keypoints), _BLOCK):
            block = np.ascontiguousarray(keypoints[start : start + _BLOCK], DTYPE)
            self._file.write(block.data)
            digest.update(block.data)
        self._starts.append(self._starts[-1] + keypoints.size * DTYPE.itemsize)
        self.shapes.append(keypoints.shape)
        self.digests.append(digest.hexdigest()[:_DIGEST_LENGTH])

    def read(self, clip: int) -> np.ndarray:
        """Only once every clip is appended."""
        self._file.seek(self._starts[clip])
        content = self._file.read(self._starts[clip + 1] - self._starts[clip])
        return np.frombuffer(content, DTYPE).reshape(self.shapes[clip])

    def change(self, function: Callable[[np.ndarray], np.ndarray]) -> None:
        """Replace all (rows, joints, channels) by `function` of them, in place."""
        for clip, (_, _, joints, channels) in enumerate(self.shapes):
            digest = hashlib.sha256()
            block_size = _BLOCK * joints * channels * DTYPE.itemsize
            end = self._starts[clip + 1]
            for start in range(self._starts[clip], end, block_size):
                self._file.seek(start)
                rows = np.frombuffer(self._file.read(min(block_size, end - start)), DTYPE)
                changed = function(rows.reshape(-1, joints, channels)) + 0.0  # so that -0 has the digest of 0
                block = np.ascontiguousarray(changed, DTYPE)
                self._file.seek(start)
                self._file.write(block.data)
                digest.update(block.data)
            self.digests[clip] = digest.hexdigest()[:_DIGEST_LENGTH]
