"""Scores for whole clips, as validation and evaluation need them."""

import numpy as np

from stgcn.network.scoring import Scorer
from stgcn.timeline.decisions import Decider
from stgcn.windows.bank import Bank

_CLIPS_AT_ONCE = 8192  # so that memory stays flat


def clip_scores(scorer: Scorer, bank: Bank, clips: np.ndarray) -> np.ndarray:
    """(clips, classes), pooled over time as `classify` pools them. A clip with no frames scores 0 throughout."""
    description = scorer.model.description
    decider = Decider(description)
    scores = np.zeros((len(clips), len(description.labels)), np.float32)
    filled = np.flatnonzero(bank.frames[clips])
    for start in range(0, len(filled), _CLIPS_AT_ONCE):
        some = filled[start : start + _CLIPS_AT_ONCE]
        if description.window.sampling == "whole_clip":
            scores[some] = scorer.of_whole_clips(bank, clips[some])
        else:
            scores[some] = [decider.pooled(timeline) for timeline in scorer.timelines(bank, clips[some])]
    return scores
