"""Spreading a few labels to unlabelled clips, over a nearest-neighbour graph of their embeddings."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stgcn.network.scoring import Scorer
from stgcn.windows.augment import mirrored
from stgcn.windows.bank import Bank
from stgcn.windows.geometry import outline

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_NEIGHBOURS = 8
_SHARPNESS = 3  # an edge weighs its cosine to this power, so that only close neighbours count
_REACH = 0.99  # Zhou's alpha: how much of a clip's belief comes from its neighbours
_ITERATIONS = 300
_BALANCING_ROUNDS = 10

# So that memory stays flat:
_EMBEDDED_AT_ONCE = 64
_COMPARED_AT_ONCE = 1024


@torch.inference_mode()
def embed(scorer: Scorer, bank: Bank, clips: np.ndarray, mirror: bool) -> np.ndarray:
    """(clips, width): the network's features beside the plain outline of the motion, from the middle of each clip.

    The network alone would only hand its own mistakes on. With `mirror`, a clip and its mirror image are the same.
    """
    network = scorer.network
    other_side = torch.tensor(scorer.model.layout.mirrored, device=scorer.device)
    outlined_channels = 3 * scorer.model.description.dims  # by default the joints, the bones and the joints' motion
    learned = []
    outlines = []
    for some in np.array_split(clips, len(clips) // _EMBEDDED_AT_ONCE + 1):
        windows = _middle_windows(scorer, bank, some)
        views = [windows, mirrored(windows, other_side)] if mirror else [windows]
        learned.append(_summed([network.forward_features(view) for view in views]))
        outlines.append(_summed([outline(network.features(view)[..., :outlined_channels]) for view in views]))
    return torch.cat([_directions(torch.cat(learned)), _directions(torch.cat(outlines))], 1).numpy()


def _middle_windows(scorer: Scorer, bank: Bank, clips: np.ndarray) -> Tensor:
    window = scorer.model.description.window
    lengths = bank.frames[clips] - 1.0
    spans = lengths if window.sampling == "whole_clip" else np.minimum(lengths, window.spans[0])
    starts = (lengths - spans) / 2
    return scorer.windows(bank, clips, window.positions(starts, spans))


def _summed(views: list[Tensor]) -> Tensor:
    return torch.stack(views).sum(0).cpu()


def _directions(features: Tensor) -> Tensor:
    """Unit vectors from the clips' mean, so that two kinds of feature count equally."""
    return functional.normalize(features - features.mean(0))


def propagate_labels(embeddings: np.ndarray, targets: np.ndarray, classes: int) -> np.ndarray:
    """Each clip's beliefs (clips, classes), which sum to 1. `targets` has a class for each embedding, or -1.

    Zhou et al. 2004: F = (I - alpha S)^-1 Y, found by iteration.
    """
    graph = _neighbour_graph(embeddings)
    seeds = (targets[:, None] == np.arange(classes)).astype(float)
    seeds = seeds / np.maximum(seeds.sum(0), 1)  # each class has as much to give
    beliefs = seeds
    for _ in range(_ITERATIONS):
        beliefs = _REACH * (graph @ beliefs) + seeds

    # Give each class an equal share of the clips, or the one with the best-connected seeds would swallow the others.
    beliefs = beliefs + 1e-9
    for _ in range(_BALANCING_ROUNDS):
        beliefs /= beliefs.sum(0)
        beliefs /= beliefs.sum(1, keepdims=True)
    return beliefs


def _neighbour_graph(embeddings: np.ndarray) -> "csr_array":
    """Zhou's S (clips, clips): symmetric, and normalised by the degrees at both ends of each edge."""
    from scipy import sparse

    points = functional.normalize(torch.from_numpy(embeddings - embeddings.mean(0)).float())
    count = len(points)
    edges_each = min(_NEIGHBOURS + 1, count)  # a clip's nearest is itself
    nearest = [(some @ points.T).topk(edges_each) for some in points.split(_COMPARED_AT_ONCE)]
    cosines = torch.cat([found.values for found in nearest]).numpy().ravel()
    columns = torch.cat([found.indices for found in nearest]).numpy().ravel()
    rows = np.repeat(np.arange(count), edges_each)

    strengths = np.where(rows == columns, 0, cosines.clip(0) ** _SHARPNESS)
    graph = sparse.csr_array((strengths, (rows, columns)), (count, count))
    graph = graph + graph.T
    scale = sparse.diags_array(np.maximum(graph.sum(1), 1e-9) ** -0.5)
    return scale @ graph @ scale


def confident(beliefs: np.ndarray, share: float) -> np.ndarray:
    """The likeliest class for the surest `share` of each class's clips, and -1 for the rest."""
    guesses = beliefs.argmax(1)
    sureness = beliefs.max(1)
    for target in np.unique(guesses):
        members = guesses == target
        least = np.quantile(sureness[members], 1 - share)
        guesses[members & (sureness < least)] = -1
    return guesses
