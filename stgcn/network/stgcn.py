"""The network, from raw keypoints to class logits."""

import copy
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stgcn.errors import StgcnError
from stgcn.graph.convolution import Graph
from stgcn.graph.fixed import FIXED, averaging, incidence, membership
from stgcn.graph.learned import over_time
from stgcn.graph.nodes import pair_layout, parts_layout, walk_embedding
from stgcn.network.architecture import Architecture
from stgcn.network.blocks import ClassicBlock, ConvNorm, FastBlock, halved, in_pairs, shares
from stgcn.network.features import Features
from stgcn.skeleton.layout import Layout

_WALKS = {"deepwalk": (1.0, 1.0), "node2vec": (4.0, 0.5)}


class STGCN(nn.Module):
    """Takes (clips, people, time, joints, dims + 1), the last channel a confidence that is 0 where unseen.

    Absent people, unseen joints and empty frames at the end never change the result.
    """

    to_nodes: Tensor | None
    to_parts: Tensor | None

    def __init__(
        self, layout: Layout, classes: int, dims: int = 2, people: int = 1, architecture: Architecture | None = None
    ) -> None:
        super().__init__()
        settings = architecture or Architecture()
        widths, classic = settings.widths, settings.block == "classic"
        self.features = Features(layout, dims, people, settings)
        self.pair_graph = settings.pair_graph and people == 2
        if self.pair_graph:
            layout = pair_layout(layout)
        if settings.pool_parts and len(layout.parts) < 2:
            raise StgcnError(f"pool_parts needs a layout with body parts, and {layout.name} has none")
        nodes = np.concatenate([np.eye(len(layout)), incidence(layout)]) if settings.graph == "line" else None
        parts = averaging(membership(layout)) if settings.pool_parts else None
        for name, matrix in ("to_nodes", nodes), ("to_parts", parts):
            self.register_buffer(name, None if matrix is None else torch.tensor(matrix).float(), persistent=False)

        self.stem = None if classic else ConvNorm(2 * self.features.width, widths[0])
        channels = self.features.width if classic else widths[0]
        self.embedding = nn.Parameter(0.02 * torch.randn(len(layout if nodes is None else nodes), channels))
        if settings.embedding in _WALKS:
            walks = walk_embedding(layout, channels, *_WALKS[settings.embedding])
            self.embedding.data[: len(layout)] = torch.tensor(walks)
        self.pooled_from = widths.index(widths[-1]) if settings.pool_parts else len(widths)
        self.layouts = [layout if i < self.pooled_from else parts_layout(layout) for i in range(len(widths))]
        block = ClassicBlock if classic else FastBlock
        self.blocks = nn.ModuleList(
            block(nodes_of, FIXED[settings.graph](nodes_of, settings.order), inputs, width, settings)
            for nodes_of, inputs, width in zip(self.layouts, (channels, *widths), widths)
        )
        self.period = 2 ** (1 + sum(a != b for a, b in zip(widths, widths[1:])))  # noqa: RUF007
        self.dropout = nn.Dropout(settings.dropout)
        self.head = nn.Linear(widths[-1], classes)

    def forward_features(self, keypoints: Tensor, bodies: Tensor | None = None) -> Tensor:
        """(clips, width). Only `bodies`, indices into clips x people, are computed; by default those present."""
        x = self.features(keypoints.float())
        if self.pair_graph:
            x = functional.pad(x, (0, 0, 0, 0, 0, 0, 0, 2 - x.shape[1])).transpose(1, 2).flatten(2, 3)[:, None]
        clips, people, time = x.shape[:3]
        x = functional.pad(x.flatten(0, 1), (0, 0, 0, 0, 0, -time % self.period))
        mask = x[..., -1:].amax(2, keepdim=True)
        if people == 1 or torch.compiler.is_exporting():
            bodies = None
        elif bodies is None:  # an empty clip keeps its first body, so that there is always something to compute
            bodies = (mask.flatten(1).amax(1) + (torch.arange(len(x), device=x.device) % people == 0)).nonzero()[:, 0]
        if bodies is not None:
            x, mask = x[bodies], mask[bodies]
        if self.to_nodes is not None:
            x = self.to_nodes @ x
        if self.stem:
            x, mask = self.stem(in_pairs(x)), halved(mask)
        x, mask = x + self.embedding.to(x.dtype), mask.to(x.dtype)
        for index, block in enumerate(self.blocks):
            if index == self.pooled_from and self.to_parts is not None:
                x = self.to_parts @ x
            x, mask = block(x, mask)
        pooled = over_time(x, shares(mask)).float().mean(1)
        total = torch.cat([pooled, torch.ones_like(pooled[:, :1])], 1) * mask.flatten(1).float().sum(1, keepdim=True)
        if bodies is not None:
            total = total.new_zeros(clips * people, total.shape[1]).index_copy(0, bodies, total)
        total = total.unflatten(0, (-1, people)).sum(1)  # each body weighs as much as the time it is there
        return total[:, :-1] / total[:, -1:].clamp(min=1)

    def forward(self, keypoints: Tensor, bodies: Tensor | None = None) -> Tensor:
        return self.head(self.dropout(self.forward_features(keypoints, bodies)))

    def graphs(self) -> list[Graph]:
        """Each block's graph, in order."""
        return [module for module in self.modules() if isinstance(module, Graph)]

    def folded(self) -> Self:
        """A faster copy for inference only."""
        network = copy.deepcopy(self).eval()
        for module in list(network.modules()):
            if isinstance(module, ConvNorm):
                module.fold()
        return network.requires_grad_(False)
