"""What a finished run gives its caller."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Trained:
    """`validation_top1` is None where there were too few clips to set any aside. `flops` is for one person's window."""

    weights: Path
    labels: tuple[str, ...]
    validation_top1: float | None
    parameters: int
    flops: int
