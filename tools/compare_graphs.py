"""Accuracy and speed of each graph choice, on performers held out: python -m tools.compare_graphs DATA"""

import argparse
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import stgcn
from stgcn.datasets.store import Store
from stgcn.devices import choose_device
from stgcn.graph.learned import LEARNED
from stgcn.labels import UNKNOWN
from stgcn.training.config import read_config
from stgcn.training.plan import make_plan
from stgcn.training.step import Stepper
from tools.benchmark.peers import rate
from tools.corpus.pool import pool

CHOICES: dict[str, dict[str, Any]] = {
    "default": {},
    **{f"graph: {name}": {"graph": name, "learn": []} for name in
       ("none", "anatomy", "uniform", "distance", "spatial", "kipf", "chebyshev", "hypergraph", "line")},
    "sage, max": {"graph": "sage", "learn": [], "aggregate": "max"},
    **{f"learn: {name}": {"learn": [name]} for name in LEARNED},
    "pool_parts": {"pool_parts": True},
    "deepwalk": {"embedding": "deepwalk"},
    "node2vec": {"embedding": "node2vec"},
    "classic block": {"block": "classic", "graph": "spatial", "learn": ["importance"]},
}  # fmt: skip


def task(store: Store) -> Store:
    """The 24 labels. The corpus's test split is not touched: a quarter of its other performers are scored."""
    usable = (store.splits == "train") & (store.targets != store.labels.index(UNKNOWN))
    held = np.isin(store.groups, sorted(set(store.groups[usable]))[::4])
    return replace(
        store,
        splits=np.where(usable & ~held, "train", "test").astype(object),
        targets=np.where(usable, store.targets, -1),
    )


def cost(store: Store, config: dict[str, Any]) -> list[str]:
    plan = make_plan(store, config, None)
    stepper, steps = Stepper(plan, choose_device()), count()
    speed = rate(lambda: stepper(next(steps), 1e-3), plan.config.batch, seconds=1.5, warm_up=5)
    return [f"{speed:.0f}", f"{sum(p.numel() for p in plan.model.network.parameters()) / 1e6:.2f} M"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--steps", type=int, default=800, help="0 measures speed alone")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=CHOICES, default=list(CHOICES))
    arguments = parser.parse_args()
    recipe = read_config("default-weights") | {
        "batch": 32,
        "validation": 0,
        "seed": arguments.seed,
    }
    with TemporaryDirectory() as scratch:
        store = task(pool(arguments.data, Path(scratch, "corpus"), invented=False))
        print("| Choice | Training clips/s | Parameters | Top-1 | Mean over classes |\n|---|---|---|---|---|")
        for number, name in enumerate(arguments.only):
            config, run = recipe | CHOICES[name], Path(scratch, str(number))
            cells = cost(store, config)
            if arguments.steps:
                stgcn.train(store, run, config=config | {"steps": arguments.steps})
                found = stgcn.evaluate(store, weights=run)
                cells += [f"{100 * found.top1:.1f}", f"{100 * found.class_mean:.1f}"]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
