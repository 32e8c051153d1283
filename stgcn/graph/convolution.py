"""Applying a stack of matrices: each group of channels is mixed across the nodes by its own matrix."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from stgcn.graph.learned import LEARNED
from stgcn.skeleton.layout import Layout


class Graph(nn.Module):
    """A fixed stack, repeated to fill `groups`, then changed by each of the learned parts in turn."""

    fixed: Tensor
    neighbours: Tensor | None

    def __init__(
        self,
        layout: Layout,
        fixed: np.ndarray,
        learn: Sequence[str],
        groups: int,
        channels: int,
        aggregate: str = "sum",
    ) -> None:
        super().__init__()
        self.register_buffer("fixed", torch.tensor(fixed[np.arange(groups) % len(fixed)], dtype=torch.float32))
        self.register_buffer("neighbours", _listed(self.fixed != 0) if aggregate == "max" else None, persistent=False)
        self.learned = nn.ModuleDict({name: LEARNED[name](layout, groups, fixed.shape[1], channels) for name in learn})
        # Attention replaces the weights that it is given, so a part that came before it would learn nothing.
        self.order = sorted(self.learned, key=lambda name: name != "attention")

    def forward(self, x: Tensor, share: Tensor) -> Tensor:
        matrices = self.fixed[None]
        for name in self.order:
            matrices = self.learned[name](matrices, x, share)
        return matrices  # (1 or bodies, groups, nodes, nodes)

    def propagate(self, matrices: Tensor, x: Tensor) -> Tensor:
        """(bodies, time, nodes, channels) in and out: the weighted sum of each node's neighbours, or their maximum."""
        time, groups = x.shape[1], len(self.fixed)
        grouped = x.unflatten(-1, (groups, -1)).permute(0, 3, 2, 1, 4).flatten(3)  # (bodies, groups, nodes, rest)
        if self.neighbours is None:
            mixed = matrices.to(x.dtype) @ grouped
        else:
            mixed = grouped.flatten(1, 2).index_select(1, self.neighbours.flatten())
            mixed = mixed.unflatten(1, self.neighbours.shape).amax(3) * self.fixed.any(-1, keepdim=True)
        return mixed.unflatten(-1, (time, -1)).permute(0, 3, 2, 1, 4).flatten(3)


def _listed(linked: Tensor) -> Tensor:
    """(groups, nodes, most): each node's neighbours as indices into groups x nodes, the first repeated to fill."""
    valid, nodes = linked.float().topk(max(1, int(linked.sum(-1).max())), -1)
    return torch.where(valid > 0, nodes, nodes[..., :1]) + linked.shape[1] * torch.arange(len(linked))[:, None, None]
