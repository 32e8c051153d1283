"""How many of some clips were right, and how that is worded."""

from dataclasses import dataclass

import numpy as np

_FEWEST_FOR_A_PERCENTAGE = 20  # with fewer, one clip is worth over five points


@dataclass(frozen=True)
class Tally:
    right: int
    clips: int

    @classmethod
    def of(cls, is_right: np.ndarray) -> "Tally":
        return cls(int(is_right.sum()), len(is_right))

    @property
    def share(self) -> float:
        return self.right / self.clips

    @property
    def percentage(self) -> str | None:
        """None where the clips are too few for one to mean much."""
        if self.clips < _FEWEST_FOR_A_PERCENTAGE:
            return None
        return f"{self.share:.1%}"

    def __str__(self) -> str:
        counts = f"{self.right} of {self.clips}"
        return f"{self.percentage} ({counts})" if self.percentage else counts


def counted_clips(count: int) -> str:
    return "1 clip" if count == 1 else f"{count} clips"
