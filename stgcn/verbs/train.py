"""The `train` verb: from any dataset to a finished run folder."""

import logging
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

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
from stgcn.training.banks import banks_freed_on_error
from stgcn.training.config import KEYS, Chosen, overridden, read_config
from stgcn.training.finishing import finish_head, finish_network
from stgcn.training.loop import Loop
from stgcn.training.method import ONLY_FOR_THE_NETWORK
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
      `epochs`, `seed` and `for_video`, which overrule `config`. With `add`, the starting weights keep their labels.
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
        is_a_flag_left_off = keyword in ("for_video", "add") and not value
        if value is None or is_a_flag_left_off:  # so the config's value stands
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
    if plan.joints_note:
        log.warning(plan.joints_note)
    if plan.config.tune == "head":
        unused = sorted(chosen.keys() & ONLY_FOR_THE_NETWORK)
        unused += ["pairs"] if chosen.get("pairs") is True else []
        unused += ["the unlabelled clips"] if len(plan.unlabelled) else []
        if unused and not run.config.exists():
            log.warning(f"Not used, since only the head is fitted: {', '.join(unused)}")
        _begin(run, plan, weights)
        return finish_head(plan, run)

    parameters = count_parameters(plan.model)
    flops = count_flops(plan.model)
    loop = Loop(plan, run, store.digests, device, required)
    _begin(run, plan, weights)
    return finish_network(plan, run, loop, parameters, flops)


def _begin(run: Run, plan: Plan, weights: PathLike | None) -> None:
    if not cluster.on_first(run.config.exists):
        cluster.on_first(lambda: record_start(run, plan.store, weights, plan.config))
    if cluster.on_first(run.model.exists):
        log.info(f"{run.folder} is already finished; to train on new clips, choose another --output")
