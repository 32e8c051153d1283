"""What a finished run gives its caller."""

from dataclasses import dataclass
from pathlib import Path

import torch
from torch.utils.flop_counter import FlopCounterMode

from stgcn.network.model import Model
from stgcn.training.lessons import Lesson
from stgcn.training.tally import Tally


@dataclass(frozen=True)
class Trained:
    weights: Path
    labels: tuple[str, ...]
    validation: Tally | None
    """How these very weights did. None where no clips were set aside, or a refit then trained on them."""
    parameters: int
    flops: int
    """Floating-point operations, two for a multiply-add, in one person's window."""
    lessons: tuple[Lesson, ...] = ()
    """One for each class that it was shown."""

    @property
    def validation_top1(self) -> float | None:
        return self.validation.share if self.validation else None


def count_parameters(model: Model) -> int:
    return sum(parameter.numel() for parameter in model.network.parameters())


def count_flops(model: Model) -> int:
    """For a model on the CPU."""
    description = model.description
    window = torch.ones(1, 1, description.window.frames, len(model.layout), description.dims + 1)
    with FlopCounterMode(display=False) as counter:
        model.network.folded()(window)
    return counter.get_total_flops()
