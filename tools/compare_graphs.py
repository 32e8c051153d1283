"""Accuracy and speed of each graph choice, on performers held out: python -m tools.compare_graphs DATA"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import stgcn
from stgcn.allocator import keep_freed_memory
from stgcn.datasets.store import Store
from stgcn.devices import choose_device
from stgcn.graph.learned import LEARNED
from stgcn.training.config import read_config
from stgcn.training.plan import make_plan
from stgcn.training.step import Stepper
from tools.benchmark.measure import clips_per_second
from tools.corpus import mocap, recorded
from tools.corpus.labels import LABELS
from tools.corpus.pool import pool

_FIXED_GRAPHS = ("none", "anatomy", "uniform", "distance", "spatial", "kipf", "chebyshev", "hypergraph", "line")

CHOICES: dict[str, dict[str, Any]] = {
    "default": {},
    **{f"graph: {name}": {"graph": name, "learn": []} for name in _FIXED_GRAPHS},
    "sage, max": {"graph": "sage", "learn": [], "aggregate": "max"},
    **{f"learn: {name}": {"learn": [name]} for name in LEARNED},
    "pool_parts": {"pool_parts": True},
    "deepwalk": {"embedding": "deepwalk"},
    "node2vec": {"embedding": "node2vec"},
    "classic block": {"block": "classic", "graph": "spatial", "learn": ["importance"]},
}
"""Each row of the table, and how its config differs from the default weights'."""

_COLUMNS = ("Choice", "Training clips/s", "Parameters", "Top-1", "Mean over classes")
_BATCH = 32
_PERFORMERS_PER_SCORED = 4

_TIMED_SECONDS = 1.5
_WARM_UP_STEPS = 5
_TIMED_LEARNING_RATE = 1e-3  # any would do


def comparison_task(data: Path, output: Path) -> Store:
    """The labels' recorded skeletons, with no made-up motion and no video. Some performers are the test split."""
    motions = [*mocap.motions(data / "corpus"), *recorded.motions(data)]
    corpus = pool([motion for motion in motions if motion.action in LABELS], output)
    performers = sorted(set(corpus.groups))
    scored = np.isin(corpus.groups, performers[::_PERFORMERS_PER_SCORED])
    return replace(corpus, splits=np.where(scored, "test", "train").astype(object))


def cost_cells(store: Store, config: dict[str, Any]) -> list[str]:
    """Training clips a second, and the number of parameters."""
    plan = make_plan(store, config, None)
    stepper = Stepper(plan, choose_device())
    step_numbers = count()

    def take_a_step() -> None:
        stepper(next(step_numbers), _TIMED_LEARNING_RATE)

    speed = clips_per_second(take_a_step, plan.config.batch, seconds=_TIMED_SECONDS, warm_up=_WARM_UP_STEPS)
    parameters = sum(parameter.numel() for parameter in plan.model.network.parameters())
    return [f"{speed:.0f}", f"{parameters / 1e6:.2f} M"]


def accuracy_cells(store: Store, config: dict[str, Any], run: Path) -> list[str]:
    """Top-1 and its mean over classes, after training in the folder `run`."""
    stgcn.train(store, run, config=config)
    evaluation = stgcn.evaluate(store, weights=run)
    return [f"{100 * evaluation.top1:.1f}", f"{100 * evaluation.class_mean:.1f}"]


def _print_row(cells: Sequence[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--steps", type=int, default=800, help="0 measures speed alone")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=CHOICES, default=list(CHOICES))
    arguments = parser.parse_args()
    keep_freed_memory()
    recipe = read_config("default-weights") | {"batch": _BATCH, "optimizer": "adamw", "seed": arguments.seed}
    with TemporaryDirectory() as scratch:
        store = comparison_task(arguments.data, Path(scratch, "corpus"))
        _print_row(_COLUMNS)
        print("|---" * len(_COLUMNS) + "|")
        for number, name in enumerate(arguments.only):
            config = recipe | CHOICES[name]
            cells = [name, *cost_cells(store, config)]
            if arguments.steps:
                cells += accuracy_cells(store, config | {"steps": arguments.steps}, Path(scratch, str(number)))
            _print_row(cells)


if __name__ == "__main__":
    main()
