"""What unlabelled clips add to a few labelled ones: python -m tools.few_labels DATASET

The training split loses all but three labels a class. Both runs start from scratch and take as many steps.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import stgcn
from stgcn.datasets.reading import opened


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--labels", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    with opened(arguments.dataset) as store, TemporaryDirectory() as scratch:
        targets = np.where(store.splits == "test", store.targets, -1)
        for target in range(len(store.labels)):
            members = np.flatnonzero((store.splits != "test") & (store.targets == target))
            targets[rng.choice(members, arguments.labels, replace=False)] = target
        for name, config in (
            ("labelled alone", {"spread_rounds": 0, "steps": 1550}),
            ("with the unlabelled", {"steps": 500}),
        ):
            trained = stgcn.train(
                replace(store, targets=targets), Path(scratch, name), config=config, seed=arguments.seed
            )
            print(f"{name}: top-1 {stgcn.evaluate(store, weights=trained.weights).top1:.1%}", flush=True)


if __name__ == "__main__":
    main()
