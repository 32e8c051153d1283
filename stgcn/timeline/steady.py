"""The label that a live person is shown with: quick to follow a new action, and slow to follow a flicker."""

from dataclasses import dataclass

from stgcn.labels import UNKNOWN

_DECISIVE = 0.6  # a new label with a lower score must lead twice running
_SURE = 0.5  # a score
_SETTLED = 1.5  # seconds of being sure, after which a label's end is news rather than flicker
_STALE = 2.0  # seconds without leading, after which a label is no longer worth keeping
_EVIDENCE = 0.3  # score x seconds of leading, that a label needs to replace one which has not settled
_LEAST_WEIGHT = 0.25  # what a lower score counts as, and so does `unknown`: it often comes between two actions
_LONGEST_STEP = 0.25  # seconds that one decision counts for, however long ago the one before was


@dataclass
class SteadyLabel:
    """Is told each decision about one person."""

    label: str | None = None
    _time: float = 0.0
    _sure_for: float = 0.0
    _behind_for: float = 0.0
    _leader: str | None = None  # the best label last time, whether or not it was shown
    _evidence: float = 0.0  # for the leader

    def update(self, time: float, best: str, score: float) -> bool:
        """Whether the label has changed."""
        step = min(time - self._time, _LONGEST_STEP)
        self._time = time
        leads_again = best == self._leader
        self._leader = best
        if not leads_again:
            self._evidence = 0.0

        if best == self.label:
            self._behind_for = 0.0
            if score >= _SURE:
                self._sure_for += step
            return False

        self._behind_for += step
        weight = _LEAST_WEIGHT if best == UNKNOWN else max(score, _LEAST_WEIGHT)
        self._evidence += weight * step
        is_convincing = score >= _DECISIVE or leads_again
        if not (is_convincing and self._gives_way_to(best)):
            return False
        self.label = best
        self._sure_for = 0.0
        self._behind_for = 0.0
        return True

    def _gives_way_to(self, best: str) -> bool:
        if self.label is None or self._behind_for >= _STALE:
            return True
        if self._sure_for >= _SETTLED and best != UNKNOWN:
            return True
        return self._evidence >= _EVIDENCE
