"""Giving finished weights what they need to be taught more: details beside their features, and exemplars."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stgcn.devices import generators_restored, seeded
from stgcn.network.exemplars import Exemplars
from stgcn.network.model import Model
from stgcn.training.drawing import Sampler, balanced

MOST_EXEMPLARS = 7000
EXEMPLARS_OF_A_CLASS = 128

_DETAILS = 128
_WINDOWS_FOR_DETAILS = (512, 3000)  # at least and at most
_MOST_NODE_FEATURES = 1 << 14  # from more, the details would outweigh the network


def remembering(model: Model, sampler: Sampler, clips: np.ndarray, targets: np.ndarray, odds: np.ndarray) -> Model:
    """With details, and exemplars of `clips`, as many of each label. The other arrays are for all the sampler's."""
    count = min(MOST_EXEMPLARS, EXEMPLARS_OF_A_CLASS * len(model.labels))
    shown = drawn(clips, balanced(odds[clips], targets[clips], 1), count)
    detailed = with_details(model, sampler, shown, targets[shown])
    return replace(detailed, exemplars=exemplars_of(detailed, sampler, shown, targets[shown]))


def drawn(clips: np.ndarray, chances: np.ndarray, count: int) -> np.ndarray:
    """`count` of `clips`, each as nearly as often as its chance says."""
    evenly_spaced = (np.arange(count) + 0.5) / count
    return clips[np.searchsorted(np.cumsum(chances)[:-1], evenly_spaced * chances.sum())]


def exemplars_of(model: Model, sampler: Sampler, clips: np.ndarray, labels: np.ndarray) -> Exemplars:
    """One for each of `clips`. It belongs to whichever row of its label, an index, suits it best."""
    features = sampler.features(model, clips)
    head = model.network.head
    logits = functional.linear(features, head.weight.detach().cpu(), head.bias.detach().cpu())
    is_of_its_label = torch.tensor(model.description.row_labels) == torch.from_numpy(labels)[:, None]
    return Exemplars(features, logits.masked_fill(~is_of_its_label, -torch.inf).argmax(1))


@torch.no_grad()
def with_details(model: Model, sampler: Sampler, clips: np.ndarray, labels: np.ndarray) -> Model:
    """A model with the same scores, whose features also say how windows of one label differ, joint by joint.

    The last block keeps little but what tells its own labels apart. A new action is better told by the block before.
    """
    network = model.network.folded().cpu()
    if model.description.details or network.node_features > _MOST_NODE_FEATURES:
        return model
    count = int(np.clip(len(clips), *_WINDOWS_FOR_DETAILS))
    some = drawn(np.arange(len(clips)), np.ones(len(clips)), count)
    batches = [network.forward_both(windows) for windows in sampler.windows(model, clips[some])]
    last, by_node = (torch.cat(parts) for parts in zip(*batches))

    with seeded(0):
        deviations = within_groups(by_node, torch.from_numpy(labels[some]))
        _, _, directions = torch.svd_lowrank(deviations, min(_DETAILS, network.node_features), niter=4)
    mean = by_node.mean(0)
    directions *= _spread(last) / _spread(by_node @ directions)  # so that both count alike in an embedding

    tensors = {name: tensor.cpu() for name, tensor in model.network.state_dict().items()}
    tensors["details.weight"] = directions.T
    tensors["details.bias"] = -mean @ directions
    tensors["head.weight"] = functional.pad(tensors["head.weight"], (0, directions.shape[1]))
    with generators_restored():
        detailed = Model.untrained(model.description.model_copy(update={"details": directions.shape[1]}))
    detailed.network.load_state_dict(tensors)
    detailed.network.eval()
    return detailed


def within_groups(features: Tensor, groups: Tensor) -> Tensor:
    """Each of (examples, width) less the mean of its group."""
    _, members, sizes = groups.unique(return_inverse=True, return_counts=True)
    sums = features.new_zeros(len(sizes), features.shape[1]).index_add(0, members, features)
    return features - (sums / sizes[:, None])[members]


def _spread(features: Tensor) -> Tensor:
    return features.var(0).sum().sqrt().clamp(min=1e-9)
