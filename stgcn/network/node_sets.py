"""What a network's nodes are, block by block. They are one person's joints, unless an optional graph says otherwise."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stgcn.errors import StgcnError
from stgcn.graph.fixed import incidence, membership, row_normalised
from stgcn.graph.nodes import pair_layout, parts_layout
from stgcn.network.architecture import Architecture
from stgcn.skeleton.layout import Layout


class NodeSets(nn.Module):
    """`pair_graph` joins two people's joints, `graph: line` adds the bones, and `pool_parts` ends on body parts.

    The network starts with `count` nodes, the first of which are the joints of `layout`. `layouts` has each block's.
    """

    to_joints_and_bones: Tensor | None
    to_parts: Tensor | None

    def __init__(self, layout: Layout, people: int, settings: Architecture) -> None:
        super().__init__()
        self.paired = settings.pair_graph and people == 2
        self.layout = pair_layout(layout) if self.paired else layout
        self.count = len(self.layout)
        self.layouts = [self.layout] * len(settings.widths)
        self.first_pooled: int | None = None
        self.register_buffer("to_joints_and_bones", None, persistent=False)
        self.register_buffer("to_parts", None, persistent=False)
        if settings.graph == "line":
            self._add_bones()
        if settings.pool_parts:
            self._pool_parts(first_block=settings.widths.index(settings.widths[-1]))

    def _add_bones(self) -> None:
        matrix = np.concatenate([np.eye(len(self.layout)), incidence(self.layout)])  # (joints + bones, joints)
        self.to_joints_and_bones = torch.tensor(matrix).float()
        self.count = len(matrix)

    def _pool_parts(self, first_block: int) -> None:
        if len(self.layout.parts) < 2:
            raise StgcnError(f"pool_parts needs a layout with body parts, and {self.layout.name} has none")
        self.to_parts = torch.tensor(row_normalised(membership(self.layout))).float()  # (parts, joints)
        self.first_pooled = first_block
        for index in range(first_block, len(self.layouts)):
            self.layouts[index] = parts_layout(self.layout)

    def count_in(self, block: int) -> int:
        """How many nodes the block with this index has."""
        is_pooled = self.first_pooled is not None and block >= self.first_pooled
        return len(self.layouts[block]) if is_pooled else self.count

    def from_joints(self, x: Tensor) -> Tensor:
        """(clips, people, time, joints, channels) -> (clips, people, time, nodes, channels). A pair is one person."""
        if self.paired:
            missing = 2 - x.shape[1]
            x = functional.pad(x, (0, 0, 0, 0, 0, 0, 0, missing))
            x = x.transpose(1, 2).flatten(2, 3)[:, None]  # (clips, 1, time, 2 x joints, channels)
        if self.to_joints_and_bones is not None:
            x = self.to_joints_and_bones @ x
        return x

    def entering(self, block: int, x: Tensor) -> Tensor:
        """(bodies, time, nodes, channels), on the nodes of the block with this index."""
        if self.to_parts is not None and block == self.first_pooled:
            return self.to_parts @ x
        return x
