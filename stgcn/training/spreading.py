"""Spreading a few labels to unlabelled clips, over a nearest-neighbour graph of their embeddings."""

import numpy as np
import torch
from torch.nn import functional


def spread_labels(
    embeddings: np.ndarray, targets: np.ndarray, classes: int, neighbours: int = 10, reach: float = 0.98
) -> np.ndarray:
    """Zhou et al. 2004: F = (I - reach * S)^-1 Y, as (clips, classes) with rows that sum to 1; -1 is no target."""
    from scipy import sparse

    points = functional.normalize(torch.from_numpy(embeddings - embeddings.mean(0)).float())
    count, k = len(points), min(neighbours + 1, len(points))
    nearest = [(chunk @ points.T).topk(k) for chunk in points.split(1024)]
    likeness, columns = (torch.cat(part).numpy().ravel() for part in zip(*nearest))
    rows = np.repeat(np.arange(count), k)
    graph = sparse.csr_array((likeness.clip(0) ** 3 * (rows != columns), (rows, columns)), (count, count))
    graph = graph + graph.T
    scale = sparse.diags_array(np.maximum(graph.sum(1), 1e-9) ** -0.5)
    graph = scale @ graph @ scale
    seeds = (targets[:, None] == np.arange(classes)).astype(float)
    beliefs = seeds = seeds / np.maximum(seeds.sum(0), 1)
    for _ in range(300):
        beliefs = reach * (graph @ beliefs) + seeds
    beliefs = beliefs + 1e-9
    for _ in range(10):  # or the class with the best-connected seeds would swallow its neighbours
        beliefs /= beliefs.sum(0)
        beliefs /= beliefs.sum(1, keepdims=True)
    return beliefs


def confident(beliefs: np.ndarray, share: float) -> np.ndarray:
    """The likeliest class for the surest `share` of each class's clips, and -1 for the rest."""
    guesses, sureness = beliefs.argmax(1), beliefs.max(1)
    for target in np.unique(guesses):
        mine = guesses == target
        guesses[mine & (sureness < np.quantile(sureness[mine], 1 - share))] = -1
    return guesses
