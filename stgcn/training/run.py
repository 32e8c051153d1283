"""A run's folder: its settings, checkpoint, metrics and curves."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
import yaml
from torch import Tensor

from stgcn.errors import StgcnError
from stgcn.files import write_text
from stgcn.tensor_files import read_tensors, write_tensors
from stgcn.text import write_csv
from stgcn.training.config import Config

METRICS = ("step", "stage", "loss", "validation_top1", "learning_rate", "clips_per_second")


@dataclass
class Progress:
    """How far a run is. `data` is a digest of what it trains on."""

    data: str
    step: int = 0
    best_top1: float | None = None
    metrics: list[dict[str, Any]] = field(default_factory=list)


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.data = folder / "data"
        self.config = folder / "config.yaml"
        self.checkpoint = folder / "checkpoint.safetensors"
        self.model = folder / "model.safetensors"
        self.to_label = folder / "to-label.csv"

    def check_free(self, resume: bool) -> None:
        if self.folder.is_file():
            raise StgcnError(f"{self.folder}: is a file; --output takes a folder")
        found = {path.name for path in self.folder.glob("[!.]*")}
        ours = self.config.name in found or found <= {self.data.name}
        if found and not (resume and ours):
            hint = ", or pass --resume to continue that run" if ours else ""
            raise StgcnError(f"{self.folder}: is not empty; choose another --output{hint}")

    def write_config(self, config: Config) -> None:
        values = config.model_dump(mode="json", exclude_none=True)
        write_text(self.config, yaml.safe_dump(values, default_flow_style=None, sort_keys=False))

    def save(self, progress: Progress, groups: dict[str, dict[str, Tensor]]) -> None:
        """A checkpoint of named groups of tensors, and the metrics so far."""
        tensors = {f"{group}/{name}": tensor for group, named in groups.items() for name, tensor in named.items()}
        write_tensors(self.checkpoint, "checkpoint", {"progress": asdict(progress)}, tensors)
        write_csv(self.folder / "metrics.csv", METRICS, ([row[key] for key in METRICS] for row in progress.metrics))

    def load(self) -> tuple[Progress, dict[str, dict[str, Tensor]]]:
        metadata, tensors = read_tensors(self.checkpoint, "checkpoint")
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            group, _, name = key.partition("/")
            groups.setdefault(group, {})[name] = tensor
        return Progress(**metadata["progress"]), groups


def optimiser_tensors(optimiser: torch.optim.Optimizer) -> dict[str, Tensor]:
    state = optimiser.state_dict()["state"]
    return {f"{index}/{name}": tensor for index, named in state.items() for name, tensor in named.items()}


def restore_optimiser(optimiser: torch.optim.Optimizer, tensors: dict[str, Tensor]) -> None:
    state: dict[int, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        index, _, name = key.partition("/")
        state.setdefault(int(index), {})[name] = tensor
    optimiser.load_state_dict({"state": state, "param_groups": optimiser.state_dict()["param_groups"]})
