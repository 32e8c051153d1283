"""Which stretch of a recording is wanted, and how its times relate to real life."""

import math
from dataclasses import dataclass

from stgcn.errors import UsageError
from stgcn.limits import number


@dataclass(frozen=True)
class Timing:
    """`start` and `end` are the recording's own seconds. `speed` is how many times faster it really was.

    Tracks are in real seconds. The recording's own are turned into those on the way in, and back in the results.
    """

    start: float = 0.0
    end: float = math.inf
    speed: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "start", number(self.start, "--start", 0))
        object.__setattr__(self, "end", number(self.end, "--end", 0))
        object.__setattr__(self, "speed", number(self.speed, "--speed", 0.01, 100))
        if self.start >= self.end:
            raise UsageError("--start must be before --end")


WHOLE = Timing()
"""All of a recording, at its own speed."""
