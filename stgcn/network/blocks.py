"""The layers. Tensors are (bodies, time, nodes, channels) throughout, so most work is plain matrix products.

`mask` is (bodies, time, 1, 1): 0 where a moment is padding. It is applied wherever moments meet.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stgcn.graph.convolution import Graph
from stgcn.network.architecture import GROUPS, Architecture
from stgcn.skeleton.layout import Layout


def shares(mask: Tensor) -> Tensor:
    """(bodies, time): each real moment's share of its body's clip."""
    real = mask.flatten(1).float()
    return real / real.sum(1, keepdim=True).clamp(min=1)


def in_pairs(x: Tensor) -> Tensor:
    """Half the moments, each with the channels of two."""
    return x.unflatten(1, (-1, 2)).transpose(2, 3).flatten(3)


def halved(mask: Tensor) -> Tensor:
    return mask.unflatten(1, (-1, 2)).amax(2)


class ConvNorm(nn.Module):
    """A linear layer, or with `kernel` a convolution over time, and its batch norm."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, gain: float = 1.0) -> None:
        super().__init__()
        self.layer: nn.Linear | nn.Conv2d = nn.Linear(inputs, outputs, bias=False)
        if kernel > 1:
            self.layer = nn.Conv2d(inputs, outputs, (kernel, 1), (stride, 1), (kernel // 2, 0), bias=False)
        self.norm: nn.BatchNorm1d | None = nn.BatchNorm1d(outputs)
        nn.init.constant_(self.norm.weight, gain)

    def forward(self, x: Tensor) -> Tensor:
        if isinstance(self.layer, nn.Conv2d):
            x = self.layer(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        else:
            x = self.layer(x)
        return x if self.norm is None else self.norm(x.flatten(0, 2)).view(x.shape)

    def fold(self) -> None:
        """Merge the batch norm into the layer, for inference."""
        if isinstance(self.layer, nn.Conv2d) and self.norm:
            self.layer = nn.utils.fuse_conv_bn_eval(self.layer, self.norm)
        elif isinstance(self.layer, nn.Linear) and self.norm:
            self.layer = nn.utils.fuse_linear_bn_eval(self.layer, self.norm)
        self.norm = None


class FastBlock(nn.Module):
    """Mix the nodes, then a bottleneck over time, with a residual around each. It halves time before widening."""

    def __init__(self, layout: Layout, fixed: np.ndarray, inputs: int, width: int, settings: Architecture) -> None:
        super().__init__()
        self.drop_path = settings.drop_path
        self.widen = ConvNorm(2 * inputs, width) if inputs != width else None
        self.graph = Graph(layout, fixed, settings.learn, GROUPS, width, settings.aggregate)
        self.send = nn.Linear(width, width)
        self.receive = ConvNorm(width, width, gain=0.5)
        self.narrow = ConvNorm(width, width // 2)
        self.temporal = ConvNorm(width // 2, width // 2, kernel=5)
        self.restore = ConvNorm(width // 2, width, gain=0.5)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        if self.widen:
            x, mask = self.widen(in_pairs(x * mask)), halved(mask)
        messages = self.graph.propagate(self.graph(x, shares(mask)), self.send(x))
        x = self._residual(x, self.receive(messages.relu_()))
        moments = self.temporal(functional.relu(self.narrow(x)) * mask)
        return self._residual(x, self.restore(functional.relu(moments))), mask

    def _residual(self, x: Tensor, branch: Tensor) -> Tensor:
        if not self.training or not self.drop_path:
            return (x + branch).relu_()
        keep = functional.dropout(x.new_ones(len(x), 1, 1, 1), self.drop_path)
        return torch.addcmul(x, branch, keep).relu_()


class ClassicBlock(nn.Module):
    """Yan et al. 2018: full-width weights for each matrix, summed; then a convolution over nine frames."""

    def __init__(self, layout: Layout, fixed: np.ndarray, inputs: int, width: int, settings: Architecture) -> None:
        super().__init__()
        self.stride = 2 if inputs != width and inputs >= settings.widths[0] else 1
        self.graph = Graph(layout, fixed, settings.learn, len(fixed), inputs, settings.aggregate)
        self.send = nn.Linear(inputs, len(fixed) * width)
        self.norm = nn.BatchNorm1d(width)
        self.temporal = ConvNorm(width, width, kernel=9, stride=self.stride)
        self.dropout = nn.Dropout(settings.dropout)
        self.shortcut = ConvNorm(inputs, width) if inputs != width else nn.Identity()

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        matrices = self.graph(x, shares(mask))
        mixed = self.graph.propagate(matrices, self.send(x)).unflatten(-1, (matrices.shape[1], -1)).sum(-2)
        mixed = functional.relu(self.norm(mixed.flatten(0, 2)).view(mixed.shape)) * mask
        x = self.dropout(self.temporal(mixed)) + self.shortcut(x[:, :: self.stride])
        return functional.relu(x), mask[:, :: self.stride]
