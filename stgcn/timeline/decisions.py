"""Turning scores into a label: pooling them over time, and saying `unknown` where none is good enough."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from stgcn.errors import UsageError, nearest
from stgcn.labels import UNKNOWN, label_key
from stgcn.limits import number

if TYPE_CHECKING:
    from stgcn.network.model import Description

_RUNNER_UP = 0.3  # the score that a wanted label needs to be given in place of an unwanted one that beat it


class Decider:
    """Decides for one model. Neither option changes a score.

    With `wanted`, only those labels are ever given. With a `threshold`, the best label is given exactly when it scores
    that much, even if `unknown` scores more.
    """

    def __init__(
        self, description: "Description", wanted: Sequence[str] | str | None = None, threshold: float | None = None
    ) -> None:
        self.labels = description.labels
        self.smoothing = description.smoothing
        self.restricted = bool(wanted)
        self._own_threshold = description.threshold
        self._given_threshold = checked_threshold(threshold)
        self._log_salience = np.log(description.saliences)
        self._wanted = np.isin(self.labels, as_spelt(wanted, self.labels) if wanted else self.labels)
        self._is_known = np.array(self.labels) != UNKNOWN

    @property
    def head_starts(self) -> np.ndarray:
        """(classes): the nats that each moment of a class gains, when segments are chosen."""
        return np.where(self._is_known, 0, self.smoothing.unknown)

    def importance(self, timeline: np.ndarray) -> np.ndarray:
        """(moments, classes) -> (moments): a moment counts for more when it is salient, and when it is sure."""
        salience = np.exp(timeline @ self._log_salience)
        sureness = timeline.max(1) ** 2
        return salience * sureness + 1e-12

    def pooled(self, timeline: np.ndarray) -> np.ndarray:
        """A clip's scores from its moments', in which action counts for more than the still time around it."""
        return np.average(timeline, axis=0, weights=self.importance(timeline))

    def decide(self, scores: np.ndarray, strictness: float = 1.0) -> tuple[str, float]:
        """The best label and its score; `unknown` where even that is under `strictness` times the threshold."""
        best = _best_of(scores, self._wanted)
        if self._given_threshold is not None:
            best_known = _best_of(scores, self._wanted & self._is_known)
            if self._wanted[best_known] and scores[best_known] >= self._given_threshold:
                return self.labels[best_known], round(float(scores[best_known]), 4)
            return UNKNOWN, round(float(scores[best]), 4)

        least = self._own_threshold
        if scores[best] < scores.max():
            least = max(least, _RUNNER_UP)
        label = self.labels[best] if scores[best] >= strictness * least else UNKNOWN
        return label, round(float(scores[best]), 4)

    def score_of(self, label: str, scores: np.ndarray) -> float:
        """The score to show beside `label`. Beside `unknown` it is the best, whether or not that is its own."""
        index = _best_of(scores, self._wanted) if label == UNKNOWN else self.labels.index(label)
        return round(float(scores[index]), 4)

    def is_ruled_out(self, scores: np.ndarray, strictness: float = 1.0) -> bool:
        """Whether these scores show a known action, which only the user's labels or threshold make `unknown`."""
        best = int(scores.argmax())
        is_known = self._is_known[best] and scores[best] >= strictness * self._own_threshold
        is_too_weak = scores[best] < (self._given_threshold or 0)
        return bool(is_known and (is_too_weak or not self._wanted[best]))

    def ranked(self, scores: np.ndarray) -> dict[str, float]:
        """The wanted labels' scores, the highest first."""
        shown = self._wanted & (scores > 0)
        return {self.labels[index]: round(float(scores[index]), 4) for index in np.argsort(-scores) if shown[index]}


def checked_threshold(threshold: float | None) -> float | None:
    return None if threshold is None else number(threshold, "--threshold", 0, 1)


def _best_of(scores: np.ndarray, eligible: np.ndarray) -> int:
    return int(np.where(eligible, scores, -1).argmax())


def as_spelt(wanted: Sequence[str] | str, labels: Sequence[str]) -> list[str]:
    """The labels meant, as the weights spell them. Commas separate them, unless a label has one in it."""
    spelling = {label_key(label): label for label in labels}
    names = []
    for text in map(str, [wanted] if isinstance(wanted, str) else wanted):
        names += [text] if label_key(text) in spelling else [part for part in text.split(",") if part.strip()]
    for name in names or [str(wanted)]:
        if label_key(name) not in spelling:
            raise UsageError(f"the weights have no label '{name}'; {nearest(name, labels)}")
    return [spelling[label_key(name)] for name in names]
