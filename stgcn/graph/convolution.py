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

    def __init__(self, layout: Layout, fixed: np.ndarray, learn: Sequence[str], groups: int, channels: int) -> None:
        super().__init__()
        self.register_buffer("fixed", torch.tensor(fixed[np.arange(groups) % len(fixed)], dtype=torch.float32))
        self.learned = nn.ModuleDict({name: LEARNED[name](layout, groups, fixed.shape[1], channels) for name in learn})

    def forward(self, x: Tensor, share: Tensor) -> Tensor:
        matrices = self.fixed[None]
        for part in self.learned.values():
            matrices = part(matrices, x, share)
        return matrices  # (1 or bodies, groups, nodes, nodes)


def propagate(matrices: Tensor, x: Tensor, aggregate: str = "sum") -> Tensor:
    """(bodies, time, nodes, channels) in and out. `max` takes the largest value among a node's neighbours."""
    time, groups = x.shape[1], matrices.shape[1]
    grouped = x.unflatten(-1, (groups, -1)).permute(0, 3, 2, 1, 4).flatten(3)  # (bodies, groups, nodes, rest)
    if aggregate == "max":
        linked = matrices[0] != 0
        count = int(linked.sum(-1).max())
        valid, neighbours = linked.float().topk(count, -1)
        neighbours = torch.where(valid > 0, neighbours, neighbours[..., :1])
        mixed = grouped[:, torch.arange(groups, device=x.device)[:, None, None], neighbours].amax(3)
        mixed = mixed * linked.any(-1, keepdim=True)
    else:
        mixed = matrices.to(x.dtype) @ grouped
    return mixed.unflatten(-1, (time, -1)).permute(0, 3, 2, 1, 4).flatten(3)
