"""What unlabelled clips add to a few labelled ones: python -m tools.few_labels DATASET

The training split loses all but three labels a class. Both runs start from scratch and take as many steps.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import stgcn
from stgcn.allocator import keep_freed_memory
from stgcn.datasets.reading import opened
from stgcn.datasets.store import Store

_UNLABELLED = -1  # as a target

# Each of the three rounds of label propagation adds 0.7 of `steps`, so 500 come to 1,550 in all.
_CONFIGS = {
    "labelled alone": {"spread_rounds": 0, "steps": 1550},
    "with the unlabelled": {"steps": 500},
}


def with_few_labels(store: Store, per_class: int, seed: int) -> Store:
    """Outside the test split, only `per_class` clips of each class, chosen at random, keep their label."""
    rng = np.random.default_rng(seed)
    in_test = store.splits == "test"
    targets = np.where(in_test, store.targets, _UNLABELLED)
    for target in range(len(store.labels)):
        members = np.flatnonzero(~in_test & (store.targets == target))
        kept = rng.choice(members, per_class, replace=False)
        targets[kept] = target
    return replace(store, targets=targets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--labels", type=int, default=3, help="for each class")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    keep_freed_memory()
    with opened(arguments.dataset) as store, TemporaryDirectory() as scratch:
        few = with_few_labels(store, arguments.labels, arguments.seed)
        for name, config in _CONFIGS.items():
            trained = stgcn.train(few, Path(scratch, name), config=config, seed=arguments.seed)
            evaluation = stgcn.evaluate(store, weights=trained.weights)
            print(f"{name}: top-1 {evaluation.top1:.1%}", flush=True)


if __name__ == "__main__":
    main()
