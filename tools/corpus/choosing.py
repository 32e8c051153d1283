"""Letting a network choose who in a real video does what its label says, and when."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stgcn.devices import choose_device
from stgcn.network.model import Model
from stgcn.network.scoring import Scorer
from stgcn.windows.bank import Bank
from tools.corpus.footage import clip_of
from tools.corpus.motion import Motion, skeletons_of

_BENEFIT_OF_THE_DOUBT = 0.02  # added to every score, since the hardest pieces have the most to teach


def chosen(pieces: Sequence[Motion], model: Model) -> list[Motion]:
    """The pieces, with each video's weight moved to those that `model` scores highest for the video's action.

    Every video keeps its whole weight: the model says where the action is, and never whether.
    """
    prior = np.array([piece.share for piece in pieces])
    posterior = prior * (_own_scores(pieces, model) + _BENEFIT_OF_THE_DOUBT)
    by_clip = defaultdict(list)
    for index, piece in enumerate(pieces):
        by_clip[clip_of(piece), piece.action].append(index)
    for members in by_clip.values():
        posterior[members] *= prior[members].sum() / posterior[members].sum()
    return [replace(piece, share=float(share)) for piece, share in zip(pieces, posterior)]


def _own_scores(pieces: Sequence[Motion], model: Model) -> np.ndarray:
    """Each piece's score for its own action; 0 for an action that the model has not been taught."""
    bank = Bank.of([skeletons_of(piece.points) for piece in pieces])
    scores = Scorer(model, choose_device(), bulk=True).of_whole_clips(bank, np.arange(len(pieces)))
    by_action = dict(zip(model.labels, scores.T))
    untaught = np.zeros(len(pieces))
    return np.array([by_action.get(piece.action, untaught)[index] for index, piece in enumerate(pieces)])
