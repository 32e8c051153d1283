"""The `train` verb: from any dataset to a finished run folder."""

import logging
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import torch
from filelock import FileLock, Timeout
from torch.utils.flop_counter import FlopCounterMode

from stgcn import cluster
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.reading import opened
from stgcn.datasets.store import Store
from stgcn.datasets.summary import skipped_lines
from stgcn.devices import choose_device
from stgcn.errors import StgcnError
from stgcn.files import PathLike
from stgcn.network.model import Model
from stgcn.text import some, write_csv
from stgcn.training.charts import draw_curves
from stgcn.training.config import Config, read_config
from stgcn.training.loop import Loop
from stgcn.training.plan import Plan, make_plan
from stgcn.training.run import Run
from stgcn.training.trained import Trained
from stgcn.verbs.preprocess import preprocess

log = logging.getLogger(__name__)


def train(
    data: PathLike | Store,
    output: PathLike,
    *,
    config: PathLike | Mapping[str, Any] | None = None,
    weights: PathLike | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    resume: bool = False,
    for_video: bool = False,
    device: str | None = None,
    **reading: Any,
) -> Trained:
    """Train on `data` and write `output/model.safetensors`. `reading` takes the options of `preprocess`."""
    run, where = Run(Path(output)), choose_device(device)
    flags = {"epochs": epochs, "seed": seed, "for_video": for_video or None}
    chosen = read_config(read_config(config) | {key: value for key, value in flags.items() if value is not None})
    with ExitStack() as stack:
        cluster.on_first(lambda: _claim(run, resume, stack))
        if cluster.gather(run.config.exists())[0]:
            chosen = read_config(run.config) | chosen
        elif not isinstance(data, Store) and not Store.is_at(Path(data)):
            stack.callback(_discard_if_unstarted, run)
            data, reading = preprocess(data, run.data, device=device, overwrite=True, **reading), {}
        if run.config.exists() and Store.is_at(run.data):
            data, reading = run.data, {}
        store = stack.enter_context(opened(data, ReadOptions.from_keywords(**reading)))
        for line in skipped_lines(store):
            log.warning(line)
        plan = make_plan(store, chosen, weights)
        cluster.on_first(lambda: _record(run, plan.config))
        parameters, flops = cost(plan.model)
        loop = Loop(plan, run, where, "".join(store.digests))
        if cluster.gather(run.model.exists())[0]:
            log.info(f"{run.folder} is already finished; to train on new clips, choose another --output")
        else:
            _announce(plan, where, parameters, flops)
            loop.finish()
            cluster.on_first(lambda: _write_results(plan, run, loop, store))
    return Trained(run.model, plan.model.labels, loop.progress.best_top1, parameters, flops)


def cost(model: Model) -> tuple[int, int]:
    """Parameters, and floating-point operations (two for a multiply-add) in one person's window."""
    description = model.description
    with FlopCounterMode(display=False) as counter:
        model.network.folded()(torch.rand(1, 1, description.window.frames, len(model.layout), description.dims + 1))
    return sum(parameter.numel() for parameter in model.network.parameters()), counter.get_total_flops()


def _claim(run: Run, resume: bool, stack: ExitStack) -> None:
    run.check_free(resume)
    try:
        run.folder.mkdir(parents=True, exist_ok=True)
        stack.enter_context(FileLock(run.folder / ".lock", timeout=0))
    except Timeout:
        raise StgcnError(f"{run.folder}: another process is training in it") from None


def _discard_if_unstarted(run: Run) -> None:
    """So that the command can simply be run again once the data is put right."""
    if cluster.rank() == 0 and not run.config.exists() and Store.is_at(run.data):
        shutil.rmtree(run.data, ignore_errors=True)


def _record(run: Run, config: Config) -> None:
    """Write the settings down; or, on resuming, check that they are the same."""
    if not run.config.exists():
        run.write_config(config)
    before = Config.parse(read_config(run.config), run.config)
    if changed := [key for key, value in config if getattr(before, key) != value]:
        raise StgcnError(f"{run.folder}: was started with another {', '.join(changed)}; resume it as it was")


def _announce(plan: Plan, device: torch.device, parameters: int, flops: int) -> None:
    log.info(
        f"Training on {len(plan.training)} clips of {len(plan.model.labels)} classes ({len(plan.validation)} more to "
        f"validate, {len(plan.unlabelled)} unlabelled): {plan.config.steps} steps of {plan.config.batch} on {device}; "
        f"{parameters / 1e6:.2f} M parameters, {flops / 1e9:.3f} GFLOPs a person and window"
    )
    if plan.mirrorable.any() and (sided := np.array(plan.model.labels)[~plan.mirrorable].tolist()):
        log.info(f"Not mirrored, since that would change their meaning: {some(sided)}")


def _write_results(plan: Plan, run: Run, loop: Loop, store: Store) -> None:
    draw_curves(loop.progress.metrics, run.folder / "curves.png")
    if len(plan.unlabelled):
        beliefs = loop.beliefs()
        names, labels = store.names[plan.unlabelled], plan.model.labels
        rows = [(names[i], labels[beliefs[i].argmax()], round(beliefs[i].max(), 3)) for i in beliefs.max(1).argsort()]
        write_csv(run.to_label, ("clip", "guess", "confidence"), rows)
        log.info(f"Most worth labelling next: {some([row[0] for row in rows], 5)} (all in {run.to_label})")
    plan.model.save(run.model)
