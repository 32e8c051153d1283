"""The `evaluate` verb: scoring a dataset, and what the scores add up to."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stgcn import cluster
from stgcn.datasets.clips import label_key
from stgcn.datasets.preprocess import opened
from stgcn.datasets.store import Store
from stgcn.datasets.summary import skipped_lines
from stgcn.errors import StgcnError
from stgcn.files import PathLike, check_new
from stgcn.network.devices import choose_device
from stgcn.network.model import UNKNOWN, Model
from stgcn.recognition.scoring import Scorer
from stgcn.text import some, write_csv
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
    return np.concatenate(cluster.gather(scorer.of_clips(bank, np.array_split(clips, cluster.size())[cluster.rank()])))


def evaluate(
    data: PathLike | Store,
    *,
    weights: PathLike | Sequence[PathLike] | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    device: str | None = None,
    **reading: Any,
) -> Evaluation:
    """Score the test split (else `val`, else everything). Several `weights` are averaged as an ensemble.

    `output` is a folder for the confusion matrix and the scores; `reading` takes the options of `preprocess`.
    """
    for name in _REPORTS if output else ():
        cluster.on_first(lambda name=name: check_new(Path(output or "", name), overwrite))  # type: ignore[misc]
    paths = weights if isinstance(weights, list | tuple) else [weights]
    models, where = [Model.load(path) for path in paths or [None]], choose_device(device)  # type: ignore[arg-type]
    first = models[0]
    for other in (model for model in models if set(model.labels) != set(first.labels)):
        raise StgcnError(f"{other.source}: has other labels than {first.source}, so they make no ensemble")
    with opened(data, device=device, usual_protocol=first.description.protocol, **reading) as store:
        for line in skipped_lines(store):
            log.warning(line)
        if store.protocol and first.description.protocol not in (None, store.protocol):
            log.warning(f"{first.source} was trained under {first.description.protocol}, not {store.protocol}")
        evaluation = _evaluate(store, [Scorer(model, where, bulk=len(store) >= _BULK) for model in models], data)
    if output:
        cluster.on_first(lambda: evaluation.write(Path(output)))
    return evaluation


def _evaluate(store: Store, scorers: list[Scorer], source: object) -> Evaluation:
    first = scorers[0].model
    split = next((name for name in ("test", "val") if name in store.splits), None)
    if split is None and store.protocol:
        raise StgcnError(f"{source}: has no test clips under the protocol {store.protocol}")
    clips = np.flatnonzero((store.targets >= 0) & ((store.splits == split) | (split is None)))
    if not len(clips):
        raise StgcnError(f"{source}: has no labelled clips to score; put them in one folder for each class")
    known = {label_key(label): label for label in first.labels}
    truths = np.array([known.get(label_key(label), label) for label in store.labels], object)[store.targets[clips]]
    if strange := sorted(set(truths) - set(first.labels)):
        if len(strange) == len(set(truths)):
            raise StgcnError(f"{first.source}: knows none of these classes ({some(strange, 5)}); train on them first")
        log.warning(f"The weights have no such class, so its clips count as wrong: {some(strange)}")

    scores = np.zeros((len(clips), len(first.labels)))
    for scorer in scorers:
        bank = Bank.packed(store.rows, store.frames, store.people).converted(store.layout, scorer.model.layout)
        order = [scorer.model.labels.index(label) for label in first.labels]
        scores += shared_scores(scorer, bank.resident(scorer.device), clips)[:, order] / len(scorers)
    guesses = np.array([scorers[0].decide(row)[0] if row.any() else NOBODY for row in scores], object)
    trained_on = set(store.digests[np.isin(store.splits, ("train", "")) & (store.frames > 0)]) if split else set()
    repeated = np.array([digest in trained_on for digest in store.digests[clips]])
    return Evaluation(first.labels, store.names[clips], truths, guesses, scores, repeated, store.unreadable)
