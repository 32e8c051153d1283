"""What weights remember of their training clips, so that they can be taught more without forgetting those."""

from dataclasses import dataclass

import torch
from torch import Tensor

PREFIX = "exemplars."
"""Of their tensors' names in a weights file."""
_LEVELS = 255  # each feature is stored as a byte


@dataclass(frozen=True, eq=False)
class Exemplars:
    """The features of some training windows. No pose or picture is kept."""

    features: Tensor  # (exemplars, width)
    rows: Tensor  # (exemplars): the row of the head that each belongs to

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Tensor) -> "Exemplars":
        return Exemplars(self.features[which], self.rows[which])

    def __add__(self, other: "Exemplars") -> "Exemplars":
        return Exemplars(torch.cat([self.features, other.features]), torch.cat([self.rows, other.rows]))

    def to_tensors(self) -> dict[str, Tensor]:
        lowest = self.features.amin(0)
        step = (self.features.amax(0) - lowest).clamp(min=1e-9) / _LEVELS
        levels = ((self.features - lowest) / step).round().to(torch.uint8)
        tensors = {"levels": levels, "lowest": lowest, "step": step, "rows": self.rows.int()}
        return {PREFIX + name: tensor for name, tensor in tensors.items()}

    @classmethod
    def from_tensors(cls, tensors: dict[str, Tensor], width: int, rows: int) -> "Exemplars":
        """For a head of `rows` x `width`. A ValueError says that they do not fit it."""
        try:
            levels, lowest, step, own_rows = (tensors[PREFIX + name] for name in ("levels", "lowest", "step", "rows"))
            exemplars = cls(lowest + step * levels, own_rows.long())
            fits = exemplars.features.shape == (len(own_rows), width) and 0 <= own_rows.min() <= own_rows.max() < rows
        except (KeyError, RuntimeError, TypeError):
            fits = False
        if not fits:
            raise ValueError("the exemplars do not fit the head")
        return exemplars
