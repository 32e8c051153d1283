"""Scores for each moment of one person's track."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from stgcn.network.scoring import Scorer
from stgcn.skeleton.sequence import RATE, Skeletons
from stgcn.timeline.pairs import ALONE, commonest, neighbours, together
from stgcn.timeline.segments import runs
from stgcn.windows.bank import Bank
from stgcn.windows.sampling import HOP

_FRAMES_A_MOMENT = round(HOP * RATE)
_CHUNK = 300  # moments scored at once, so that memory stays flat
_LONGEST_WHOLE_CLIP = 3  # times a typical training clip; along a longer track, windows slide
_ONLY_CLIP = np.zeros(1, int)


def moment_scores(scorer: Scorer, track: Skeletons, others: Sequence[Skeletons]) -> np.ndarray:
    """(moments, classes), one every `HOP` seconds from the track's start. `others` are the recording's other people."""
    window = scorer.model.description.window
    frames = track.regular_length
    partners = partners_of(scorer, track, others)
    if window.sampling == "whole_clip" and frames <= _LONGEST_WHOLE_CLIP * window.seconds * RATE:
        bank = _bank(scorer, together(_cut(track, 0, frames), others, commonest(partners)))
        return scorer.of_whole_clips(bank, _ONLY_CLIP).repeat(len(partners), axis=0)

    margin = math.ceil(window.seconds / HOP)  # moments of context on either side of a piece
    parts = []
    for start, end in _pieces(partners):
        first = max(0, start - margin)
        piece = _cut(track, first * _FRAMES_A_MOMENT, min(frames, (end + margin) * _FRAMES_A_MOMENT))
        (scores,) = scorer.timelines(_bank(scorer, together(piece, others, partners[start])), _ONLY_CLIP)
        parts.append(scores[start - first : end - first])
    return np.concatenate(parts)


def partners_of(scorer: Scorer, track: Skeletons, others: Sequence[Skeletons]) -> np.ndarray:
    """For each moment, which of `others` the network sees beside this person."""
    times = track.times[0] + np.arange(0, track.regular_length, _FRAMES_A_MOMENT) / RATE
    if scorer.model.description.people == 1:
        return np.full(len(times), ALONE)
    return neighbours(track, others, times)


def _pieces(partners: np.ndarray) -> Iterator[tuple[int, int]]:
    """Stretches of moments that are short enough to score at once, and have one neighbour throughout."""
    for chunk in range(0, len(partners), _CHUNK):
        for start, end in runs(partners[chunk : chunk + _CHUNK]):
            yield chunk + start, chunk + end


def _cut(track: Skeletons, first_frame: int, end_frame: int) -> Skeletons:
    return track.at(track.times[0] + np.arange(first_frame, end_frame) / RATE)


def _bank(scorer: Scorer, clip: Skeletons) -> Bank:
    return Bank.of([clip]).converted(clip.layout, scorer.model.layout)
