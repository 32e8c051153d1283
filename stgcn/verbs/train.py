"""The `train` verb: from any dataset to a finished run folder."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from stgcn import cluster
from stgcn.datasets.options import ReadKeywords, ReadOptions
from stgcn.datasets.reading import opened, read_into
from stgcn.datasets.store import Store
from stgcn.datasets.summary import skipped_lines
from stgcn.devices import choose_device
from stgcn.errors import check_keywords
from stgcn.files import PathLike
from stgcn.proving import is_named
from stgcn.text import some
from stgcn.training.banks import banks_freed_on_error
from stgcn.training.config import KEYS, Chosen, overridden, read_config
from stgcn.training.loop import Loop
from stgcn.training.plan import Plan, make_plan
from stgcn.training.resuming import record_start, resumed_settings, resumed_store, resumed_weights
from stgcn.training.run import Run
from stgcn.training.trained import Trained, count_flops, count_parameters

log = logging.getLogger(__name__)


def train(
    data: PathLike | Store,
    output: PathLike,
    *,
    config: PathLike | Mapping[str, Any] | None = None,
    weights: PathLike | None = None,
    resume: bool = False,
    **keywords: Any,
) -> Trained:
    """Train on `data`, and write `output/model.safetensors`.

    - `data` is a store, or anything that `preprocess` takes.
    - `config` is a YAML file, the name of a shipped one, or a mapping. docs/training.md explains its keys.
    - `weights` is a file or a run's folder to start from.
    - `resume` continues the run in `output`, if the data and the settings are those that it was started with.
    - `keywords` are the options of `preprocess`, such as `layout` and `device`; and any keys of a config, such as
      `epochs`, `seed` and `for_video`, which overrule `config`.
    """
    check_keywords(keywords, [*KEYS, *ReadKeywords.__annotations__], train)
    config_keywords, read_keywords = _sorted_keywords(keywords)
    chosen = overridden(read_config(config), config_keywords)
    options = ReadOptions.from_keywords(**read_keywords)
    device = choose_device(options.pose.device)

    run = Run(Path(output))
    with ExitStack() as stack:
        cluster.on_first(lambda: run.claim(resume))
        stack.callback(run.release)
        if cluster.on_first(run.config.exists):
            weights = resumed_weights(run, weights)
            given = stack.enter_context(opened(data, options))
            store = resumed_store(run, given, data.path if isinstance(data, Store) else data)
            chosen = resumed_settings(run, store, chosen, weights)
        elif isinstance(data, Store) or Store.is_at(Path(data)):
            store = stack.enter_context(opened(data, options))
        else:
            store = stack.enter_context(_read_into_run(data, run, options))
        with banks_freed_on_error():
            return _trained(run, store, chosen, weights, device, required=is_named(options.pose.device))


def _sorted_keywords(keywords: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those that are keys of a config, and those that are options for reading."""
    for_config = {}
    for_reading = {}
    for keyword, value in keywords.items():
        if value is None or (keyword == "for_video" and not value):  # a flag that is off leaves the config's value
            continue
        if _is_for_config(keyword, value):
            for_config[keyword] = value
        else:
            for_reading[keyword] = value
    return for_config, for_reading


def _is_for_config(keyword: str, value: Any) -> bool:
    """Two words belong to both, and are told apart by their values."""
    is_a_word = isinstance(value, str) and value.isalpha()
    if keyword == "size":  # a network's, such as "small"; or a picture's
        return is_a_word
    if keyword == "order":  # a graph's; or that of an array's axes, such as "MTVC"
        return not is_a_word
    return keyword in KEYS


@contextmanager
def _read_into_run(data: PathLike, run: Run, options: ReadOptions) -> Iterator[Store]:
    """A store in the run's folder. If no run starts on it, it is removed, so that the command can be repeated."""
    store = read_into(data, run.data, options, overwrite=True)
    try:
        with closing(store):
            yield store
    finally:
        if cluster.rank() == 0 and not run.config.exists():
            shutil.rmtree(run.data, ignore_errors=True)


def _trained(
    run: Run, store: Store, chosen: Chosen, weights: PathLike | None, device: torch.device, required: bool
) -> Trained:
    for line in skipped_lines(store):
        log.warning(line)
    plan = make_plan(store, chosen, weights)
    parameters = count_parameters(plan.model)
    flops = count_flops(plan.model)
    loop = Loop(plan, run, store.digests, device, required)
    if not cluster.on_first(run.config.exists):
        cluster.on_first(lambda: record_start(run, store, weights, plan.config))

    if cluster.on_first(run.model.exists):
        log.info(f"{run.folder} is already finished; to train on new clips, choose another --output")
        if loop.progress.step == plan.steps:  # the reports can be made again, unless the checkpoint was deleted
            loop.finish()
            cluster.on_first(lambda: _write_reports(run, plan, loop, store))
    else:
        _announce(plan, loop, parameters, flops)
        loop.finish()
        cluster.on_first(lambda: _write_reports(run, plan, loop, store))
        cluster.on_first(lambda: plan.model.save(run.model))
    return Trained(run.model, plan.model.labels, loop.final_validation(), parameters, flops)


def _announce(plan: Plan, loop: Loop, parameters: int, flops: int) -> None:
    if plan.joints_note:
        log.warning(plan.joints_note)

    clips = f"{len(plan.training)} clips of {len(plan.model.labels)} classes"
    other_clips = f"{len(plan.validation)} more to validate, {len(plan.unlabelled)} unlabelled"
    steps = f"{plan.steps} steps of {plan.clips_per_step}"
    if len(plan.stages) > 1:
        steps_by_kind: Counter[str] = Counter()
        for stage in plan.stages:
            steps_by_kind[stage.kind] += stage.steps
        steps += f" ({', '.join(f'{kind} {count}' for kind, count in steps_by_kind.items())})"
    cost = f"{parameters / 1e6:.2f} M parameters, {flops / 1e9:.3f} GFLOPs a person and window"
    log.info(f"Training on {clips} ({other_clips}): {steps} on {loop.device}; {cost}")

    sided = np.array(plan.model.labels)[~plan.mirrorable].tolist()
    if sided and plan.mirrorable.any():
        log.info(f"Not mirrored, since that would change their meaning: {some(sided)}")
    if loop.progress.step:
        log.info(f"Resuming after step {loop.progress.step}")


def _write_reports(run: Run, plan: Plan, loop: Loop, store: Store) -> None:
    run.write_metrics(loop.progress.metrics)
    run.write_curves(loop.progress.metrics)
    if not len(plan.unlabelled):
        return
    beliefs = loop.beliefs()
    least_sure_first = beliefs.max(1).argsort()
    names = store.names[plan.unlabelled[least_sure_first]].tolist()
    guesses = [plan.model.labels[target] for target in beliefs[least_sure_first].argmax(1)]
    confidences = beliefs[least_sure_first].max(1).round(3)
    run.write_to_label(zip(names, guesses, confidences))
    log.info(f"Most worth labelling next: {some(names, 5)} (all in {run.to_label})")
