"""Turning scores into a label: pooling them over time, and saying `unknown` where none is good enough."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from stgcn.errors import UsageError, nearest
from stgcn.labels import UNKNOWN, label_key

if TYPE_CHECKING:
    from stgcn.network.model import Description

_RUNNER_UP = 0.3  # the score that a wanted label needs to be given in place of an unwanted one that beat it


class Decider:
    """Decides for one model. With `wanted`, only those labels are ever given; no score is changed by that."""

    def __init__(self, description: "Description", wanted: Sequence[str] | str | None = None) -> None:
        self.labels = description.labels
        self.restricted = bool(wanted)
        self._threshold = description.threshold
        self._log_salience = np.log(description.saliences)
        self._wanted = np.isin(self.labels, _as_spelt(wanted, self.labels) if wanted else self.labels)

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
        best = int(np.where(self._wanted, scores, -1).argmax())
        least = self._threshold
        if scores[best] < scores.max():
            least = max(least, _RUNNER_UP)
        label = self.labels[best] if scores[best] >= strictness * least else UNKNOWN
        return label, round(float(scores[best]), 4)

    def is_unwanted(self, scores: np.ndarray, strictness: float = 1.0) -> bool:
        """Whether these scores show a known action, but one that was not asked for."""
        best = int(scores.argmax())
        is_known = self.labels[best] != UNKNOWN and scores[best] >= strictness * self._threshold
        return bool(is_known and not self._wanted[best])

    def ranked(self, scores: np.ndarray) -> dict[str, float]:
        """The wanted labels' scores, the highest first."""
        shown = self._wanted & (scores > 0)
        return {self.labels[index]: round(float(scores[index]), 4) for index in np.argsort(-scores) if shown[index]}


def _as_spelt(wanted: Sequence[str] | str, labels: Sequence[str]) -> list[str]:
    """The labels meant, as the weights spell them. Commas separate them, unless a label has one in it."""
    spelling = {label_key(label): label for label in labels}
    names = []
    for text in map(str, [wanted] if isinstance(wanted, str) else wanted):
        names += [text] if label_key(text) in spelling else [part for part in text.split(",") if part.strip()]
    for name in names or [str(wanted)]:
        if label_key(name) not in spelling:
            raise UsageError(f"the weights have no label '{name}'; {nearest(name, labels)}")
    return [spelling[label_key(name)] for name in names]
