"""Applying a stack of matrices: each group of channels is mixed across the nodes by its own matrix."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from stgcn.graph.learned import LEARNED
from stgcn.skeleton.layout import Layout


class Graph(nn.Module):
    """The stack `fixed`, cycled to fill `groups`, then changed by each of the parts named in `learn`.

    `channels` is the width of the features that those parts look at. `aggregate` is `sum` or `max`.
    """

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
        stack = torch.tensor(fixed[np.arange(groups) % len(fixed)], dtype=torch.float32)  # (groups, nodes, nodes)
        nodes = stack.shape[1]
        self.register_buffer("fixed", stack)
        neighbours = _neighbour_lists(stack != 0) if aggregate == "max" else None
        self.register_buffer("neighbours", neighbours, persistent=False)
        self.learned = nn.ModuleDict({name: LEARNED[name](layout, groups, nodes, channels) for name in learn})
        # Attention replaces the edges' weights, so a part that came before it would learn nothing.
        self.order = sorted(self.learned, key=lambda name: name != "attention")

    def forward(self, x: Tensor, time_shares: Tensor) -> Tensor:
        """The matrices for these features: (1 or bodies, groups, nodes, nodes)."""
        matrices = self.fixed[None]
        for name in self.order:
            matrices = self.learned[name](matrices, x, time_shares)
        return matrices

    def propagate(self, matrices: Tensor, x: Tensor) -> Tensor:
        """(bodies, time, nodes, channels) in and out: the weighted sum of each node's neighbours, or their maximum."""
        time = x.shape[1]
        grouped = x.unflatten(-1, (len(self.fixed), -1))  # (bodies, time, nodes, groups, channels of a group)
        grouped = grouped.permute(0, 3, 2, 1, 4).flatten(3)  # (bodies, groups, nodes, time x channels of a group)
        if self.neighbours is None:
            mixed = matrices.to(x.dtype) @ grouped
        else:
            mixed = self._largest_neighbour(grouped, self.neighbours)
        return mixed.unflatten(-1, (time, -1)).permute(0, 3, 2, 1, 4).flatten(3)

    def _largest_neighbour(self, grouped: Tensor, neighbours: Tensor) -> Tensor:
        """(bodies, groups, nodes, rest) in and out; 0 for a node that has none."""
        gathered = grouped.flatten(1, 2).index_select(1, neighbours.flatten())
        gathered = gathered.unflatten(1, neighbours.shape)  # (bodies, groups, nodes, neighbours, rest)
        return gathered.amax(3) * self.fixed.any(-1, keepdim=True)


def _neighbour_lists(linked: Tensor) -> Tensor:
    """(groups, nodes, most): each node's neighbours as indices into groups x nodes. The first fills a short list."""
    groups, nodes, _ = linked.shape
    most = max(1, int(linked.sum(-1).max()))
    is_neighbour, listed = linked.float().topk(most, -1)
    listed = torch.where(is_neighbour > 0, listed, listed[..., :1])
    group_starts = nodes * torch.arange(groups)
    return listed + group_starts[:, None, None]
