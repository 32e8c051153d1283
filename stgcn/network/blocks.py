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

_BRANCH_GAIN = 0.5  # a residual branch starts at half strength


def time_shares(mask: Tensor) -> Tensor:
    """(bodies, time): each real moment's share of its body's clip."""
    real = mask.flatten(1).float()
    return real / real.sum(1, keepdim=True).clamp(min=1)


def halve_time(x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Half the moments, each with the channels of two; and their mask."""
    pairs = x.unflatten(1, (-1, 2))  # (bodies, time / 2, 2, nodes, channels)
    return pairs.transpose(2, 3).flatten(3), mask.unflatten(1, (-1, 2)).amax(2)


def _batch_norm(norm: nn.BatchNorm1d, x: Tensor) -> Tensor:
    """Each channel over all bodies, moments and nodes."""
    return norm(x.flatten(0, 2)).view(x.shape)


class ConvNorm(nn.Module):
    """A linear layer, or with `kernel` a convolution over time, and its batch norm, whose scale starts at `gain`."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, gain: float = 1.0) -> None:
        super().__init__()
        self.layer: nn.Linear | nn.Conv2d = nn.Linear(inputs, outputs, bias=False)
        if kernel > 1:
            self.layer = nn.Conv2d(inputs, outputs, (kernel, 1), (stride, 1), padding=(kernel // 2, 0), bias=False)
        self.norm: nn.BatchNorm1d | None = nn.BatchNorm1d(outputs)
        nn.init.constant_(self.norm.weight, gain)

    def forward(self, x: Tensor) -> Tensor:
        if isinstance(self.layer, nn.Conv2d):
            channels_first = x.permute(0, 3, 1, 2)  # a view, in what torch calls the channels_last format
            x = self.layer(channels_first).permute(0, 2, 3, 1)
        else:
            x = self.layer(x)
        return x if self.norm is None else _batch_norm(self.norm, x)

    def fold(self) -> None:
        """Merge the batch norm into the layer, for inference."""
        if self.norm is None:
            return
        if isinstance(self.layer, nn.Conv2d):
            self.layer = nn.utils.fuse_conv_bn_eval(self.layer, self.norm)
        else:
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
        self.receive = ConvNorm(width, width, gain=_BRANCH_GAIN)

        self.narrow = ConvNorm(width, width // 2)
        self.temporal = ConvNorm(width // 2, width // 2, kernel=5)
        self.restore = ConvNorm(width // 2, width, gain=_BRANCH_GAIN)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        if self.widen:
            x, mask = halve_time(x * mask, mask)
            x = self.widen(x)  # (bodies, time, nodes, width)

        matrices = self.graph(x, time_shares(mask))  # (1 or bodies, groups, nodes, nodes)
        messages = self.graph.propagate(matrices, self.send(x)).relu_()
        x = self._residual(x, self.receive(messages))

        narrow = functional.relu(self.narrow(x))  # (bodies, time, nodes, width / 2)
        narrow = functional.relu(self.temporal(narrow * mask))
        x = self._residual(x, self.restore(narrow))
        return x, mask

    def _residual(self, x: Tensor, branch: Tensor) -> Tensor:
        """While training, a share `drop_path` of the bodies skip the branch."""
        if not self.training or not self.drop_path:
            return (x + branch).relu_()
        keep = functional.dropout(x.new_ones(len(x), 1, 1, 1), self.drop_path)
        return torch.addcmul(x, branch, keep).relu_()


class ClassicBlock(nn.Module):
    """Yan et al. 2018: full-width weights for each matrix, summed; then a convolution over nine frames."""

    def __init__(self, layout: Layout, fixed: np.ndarray, inputs: int, width: int, settings: Architecture) -> None:
        super().__init__()
        takes_features = inputs < settings.widths[0]  # the first block widens without halving time
        self.stride = 1 if inputs == width or takes_features else 2
        self.graph = Graph(layout, fixed, settings.learn, len(fixed), inputs, settings.aggregate)
        self.send = nn.Linear(inputs, len(fixed) * width)
        self.norm = nn.BatchNorm1d(width)
        self.temporal = ConvNorm(width, width, kernel=9, stride=self.stride)
        self.dropout = nn.Dropout(settings.dropout)
        self.shortcut = ConvNorm(inputs, width) if inputs != width else nn.Identity()

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        matrices = self.graph(x, time_shares(mask))  # (1 or bodies, groups, nodes, nodes)
        messages = self.graph.propagate(matrices, self.send(x))  # (bodies, time, nodes, groups x width)
        mixed = messages.unflatten(-1, (matrices.shape[1], -1)).sum(-2)  # (bodies, time, nodes, width)
        mixed = functional.relu(_batch_norm(self.norm, mixed))

        branch = self.dropout(self.temporal(mixed * mask))  # (bodies, time / stride, nodes, width)
        x = functional.relu(branch + self.shortcut(x[:, :: self.stride]))
        return x, mask[:, :: self.stride]


BLOCKS: dict[str, type[FastBlock | ClassicBlock]] = {"fast": FastBlock, "classic": ClassicBlock}
