"""Picking frames at a steady rate."""

import math


class Pace:
    """Picks, from rising times, about `rate` a second."""

    _EARLY = 0.2
    """How much of a period early a time may be. Without it, jitter would halve a rate that is just met."""

    def __init__(self, rate: float) -> None:
        self._period = 1 / rate
        self._due = -math.inf

    def is_due(self, time: float) -> bool:
        if time < self._due - self._EARLY * self._period:
            return False
        if time >= self._due + self._period:
            self._due = time  # after a gap, count afresh rather than catch up
        self._due += self._period
        return True
