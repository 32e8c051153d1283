"""Everything that a run needs to go on from where it was, and the file that holds it."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from stgcn.tensor_files import read_tensors, write_tensors
from stgcn.training.optimiser import Optimiser

Tensors = dict[str, Tensor]


@dataclass
class Progress:
    """How far a run is."""

    data: str
    """A digest of what it trains on."""
    step: int = 0
    best_top1: float | None = None
    """On validation, of the best weights of the last stage that had any."""
    metrics: list[dict[str, Any]] = field(default_factory=list)
    calibration: dict[str, Any] = field(default_factory=dict)
    """Changes to the weights' description, fitted on validation before any refit."""
    answers: list[tuple[str, str]] = field(default_factory=list)
    """Each validation clip's label, and the answer that it got then."""


@dataclass(frozen=True, eq=False)
class Checkpoint:
    progress: Progress
    network: Tensors
    optimiser: Tensors
    best: Tensors
    """The network at its best in the present stage; empty until there is a best."""
    targets: np.ndarray
    """Each clip's class, with the labels spread so far."""

    def save(self, path: Path) -> None:
        groups = {
            "network": self.network,
            "optimiser": self.optimiser,
            "best": self.best,
            "labels": {"targets": torch.from_numpy(self.targets)},
        }
        write_tensors(path, "checkpoint", {"progress": asdict(self.progress)}, _flattened(groups))

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        metadata, tensors = read_tensors(path, "checkpoint")
        groups = _grouped(tensors)
        progress = Progress(**metadata["progress"])
        targets = groups["labels"]["targets"].numpy()
        return cls(progress, groups["network"], groups["optimiser"], groups["best"], targets)


def optimiser_tensors(optimiser: Optimiser) -> Tensors:
    return _flattened(optimiser.moments())


def restore_optimiser(optimiser: Optimiser, tensors: Tensors) -> None:
    optimiser.restore({int(parameter): moments for parameter, moments in _grouped(tensors).items()})


def _flattened(groups: dict[Any, Tensors]) -> Tensors:
    return {f"{group}/{name}": tensor for group, tensors in groups.items() for name, tensor in tensors.items()}


def _grouped(tensors: Tensors) -> dict[str, Tensors]:
    groups: dict[str, Tensors] = defaultdict(dict)
    for key, tensor in tensors.items():
        group, _, name = key.partition("/")
        groups[group][name] = tensor
    return groups
