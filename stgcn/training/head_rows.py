"""A head as a list of rows, each answering with a label, which can be relabelled, dropped and added to."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import torch
from torch import Tensor
from torch.nn import functional

from stgcn.devices import generators_restored
from stgcn.network.exemplars import Exemplars
from stgcn.network.model import Description, Model


@dataclass(frozen=True, eq=False)
class Rows:
    names: list[str]
    """What each row was trained as."""
    labels: list[str]
    weight: Tensor  # (rows, width)
    bias: Tensor  # (rows)
    exemplars: Exemplars

    @classmethod
    def of(cls, model: Model, exemplars: Exemplars) -> "Rows":
        kinds = model.description.kinds
        head = model.network.head
        names = [*model.labels, *kinds]
        return cls(names, [*model.labels, *kinds.values()], head.weight.detach(), head.bias.detach(), exemplars)

    def __len__(self) -> int:
        return len(self.names)

    def __add__(self, other: "Rows") -> "Rows":
        return Rows(
            self.names + other.names,
            self.labels + other.labels,
            torch.cat([self.weight, other.weight]),
            torch.cat([self.bias, other.bias]),
            self.exemplars + Exemplars(other.exemplars.features, len(self) + other.exemplars.rows),
        )

    def logits(self, features: Tensor) -> Tensor:
        """(examples, width) -> (examples, rows)"""
        return functional.linear(features, self.weight, self.bias)

    def only(self, kept: Sequence[int]) -> "Rows":
        """These rows, in this order, with their exemplars."""
        new_places = torch.full((len(self),), -1)
        new_places[list(kept)] = torch.arange(len(kept))
        exemplars = Exemplars(self.exemplars.features, new_places[self.exemplars.rows])
        return Rows(
            [self.names[row] for row in kept],
            [self.labels[row] for row in kept],
            self.weight[list(kept)],
            self.bias[list(kept)],
            exemplars[exemplars.rows >= 0],
        )

    def on(self, body: Model, description: Description) -> Model:
        """The network of `body` with this head. Each label must have a row, and the other rows become kinds."""
        own_rows = [self.labels.index(label) for label in description.labels]
        ordered = self.only(own_rows + sorted(set(range(len(self))) - set(own_rows)))
        kinds: dict[str, str] = {}
        for name, label in list(zip(ordered.names, ordered.labels))[len(own_rows) :]:
            kinds[_unused(name, kinds)] = label

        with generators_restored():
            model = Model.untrained(description.model_copy(update={"kinds": kinds}))
        model.network.load_state_dict(
            body.network.state_dict() | {"head.weight": ordered.weight, "head.bias": ordered.bias}
        )
        model.network.eval()
        model.exemplars = ordered.exemplars
        return model


def _unused(name: str, taken: dict[str, str]) -> str:
    if name not in taken:
        return name
    return next(numbered for number in count(2) if (numbered := f"{name} {number}") not in taken)
