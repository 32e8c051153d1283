"""The `evaluate` verb: how well some weights do on a dataset."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np

from stgcn import cluster
from stgcn.datasets.options import ReadKeywords, ReadOptions
from stgcn.datasets.reading import opened
from stgcn.datasets.store import Store
from stgcn.datasets.summary import skipped_lines
from stgcn.devices import choose_device
from stgcn.errors import InputError, check_keywords
from stgcn.files import PathLike, check_new
from stgcn.labels import UNKNOWN, label_key
from stgcn.network.model import Model
from stgcn.network.scoring import Scorer
from stgcn.proving import is_named
from stgcn.text import some
from stgcn.timeline.decisions import Decider
from stgcn.training.banks import banks_freed_on_error
from stgcn.training.classes import is_background
from stgcn.training.evaluation import CONFUSION_FILE, NOBODY, SCORES_FILE, TIMELINE_FILE, Evaluation
from stgcn.training.scoring import ensemble_scores
from stgcn.training.timelines import Timelines
from stgcn.training.trained_on import are_in

log = logging.getLogger(__name__)

_BULK = 5000  # clips from which speed matters more than the last digits of a score


def evaluate(
    data: PathLike | Store,
    *,
    weights: PathLike | Sequence[PathLike] | None = None,
    threshold: float | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    **reading: Unpack[ReadKeywords],
) -> Evaluation:
    """Score the test split of `data`; without one its `val` split, and without that all of it.

    - `data` is a store, or anything that `preprocess` takes; `reading` are the options of `preprocess`.
    - `weights` is a file or a run's folder, by default the shipped weights. Several are averaged as an ensemble.
    - `threshold` is as for `Recognizer`.
    - `output` is a folder for the pictures and each clip's scores, which `overwrite` lets replace others.
    """
    check_keywords(reading, ReadKeywords.__annotations__, evaluate)
    if output:
        cluster.on_first(lambda: _check_output(Path(output), overwrite))
    models = _ensemble(weights)
    decider = Decider(models[0].description, threshold=threshold)
    reading.setdefault("usual_protocol", models[0].description.protocol)
    options = ReadOptions.from_keywords(**reading)
    device = choose_device(options.pose.device)

    source = data.path if isinstance(data, Store) else data
    with opened(data, options) as store, banks_freed_on_error():
        for line in skipped_lines(store):
            log.warning(line)
        if weights and "test" not in store.splits:
            _warn_of_missing_records(models)
        scorers = [Scorer(model, device, len(store) >= _BULK, is_named(options.pose.device)) for model in models]
        evaluation = _evaluated(scorers, decider, store, source, may_be_closed=threshold is None)
    if output:
        cluster.on_first(lambda: evaluation.write(Path(output)))
    return evaluation


def _check_output(folder: Path, overwrite: bool) -> None:
    for name in CONFUSION_FILE, SCORES_FILE, TIMELINE_FILE:
        check_new(folder / name, overwrite)


def _ensemble(weights: PathLike | Sequence[PathLike] | None) -> list[Model]:
    if not isinstance(weights, Sequence) or isinstance(weights, str):
        return [Model.load(weights)]
    models = [Model.load(path) for path in weights] or [Model.load()]
    for other in models[1:]:
        if set(other.labels) != set(models[0].labels):
            raise InputError(other.source, f"has other labels than {models[0].source}, so they make no ensemble")
    return models


def _warn_of_missing_records(models: list[Model]) -> None:
    for model in models:
        if model.description.trained_on is None:
            log.warning(f"{model.source} has no record of its training clips; any among these flatter the figures")


def _evaluated(
    scorers: list[Scorer], decider: Decider, store: Store, source: object, may_be_closed: bool
) -> Evaluation:
    models = [scorer.model for scorer in scorers]
    first = models[0]
    if store.protocol and first.description.protocol not in (None, store.protocol):
        log.warning(f"{first.source} was trained under {first.description.protocol}, not {store.protocol}")
    clips = _clips_to_score(store, source)
    truths = _truths(first, store, clips)

    scores = ensemble_scores(scorers, store, clips)
    guesses = _guesses(decider, scores)
    too_unsure = 0
    if may_be_closed and _is_closed(first, store):
        too_unsure = int(np.sum(guesses == UNKNOWN))
        guesses = _guesses(Decider(first.description, threshold=0), scores)
    guesses = np.where(_are_none_of_the_classes(first, store, clips, guesses), UNKNOWN, guesses)
    timelines = Timelines(scorers, store, clips, truths.tolist())
    timeline = timelines.agreement(decider) if len(timelines) else None

    trained_on, copied = _overlap(models, store, clips)
    if trained_on.any():
        log.warning(f"The weights were trained on {trained_on.sum()} of the {len(clips)} clips that are scored")
    names = store.names[clips]
    return Evaluation(
        first.labels, names, truths, guesses, scores, trained_on, copied, store.unreadable, too_unsure, timeline
    )


def _guesses(decider: Decider, scores: np.ndarray) -> np.ndarray:
    guesses = np.full(len(scores), NOBODY, object)
    for place in np.flatnonzero(scores.any(1)):
        guesses[place], _ = decider.decide(scores[place])
    return guesses


def _are_none_of_the_classes(model: Model, store: Store, clips: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """The clips of a class such as `nothing` that got a label from outside the dataset, which is right for them."""
    classes = {*map(label_key, store.labels), label_key(NOBODY)}
    shows_nothing = np.array([_means_nothing(label, model) for label in store.labels])[store.targets[clips]]
    return np.asarray(shows_nothing & [label_key(guess) not in classes for guess in guesses])


def _means_nothing(label: str, model: Model) -> bool:
    return is_background(label) and label_key(label) not in (UNKNOWN, *map(label_key, model.labels))


def _is_closed(model: Model, store: Store) -> bool:
    """Whether this is a benchmark: a dataset that holds clips out, and whose classes are just those of the weights."""
    holds_out = bool({"test", "val"} & set(store.splits))
    return holds_out and set(map(label_key, store.labels)) == set(map(label_key, model.labels)) - {UNKNOWN}


def _clips_to_score(store: Store, source: object) -> np.ndarray:
    if "test" in store.splits:
        is_scored = store.splits == "test"
    elif "val" in store.splits:
        is_scored = store.splits == "val"
    elif store.protocol:
        raise InputError(source, f"has no test clips under the protocol {store.protocol}")
    else:
        is_scored = np.full(len(store), True)
    clips = np.flatnonzero(is_scored & (store.targets >= 0))
    if not len(clips):
        raise InputError(source, "has no labelled clips to score; put them in one folder for each class")
    return clips


def _truths(model: Model, store: Store, clips: np.ndarray) -> np.ndarray:
    """Each clip's label, as the model spells it."""
    spelling = {label_key(label): label for label in (UNKNOWN, *model.labels)}
    spelling |= {label_key(label): UNKNOWN for label in store.labels if _means_nothing(label, model)}
    respelt = np.array([spelling.get(label_key(label), label) for label in store.labels], object)
    truths = respelt[store.targets[clips]]
    strange = sorted(set(truths) - {*model.labels, UNKNOWN})
    if len(strange) == len(set(truths)):
        raise InputError(model.source, f"knows none of these classes ({some(strange, 5)}); train on them first")
    if strange:
        log.warning(f"The weights have no such class, so its clips count as wrong: {some(strange)}")
    return truths


def _overlap(models: list[Model], store: Store, clips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`Evaluation.trained_on` and `copied` for these clips."""
    records = [model.description.trained_on for model in models]
    digests = store.digests[clips]
    trained_on = are_in("".join(filter(None, records)), digests)
    if None not in records:
        return trained_on, np.full(len(clips), False)

    is_for_training = np.isin(store.splits, ("train", "")) & (store.frames > 0)
    is_for_training[clips] = False
    training_digests = set(store.digests[is_for_training])
    copied = np.array([digest in training_digests for digest in digests])
    return trained_on, copied & ~trained_on
