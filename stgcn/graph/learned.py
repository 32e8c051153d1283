"""Trained changes to a stack of matrices.

Each takes `matrices` (1 or bodies, groups, nodes, nodes), features `x` (bodies, time, nodes, channels) and each
moment's `share` of the clip (bodies, time), and returns new matrices.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from stgcn.graph.fixed import laplacian
from stgcn.skeleton.layout import Layout


def over_time(x: Tensor, share: Tensor) -> Tensor:
    """The mean over the moments that are not padding: (bodies, time, ...) -> (bodies, ...)."""
    return (share[:, None].to(x.dtype) @ x.flatten(2))[:, 0].unflatten(1, x.shape[2:])


class Importance(nn.Module):
    """Yan et al. 2018: a weight on each existing edge."""

    def __init__(self, layout: Layout, groups: int, nodes: int, channels: int) -> None:
        super().__init__()
        self.edges = nn.Parameter(torch.ones(groups, nodes, nodes))

    def forward(self, matrices: Tensor, x: Tensor, share: Tensor) -> Tensor:
        return matrices * self.edges


class Free(nn.Module):
    """Shi et al. 2019: any edge may be added or removed."""

    def __init__(self, layout: Layout, groups: int, nodes: int, channels: int) -> None:
        super().__init__()
        self.edges = nn.Parameter(torch.zeros(groups, nodes, nodes))

    def forward(self, matrices: Tensor, x: Tensor, share: Tensor) -> Tensor:
        return matrices + self.edges


class Spectral(nn.Module):
    """Bruna et al. 2014: adds U diag(gains) U^T, with U the eigenvectors of the Laplacian."""

    basis: Tensor

    def __init__(self, layout: Layout, groups: int, nodes: int, channels: int) -> None:
        super().__init__()
        self.register_buffer("basis", torch.linalg.eigh(torch.tensor(laplacian(layout)))[1].float().contiguous())
        self.gains = nn.Parameter(torch.zeros(groups, 1, nodes))

    def forward(self, matrices: Tensor, x: Tensor, share: Tensor) -> Tensor:
        return matrices + (self.basis * self.gains) @ self.basis.T


class PerClip(nn.Module):
    """Adds gate x tanh(q k^T / 8), from the clip's time-averaged features. The gate starts shut.

    What all nodes share is taken out first, and the rest normalised; otherwise tanh saturates in the later layers.
    """

    def __init__(self, layout: Layout, groups: int, nodes: int, channels: int) -> None:
        super().__init__()
        self.project = nn.Linear(channels, 2 * groups * 8)
        self.gate = nn.Parameter(torch.zeros(groups, 1, 1))

    def forward(self, matrices: Tensor, x: Tensor, share: Tensor) -> Tensor:
        nodes = over_time(x, share)
        nodes = functional.layer_norm(nodes - nodes.mean(1, keepdim=True), nodes.shape[-1:])
        query, key = self.project(nodes).unflatten(-1, (2, -1, 8)).permute(2, 0, 3, 1, 4)
        return matrices + self.gate * torch.tanh(query @ key.mT / 8)


class Attention(nn.Module):
    """Velickovic et al. 2018: each node weighs its existing neighbours by softmax(LeakyReLU(a . [h_i, h_j]))."""

    def __init__(self, layout: Layout, groups: int, nodes: int, channels: int) -> None:
        super().__init__()
        self.project = nn.Linear(channels, 2 * groups, bias=False)

    def forward(self, matrices: Tensor, x: Tensor, share: Tensor) -> Tensor:
        own, other = self.project(over_time(x, share)).unflatten(-1, (2, -1)).permute(2, 0, 3, 1)
        logits = functional.leaky_relu(own[..., None] + other[..., None, :], 0.2)
        return logits.masked_fill(matrices == 0, -1e4).softmax(-1) * (matrices != 0)


class Sampled(nn.Module):
    """Kipf et al. 2018: adds edges that are on or off for each clip, drawn with Gumbel-softmax while training."""

    def __init__(self, layout: Layout, groups: int, nodes: int, channels: int, width: int = 16) -> None:
        super().__init__()
        self.ends = nn.Linear(channels, 2 * width)
        self.decide = nn.Sequential(nn.Linear(3 * width, 2 * width), nn.ELU(), nn.Linear(2 * width, 2 * groups))
        self.gate = nn.Parameter(torch.full((groups, 1, 1), 1 / nodes))

    def logits(self, x: Tensor, share: Tensor) -> Tensor:
        """(bodies, groups, nodes, nodes, off and on). Each pair is judged beside the other pairs of its two ends."""
        receiver, sender = self.ends(x).chunk(2, -1)
        pairs = over_time(functional.relu(receiver[:, :, :, None] + sender[:, :, None]), share)
        around = [pairs.mean(axis, keepdim=True).expand_as(pairs) for axis in (1, 2)]
        return self.decide(torch.cat([pairs, *around], -1)).unflatten(-1, (-1, 2)).permute(0, 3, 1, 2, 4)

    def draw(self, logits: Tensor) -> Tensor:
        return functional.gumbel_softmax(logits.float(), 0.5, hard=True)[..., 1] if self.training else logits.argmax(-1)

    def forward(self, matrices: Tensor, x: Tensor, share: Tensor) -> Tensor:
        return matrices + self.gate * self.draw(self.logits(x, share))


LEARNED: dict[str, type[nn.Module]] = {
    "importance": Importance,
    "free": Free,
    "spectral": Spectral,
    "clip": PerClip,
    "attention": Attention,
    "sampled": Sampled,
}
