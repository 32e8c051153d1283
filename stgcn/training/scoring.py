"""Scoring a store's clips: shared among the ranks, and averaged over an ensemble."""

from collections.abc import Sequence

import numpy as np

from stgcn import cluster
from stgcn.datasets.store import Store
from stgcn.network.scoring import Scorer
from stgcn.timeline.clips import clip_scores
from stgcn.training.banks import bank_of
from stgcn.windows.bank import Bank


def shared_scores(scorer: Scorer, bank: Bank, clips: np.ndarray) -> np.ndarray:
    """(clips, classes), each clip scored by exactly one rank."""
    own = np.array_split(clips, cluster.size())[cluster.rank()]
    return np.concatenate(cluster.gather(clip_scores(scorer, bank, own)))


def ensemble_scores(scorers: Sequence[Scorer], store: Store, clips: np.ndarray) -> np.ndarray:
    """(clips, classes): the mean of models that have the same labels, in the order of the first one's."""
    labels = scorers[0].model.labels
    scores = np.zeros((len(clips), len(labels)))
    for scorer in scorers:
        bank = bank_of(store, scorer.model.layout).resident(scorer.device)
        columns = [scorer.model.labels.index(label) for label in labels]
        scores += shared_scores(scorer, bank, clips)[:, columns] / len(scorers)
    return scores
