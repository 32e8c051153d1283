"""Fitting the judge's network to poses whose truth is known."""

from collections import OrderedDict

import numpy as np
import torch
from torch import nn

_HIDDEN = 64
_DROPOUT = 0.15  # of the inputs
_STEPS = 4000
_BATCH = 256
_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.5


def fit(evidence: np.ndarray, is_person: np.ndarray) -> dict[str, np.ndarray]:
    """The weights that `stgcn.pose.judge` reads, from (poses, inputs) and (poses)."""
    torch.manual_seed(0)
    mean = evidence.mean(0)
    deviation = evidence.std(0) + 1e-3
    inputs = torch.tensor((evidence - mean) / deviation)
    targets = torch.tensor(is_person, dtype=torch.float32)
    layers = OrderedDict[str, nn.Module](
        dropout=nn.Dropout(_DROPOUT),
        hidden=nn.Linear(inputs.shape[1], _HIDDEN),
        relu=nn.ReLU(),
        odds=nn.Linear(_HIDDEN, 1),
    )
    network = nn.Sequential(layers)
    optimiser = torch.optim.AdamW(network.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _STEPS)
    for _ in range(_STEPS):
        batch = torch.randint(len(inputs), (_BATCH,))
        loss = nn.functional.binary_cross_entropy_with_logits(network(inputs[batch])[:, 0], targets[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()

    # The first layer takes over the scaling of its inputs.
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    weights["hidden.weight"] = weights["hidden.weight"] / deviation
    weights["hidden.bias"] = weights["hidden.bias"] - weights["hidden.weight"] @ mean
    return weights
