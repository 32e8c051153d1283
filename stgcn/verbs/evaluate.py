"""The `evaluate` verb."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stgcn import cluster
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.reading import opened
from stgcn.datasets.store import Store
from stgcn.datasets.summary import skipped_lines
from stgcn.devices import choose_device
from stgcn.errors import StgcnError
from stgcn.files import PathLike, check_new
from stgcn.labels import label_key
from stgcn.network.model import Model
from stgcn.network.scoring import Scorer
from stgcn.text import some
from stgcn.timeline.decisions import Decider
from stgcn.training.evaluation import _BULK, _REPORTS, NOBODY, Evaluation, shared_scores
from stgcn.windows.bank import Bank

log = logging.getLogger(__name__)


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
    options = ReadOptions.from_keywords(device=device, usual_protocol=first.description.protocol, **reading)
    with opened(data, options) as store:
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
    decider = Decider(first.description)
    guesses = np.array([decider.decide(row)[0] if row.any() else NOBODY for row in scores], object)
    trained_on = set(store.digests[np.isin(store.splits, ("train", "")) & (store.frames > 0)]) if split else set()
    repeated = np.array([digest in trained_on for digest in store.digests[clips]])
    return Evaluation(first.labels, store.names[clips], truths, guesses, scores, repeated, store.unreadable)
