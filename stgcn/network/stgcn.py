"""The network, from raw keypoints to class logits."""

import copy
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from stgcn.graph.convolution import Graph
from stgcn.graph.fixed import FIXED
from stgcn.graph.learned import mean_over_time
from stgcn.graph.nodes import WALKS, walk_embedding
from stgcn.network.architecture import Architecture
from stgcn.network.blocks import BLOCKS, ConvNorm, halve_time, time_shares
from stgcn.network.features import Features
from stgcn.network.head import Head
from stgcn.network.node_sets import NodeSets
from stgcn.skeleton.layout import Layout

_EMBEDDING_NOISE = 0.02


class STGCN(nn.Module):
    """Takes (clips, people, time, joints, dims + 1), the last channel a confidence that is 0 where unseen.

    `layout` names the joints, `classes` is the number of logits, `dims` is 2 or 3 coordinates, and `people` is the
    most in one clip. Absent people, unseen joints and empty frames at the end never change the result.
    `kinds` are the `Head`'s. `details` is how many more features are taken from each node of the last block but one.
    """

    def __init__(
        self,
        layout: Layout,
        classes: int,
        dims: int = 2,
        people: int = 1,
        architecture: Architecture | None = None,
        kinds: Sequence[int] = (),
        details: int = 0,
    ) -> None:
        super().__init__()
        settings = architecture or Architecture()
        widths = settings.widths
        self.features = Features(layout, dims, people, settings)
        self.nodes = NodeSets(layout, people, settings)
        self.layouts = self.nodes.layouts

        # The 2018 network has no stem: its first block takes the features as they are.
        self.stem = ConvNorm(2 * self.features.width, widths[0]) if settings.block == "fast" else None
        channels = widths[0] if self.stem else self.features.width
        self.embedding = nn.Parameter(_first_embedding(self.nodes, channels, settings.embedding))

        self.blocks = nn.ModuleList()
        for block_layout, width in zip(self.layouts, widths):
            fixed = FIXED[settings.graph](block_layout, settings.order)
            self.blocks.append(BLOCKS[settings.block](block_layout, fixed, channels, width, settings))
            channels = width

        self._detailed_block = max(0, len(widths) - 2)
        self.node_features = self.nodes.count_in(self._detailed_block) * widths[self._detailed_block]
        self.details = nn.Linear(self.node_features, details) if details else None
        self.dropout = nn.Dropout(settings.dropout)
        self.head = Head(channels + details, classes, kinds)

        # Time is halved by the stem, and wherever the width changes.
        halvings = 1 + sum(before != after for before, after in pairwise(widths))
        self.time_stride = 2**halvings

    def forward(self, keypoints: Tensor, bodies: Tensor | None = None) -> Tensor:
        """(clips, classes)"""
        return self.head(self.dropout(self.forward_features(keypoints, bodies)))

    def forward_features(self, keypoints: Tensor, bodies: Tensor | None = None) -> Tensor:
        """(clips, width). Only `bodies`, indices into clips x people, are computed; by default those present."""
        if self.details is None:
            return self._pooled(keypoints, bodies, with_nodes=False)
        last, by_node = self.forward_both(keypoints, bodies)
        return torch.cat([last, self.details(by_node)], 1)

    def forward_both(self, keypoints: Tensor, bodies: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The last block's features (clips, width), and what the details are made from (clips, `node_features`)."""
        both = self._pooled(keypoints, bodies, with_nodes=True)
        return both[:, : -self.node_features], both[:, -self.node_features :]

    def _pooled(self, keypoints: Tensor, bodies: Tensor | None, with_nodes: bool) -> Tensor:
        x = self.features(keypoints.float())  # (clips, people, time, joints, channels)
        x = self.nodes.from_joints(x)  # by default the nodes are the joints
        clips, people, time = x.shape[:3]

        # Each body goes through the blocks alone.
        x = x.flatten(0, 1)  # (bodies, time, nodes, channels)
        x = functional.pad(x, (0, 0, 0, 0, 0, -time % self.time_stride))
        mask = x[..., -1:].amax(2, keepdim=True)  # (bodies, time, 1, 1): 1 where any joint is seen
        bodies = _bodies_to_compute(bodies, mask, people)
        if bodies is not None:
            x = x[bodies]
            mask = mask[bodies]

        if self.stem:
            x, mask = halve_time(x, mask)  # (bodies, time / 2, nodes, 2 x channels)
            x = self.stem(x)  # (bodies, time / 2, nodes, width)
        x = x + self.embedding.to(x.dtype)  # tells the nodes apart
        mask = mask.to(x.dtype)
        by_node = []
        for index, block in enumerate(self.blocks):
            x = self.nodes.entering(index, x)  # by default they stay the same
            x, mask = block(x, mask)  # a wider block has half the time
            if with_nodes and index == self._detailed_block:
                by_node.append(mean_over_time(x, time_shares(mask)).float().flatten(1))  # (bodies, nodes x width)

        by_body = mean_over_time(x, time_shares(mask)).float().mean(1)  # (bodies, width)
        by_body = torch.cat([by_body, *by_node], 1)
        return _mean_over_people(by_body, mask, bodies, clips, people)  # (clips, width)

    def graphs(self) -> list[Graph]:
        """Each block's graph, in order."""
        return [module for module in self.modules() if isinstance(module, Graph)]

    def folded(self) -> Self:
        """A faster copy for inference only, with the batch norms merged into their layers."""
        network = copy.deepcopy(self).eval()
        for module in list(network.modules()):
            if isinstance(module, ConvNorm):
                module.fold()
        return network.requires_grad_(False)


def _first_embedding(nodes: NodeSets, channels: int, kind: str) -> Tensor:
    """(nodes, channels): noise, or for the joints what random walks over the skeleton give."""
    embedding = _EMBEDDING_NOISE * torch.randn(nodes.count, channels)
    if kind in WALKS:
        embedding[: len(nodes.layout)] = torch.tensor(walk_embedding(nodes.layout, channels, *WALKS[kind]))
    return embedding


def _bodies_to_compute(given: Tensor | None, mask: Tensor, people: int) -> Tensor | None:
    """Indices into clips x people, or None for all of them."""
    if people == 1 or torch.compiler.is_exporting():  # an exported network's shapes cannot depend on its input
        return None
    if given is not None:
        return given
    present = mask.flatten(1).amax(1) > 0
    first = torch.arange(len(mask), device=mask.device) % people == 0  # so that an empty batch has work too
    return (present | first).nonzero()[:, 0]


def _mean_over_people(by_body: Tensor, mask: Tensor, bodies: Tensor | None, clips: int, people: int) -> Tensor:
    """(bodies, width) -> (clips, width). Each body counts for as long as it is there."""
    moments = mask.flatten(1).float().sum(1, keepdim=True)  # (bodies, 1)
    sums = torch.cat([by_body * moments, moments], 1)  # (bodies, width + 1)
    if bodies is not None:
        sums = sums.new_zeros(clips * people, sums.shape[1]).index_copy(0, bodies, sums)
    sums = sums.unflatten(0, (-1, people)).sum(1)  # (clips, width + 1)
    return sums[:, :-1] / sums[:, -1:].clamp(min=1)
