"""Spreading a few labels to unlabelled clips, over a nearest-neighbour graph of their embeddings."""

import numpy as np
import torch
from torch.nn import functional

from stgcn.network.scoring import Scorer
from stgcn.windows.augment import mirrored
from stgcn.windows.bank import Bank
from stgcn.windows.geometry import outline


@torch.inference_mode()
def embed(scorer: Scorer, bank: Bank, clips: np.ndarray, mirror: bool) -> np.ndarray:
    """(clips, width): the network's features beside the plain outline of the motion, from the middle of each clip.

    The network alone would only hand its own mistakes on. With `mirror`, a clip and its mirror image are the same.
    """
    description, parts = scorer.model.description, []
    window, other_side = description.window, torch.tensor(scorer.model.layout.mirrored, device=scorer.device)
    for chunk in np.array_split(clips, len(clips) // 64 + 1):
        lengths = bank.frames[chunk] - 1.0
        spans = lengths if window.sampling == "whole_clip" else np.minimum(lengths, window.spans[0])
        windows = scorer.windows(bank, chunk, window.positions((lengths - spans) / 2, spans))
        views = [windows, mirrored(windows, other_side)] if mirror else [windows]
        learned = torch.stack([scorer.network.forward_features(view) for view in views])
        plain = torch.stack([outline(scorer.network.features(view)[..., : 3 * description.dims]) for view in views])
        parts.append((learned.sum(0).cpu(), plain.sum(0).cpu()))
    return torch.cat([functional.normalize(half - half.mean(0)) for half in map(torch.cat, zip(*parts))], 1).numpy()


def propagate_labels(
    embeddings: np.ndarray, targets: np.ndarray, classes: int, neighbours: int = 8, reach: float = 0.99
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
