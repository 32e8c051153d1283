"""Trained changes to a stack of matrices.

Each takes `matrices` (1 or bodies, groups, nodes, nodes), features `x` (bodies, time, nodes, channels) and each
moment's share of the clip, `time_shares` (bodies, time), and returns new matrices.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from stgcn.graph.fixed import laplacian
from stgcn.skeleton.layout import Layout

_KEY_WIDTH = 8  # of each group's query and key in `PerClip`
_ATTENTION_SLOPE = 0.2  # of the LeakyReLU, as published
_NO_EDGE = -1e4  # a logit that softmax turns to 0, and that float16 can hold
_PAIR_WIDTH = 16  # of what `Sampled` knows about two nodes
_GUMBEL_TEMPERATURE = 0.5  # as published


def mean_over_time(x: Tensor, time_shares: Tensor) -> Tensor:
    """The mean over the moments that are not padding: (bodies, time, ...) -> (bodies, ...)."""
    mean = time_shares[:, None].to(x.dtype) @ x.flatten(2)  # (bodies, 1, rest)
    return mean[:, 0].unflatten(1, x.shape[2:])


class Importance(nn.Module):
    """Yan et al. 2018: a weight on each existing edge."""

    def __init__(self, layout: Layout, groups: int, nodes: int, channels: int) -> None:
        super().__init__()
        self.edges = nn.Parameter(torch.ones(groups, nodes, nodes))

    def forward(self, matrices: Tensor, x: Tensor, time_shares: Tensor) -> Tensor:
        return matrices * self.edges


class Free(nn.Module):
    """Shi et al. 2019: any edge may be added or removed."""

    def __init__(self, layout: Layout, groups: int, nodes: int, channels: int) -> None:
        super().__init__()
        self.edges = nn.Parameter(torch.zeros(groups, nodes, nodes))

    def forward(self, matrices: Tensor, x: Tensor, time_shares: Tensor) -> Tensor:
        return matrices + self.edges


class Spectral(nn.Module):
    """Bruna et al. 2014: adds U diag(gains) U^T, with U the eigenvectors of the Laplacian."""

    basis: Tensor

    def __init__(self, layout: Layout, groups: int, nodes: int, channels: int) -> None:
        super().__init__()
        _, eigenvectors = torch.linalg.eigh(torch.tensor(laplacian(layout)))
        self.register_buffer("basis", eigenvectors.float().contiguous())
        self.gains = nn.Parameter(torch.zeros(groups, 1, nodes))

    def forward(self, matrices: Tensor, x: Tensor, time_shares: Tensor) -> Tensor:
        return matrices + (self.basis * self.gains) @ self.basis.T


class PerClip(nn.Module):
    """Adds gate x tanh(q k^T / 8), from the clip's time-averaged features. The gate starts shut."""

    def __init__(self, layout: Layout, groups: int, nodes: int, channels: int) -> None:
        super().__init__()
        self.project = nn.Linear(channels, 2 * groups * _KEY_WIDTH)
        self.gate = nn.Parameter(torch.zeros(groups, 1, 1))

    def forward(self, matrices: Tensor, x: Tensor, time_shares: Tensor) -> Tensor:
        nodes = mean_over_time(x, time_shares)  # (bodies, nodes, channels)
        # What all nodes share is taken out, and the rest normalised; otherwise tanh saturates in the later blocks.
        nodes = functional.layer_norm(nodes - nodes.mean(1, keepdim=True), nodes.shape[-1:])
        projected = self.project(nodes).unflatten(-1, (2, -1, _KEY_WIDTH))
        query, key = projected.permute(2, 0, 3, 1, 4)  # each (bodies, groups, nodes, key width)
        return matrices + self.gate * torch.tanh(query @ key.mT / _KEY_WIDTH)


class Attention(nn.Module):
    """Velickovic et al. 2018: each node weighs its existing neighbours by softmax(LeakyReLU(a . [h_i, h_j]))."""

    def __init__(self, layout: Layout, groups: int, nodes: int, channels: int) -> None:
        super().__init__()
        self.project = nn.Linear(channels, 2 * groups, bias=False)

    def forward(self, matrices: Tensor, x: Tensor, time_shares: Tensor) -> Tensor:
        projected = self.project(mean_over_time(x, time_shares)).unflatten(-1, (2, -1))
        receiver, sender = projected.permute(2, 0, 3, 1)  # each (bodies, groups, nodes)
        logits = functional.leaky_relu(receiver[..., None] + sender[..., None, :], _ATTENTION_SLOPE)
        linked = matrices != 0
        attention = logits.masked_fill(~linked, _NO_EDGE).softmax(-1)
        return attention * linked  # a node with no neighbours attends to none


class Sampled(nn.Module):
    """Kipf et al. 2018: adds edges that are on or off for each clip, drawn with Gumbel-softmax while training."""

    def __init__(self, layout: Layout, groups: int, nodes: int, channels: int, width: int = _PAIR_WIDTH) -> None:
        super().__init__()
        self.ends = nn.Linear(channels, 2 * width)
        self.decide = nn.Sequential(nn.Linear(3 * width, 2 * width), nn.ELU(), nn.Linear(2 * width, 2 * groups))
        self.gate = nn.Parameter(torch.full((groups, 1, 1), 1 / nodes))

    def logits(self, x: Tensor, time_shares: Tensor) -> Tensor:
        """(bodies, groups, nodes, nodes, off and on). Each pair is judged beside the other pairs of its two ends."""
        receiver, sender = self.ends(x).chunk(2, -1)  # each (bodies, time, nodes, width)
        pairs = functional.relu(receiver[:, :, :, None] + sender[:, :, None])
        pairs = mean_over_time(pairs, time_shares)  # (bodies, receivers, senders, width)
        same_sender = pairs.mean(1, keepdim=True).expand_as(pairs)
        same_receiver = pairs.mean(2, keepdim=True).expand_as(pairs)
        logits = self.decide(torch.cat([pairs, same_sender, same_receiver], -1))
        return logits.unflatten(-1, (-1, 2)).permute(0, 3, 1, 2, 4)

    def draw(self, logits: Tensor) -> Tensor:
        """1 where an edge is on, and 0 where it is off."""
        if self.training:
            return functional.gumbel_softmax(logits.float(), _GUMBEL_TEMPERATURE, hard=True)[..., 1]
        return logits.argmax(-1)

    def forward(self, matrices: Tensor, x: Tensor, time_shares: Tensor) -> Tensor:
        return matrices + self.gate * self.draw(self.logits(x, time_shares))


LEARNED: dict[str, type[nn.Module]] = {
    "importance": Importance,
    "free": Free,
    "spectral": Spectral,
    "clip": PerClip,
    "attention": Attention,
    "sampled": Sampled,
}
