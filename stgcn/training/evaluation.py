"""The `evaluate` verb: scoring a dataset, and what the scores add up to."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stgcn import cluster
from stgcn.labels import UNKNOWN
from stgcn.network.scoring import Scorer
from stgcn.text import write_csv
from stgcn.timeline.clips import clip_scores
from stgcn.training.charts import draw_confusion
from stgcn.windows.bank import Bank

log = logging.getLogger(__name__)
NOBODY = "(nobody)"
_BULK = 5000  # clips from which speed matters more than the last digits of a score
_REPORTS = ("confusion.png", "scores.csv")


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One entry for each clip. `scores` is (clips, labels); `repeated` marks the clips that were also trained on."""

    labels: tuple[str, ...]
    names: np.ndarray
    truths: np.ndarray
    guesses: np.ndarray
    scores: np.ndarray
    repeated: np.ndarray
    unreadable: tuple[str, ...] = ()

    @property
    def clips(self) -> int:
        return len(self.names)

    @property
    def correct(self) -> np.ndarray:
        return (self.truths == self.guesses) & (self.guesses != UNKNOWN)

    @property
    def top1(self) -> float:
        return float(self.correct.mean())

    @property
    def top5(self) -> float:
        best = np.array(self.labels, object)[np.argsort(-self.scores, axis=1)[:, :5]]
        return float(((best == self.truths[:, None]).any(1) & ~np.isin(self.guesses, (NOBODY, UNKNOWN))).mean())

    @property
    def per_class(self) -> dict[str, dict[str, float]]:
        correct = self.correct
        members = {truth: self.truths == truth for truth in self._classes(self.truths)}
        return {
            truth: {"clips": int(mine.sum()), "top1": float(correct[mine].mean())} for truth, mine in members.items()
        }

    @property
    def class_mean(self) -> float:
        return float(np.mean([figures["top1"] for figures in self.per_class.values()]))

    def mistakes(self, most: int = 10) -> list[dict[str, Any]]:
        """The most confident first."""
        wrong, sureness = np.flatnonzero(~self.correct), self.scores.max(1)
        return [
            {
                "clip": self.names[i],
                "label": self.truths[i],
                "predicted": self.guesses[i],
                "score": round(float(sureness[i]), 4),
            }
            for i in wrong[np.argsort(-sureness[wrong], kind="stable")][:most]
        ]

    def to_dict(self) -> dict[str, Any]:
        figures = {key: getattr(self, key) for key in ("clips", "top1", "top5", "class_mean", "per_class")}
        if self.repeated.any() and not self.repeated.all():
            fresh = self.correct[~self.repeated]
            figures["not_in_training"] = {"clips": len(fresh), "top1": float(fresh.mean())}
        return figures | {"no_pose": int(np.sum(self.guesses == NOBODY)), "mistakes": self.mistakes()}

    def write(self, folder: Path) -> None:
        rows, columns = self._classes(self.truths), self._classes(np.concatenate([self.truths, self.guesses]))
        counts = np.zeros((len(rows), len(columns)), int)
        np.add.at(counts, ([*map(rows.index, self.truths)], [*map(columns.index, self.guesses)]), 1)
        draw_confusion(counts, rows, columns, folder / _REPORTS[0])
        lines = zip(self.names, self.truths, self.guesses, *self.scores.astype(float).round(5).T.tolist())
        write_csv(folder / _REPORTS[1], ("clip", "label", "predicted", *self.labels), lines)

    def _classes(self, found: np.ndarray) -> list[str]:
        """Those with clips first, so that the confusion matrix has a diagonal; then in the model's order."""
        truths, order = set(self.truths), {label: place for place, label in enumerate(self.labels)}
        return sorted(set(found), key=lambda label: (label not in truths, order.get(label, len(order)), label))


def shared_scores(scorer: Scorer, bank: Bank, clips: np.ndarray) -> np.ndarray:
    """(clips, classes), each clip scored by exactly one rank."""
    return np.concatenate(
        cluster.gather(clip_scores(scorer, bank, np.array_split(clips, cluster.size())[cluster.rank()]))
    )
