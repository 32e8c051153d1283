"""Build the default weights: python -m tools.build_weights DATA RUN

DATA holds `corpus/` and `benchmarks/` (docs/model-card.md lists them). Copy RUN/default.safetensors to `weights/`.
"""

import argparse
import logging
from pathlib import Path

import stgcn
from stgcn.datasets.store import Store
from stgcn.labels import UNKNOWN
from stgcn.network.model import Model
from tools.corpus.pool import pool

# How much a second of each label counts towards a clip's label: a kick outweighs the walk up to it.
SALIENCE = {
    **dict.fromkeys(("standing", "sitting", "lying"), 0.1),
    **dict.fromkeys(("walking", "running"), 0.3),
    UNKNOWN: 0.5,
    **dict.fromkeys(("kicking", "falling"), 3.0),
}
REPEATED = ("jumping_jacks", "jump_rope", "squat", "push_up", "sit_up", "pull_up", "bench_press")
TEMPERATURE = 0.8
THRESHOLD = 0.3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    corpus = arguments.run / "corpus"
    store = Store.open(corpus) if Store.is_at(corpus) else pool(arguments.data, corpus)
    model = Model.load(stgcn.train(store, arguments.run / "training", config="default-weights", resume=True).weights)
    changes = {"salience": SALIENCE, "counted": REPEATED, "temperature": TEMPERATURE, "threshold": THRESHOLD}
    model.description = model.description.model_copy(update=changes)
    model.save(arguments.run / "default.safetensors")


if __name__ == "__main__":
    main()
