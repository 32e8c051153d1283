"""Build the default weights: python -m tools.build_weights DATA RUN

DATA holds `corpus/` and `benchmarks/` (docs/model-card.md lists them). Copy RUN/default.safetensors to `weights/`.
An interrupted build carries on where it stopped.
"""

import argparse
import logging
from pathlib import Path
from typing import Any

import stgcn
from stgcn.allocator import keep_freed_memory
from stgcn.datasets.store import Store
from stgcn.network.model import Model
from tools.corpus.labels import TABLE
from tools.corpus.pool import pool

_TEMPERATURE = 0.8  # divides the logits; under 1 it makes scores more confident
_THRESHOLD = 0.3  # a best score under this is answered as `unknown`


def description_changes() -> dict[str, Any]:
    """What the default weights say about themselves, in place of what training works out."""
    return {
        "salience": {label.name: label.salience for label in TABLE.values() if label.salience != 1},
        "counted": tuple(label.name for label in TABLE.values() if label.repeats),
        "temperature": _TEMPERATURE,
        "threshold": _THRESHOLD,
    }


def build(data: Path, run: Path) -> None:
    corpus = run / "corpus"
    store = Store.open(corpus) if Store.is_at(corpus) else pool(data, corpus)
    trained = stgcn.train(store, run / "training", config="default-weights", resume=True)
    model = Model.load(trained.weights)
    model.description = model.description.model_copy(update=description_changes())
    model.save(run / "default.safetensors")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    keep_freed_memory()
    build(arguments.data, arguments.run)


if __name__ == "__main__":
    main()
