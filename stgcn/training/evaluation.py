"""What the scores of a dataset's clips add up to."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stgcn.labels import UNKNOWN
from stgcn.text import write_csv
from stgcn.timeline.agreement import Agreement
from stgcn.training.charts import draw_confusion, draw_timelines
from stgcn.training.tally import Tally

NOBODY = "(nobody)"
"""The guess for a clip in which no pose was found."""
CONFUSION_FILE = "confusion.png"
SCORES_FILE = "scores.csv"
TIMELINE_FILE = "timeline.png"


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The arrays have an entry for each clip. Accuracies are fractions."""

    labels: tuple[str, ...]
    names: np.ndarray
    truths: np.ndarray
    guesses: np.ndarray
    scores: np.ndarray
    """(clips, labels)"""
    trained_on: np.ndarray
    """Whether the weights record that they were trained on the clip."""
    copied: np.ndarray
    """For weights that keep no such record: whether the dataset has the clip in its training split too."""
    unreadable: tuple[str, ...] = ()
    too_unsure: int = 0
    """In a closed benchmark each clip gets its best class. `classify` would call so many of them `unknown`."""
    timeline: Agreement | None = None
    """Of the whole recordings, if the clips are stretches of any."""

    @property
    def clips(self) -> int:
        return len(self.names)

    @property
    def correct(self) -> np.ndarray:
        return np.asarray(self.truths == self.guesses)

    @property
    def in_top5(self) -> np.ndarray:
        best = np.argsort(-self.scores, axis=1)[:, :5]
        is_among_best = (np.array(self.labels, object)[best] == self.truths[:, None]).any(1)
        return self.correct | (is_among_best & ~np.isin(self.guesses, (NOBODY, UNKNOWN)))

    @property
    def top1(self) -> float:
        return float(self.correct.mean())

    @property
    def top5(self) -> float:
        return float(self.in_top5.mean())

    @property
    def class_tallies(self) -> dict[str, Tally]:
        correct = self.correct
        return {truth: Tally.of(correct[self.truths == truth]) for truth in self._in_order(self.truths)}

    @property
    def per_class(self) -> dict[str, dict[str, float]]:
        return {truth: _figures(tally) for truth, tally in self.class_tallies.items()}

    @property
    def class_mean(self) -> float:
        return float(np.mean([tally.share for tally in self.class_tallies.values()]))

    @property
    def not_in_training(self) -> Tally:
        return Tally.of(self.correct[~self.trained_on & ~self.copied])

    def mistakes(self, most: int = 10) -> list[dict[str, Any]]:
        """The most confident first."""
        wrong = np.flatnonzero(~self.correct)
        sureness = self.scores.max(1)
        surest_first = wrong[np.argsort(-sureness[wrong], kind="stable")]
        return [
            {
                "clip": self.names[clip],
                "label": self.truths[clip],
                "predicted": self.guesses[clip],
                "score": round(float(sureness[clip]), 4),
            }
            for clip in surest_first[:most]
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `evaluate --json` prints."""
        figures = {
            "clips": self.clips,
            "right": int(self.correct.sum()),
            "top1": self.top1,
            "top5": self.top5,
            "class_mean": self.class_mean,
            "per_class": self.per_class,
            "trained_on": int(self.trained_on.sum()),
        }
        if 0 < self.not_in_training.clips < self.clips:
            figures["not_in_training"] = _figures(self.not_in_training)
        figures["no_pose"] = int(np.sum(self.guesses == NOBODY))
        figures["mistakes"] = self.mistakes()
        if self.too_unsure:
            figures["too_unsure"] = self.too_unsure
        if self.timeline:
            figures["timeline"] = self.timeline.to_dict()
        return figures

    def write(self, folder: Path) -> None:
        """The confusion matrix, each clip's scores, and any timelines."""
        if self.timeline:
            draw_timelines(self.timeline, folder / TIMELINE_FILE)
        rows = self._in_order(self.truths)
        columns = self._in_order(np.concatenate([self.truths, self.guesses]))
        counts = np.zeros((len(rows), len(columns)), int)
        for truth, guess in zip(self.truths, self.guesses):
            counts[rows.index(truth), columns.index(guess)] += 1
        draw_confusion(counts, rows, columns, folder / CONFUSION_FILE)

        scores_by_label = self.scores.astype(float).round(5).T.tolist()
        lines = zip(self.names, self.truths, self.guesses, *scores_by_label)
        write_csv(folder / SCORES_FILE, ("clip", "label", "predicted", *self.labels), lines)

    def _in_order(self, classes: np.ndarray) -> list[str]:
        """Those with clips first, so that the confusion matrix has a diagonal; then in the model's order."""
        with_clips = set(self.truths)
        places = {label: place for place, label in enumerate(self.labels)}
        return sorted(set(classes), key=lambda label: (label not in with_clips, places.get(label, len(places)), label))


def _figures(tally: Tally) -> dict[str, float]:
    return {"clips": tally.clips, "top1": tally.share}
