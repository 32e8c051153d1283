"""Scores and embeddings for each moment of one person's track."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stgcn.network.scoring import Scorer
from stgcn.skeleton.sequence import RATE, Skeletons
from stgcn.timeline.segments import runs
from stgcn.tracks.pairs import ALONE, commonest, neighbours, together
from stgcn.windows.bank import Bank
from stgcn.windows.sampling import HOP

_FRAMES_A_MOMENT = round(HOP * RATE)
_CHUNK = 300  # moments scored at once, so that memory stays flat
_LONGEST_WHOLE_CLIP = 3  # times a typical training clip; along a longer track, windows slide
_ONLY_CLIP = np.zeros(1, int)


class Moments(NamedTuple):
    """One every `HOP` seconds from a track's start. Both are all 0 where nobody is seen."""

    scores: np.ndarray  # (moments, classes)
    embeddings: np.ndarray  # (moments, width)


def moments_of(scorer: Scorer, track: Skeletons, others: Sequence[Skeletons]) -> Moments:
    """`others` are the recording's other people."""
    classes = len(scorer.model.labels)
    scores = []
    embeddings = []
    for rows in _scores_and_embeddings(scorer, track, others):
        scores.append(rows[:, :classes].astype(float))
        embeddings.append(rows[:, classes:].astype(np.float16))  # a long track has very many
    return Moments(np.concatenate(scores), np.concatenate(embeddings))


def _scores_and_embeddings(scorer: Scorer, track: Skeletons, others: Sequence[Skeletons]) -> Iterator[np.ndarray]:
    """Side by side, for one piece of the track after another."""
    window = scorer.model.description.window
    frames = track.regular_length
    partners = partners_of(scorer, track, others)
    if window.sampling == "whole_clip" and frames <= _LONGEST_WHOLE_CLIP * window.seconds * RATE:
        bank = _bank(scorer, together(_cut(track, 0, frames), others, commonest(partners)))
        yield scorer.of_whole_clips(bank, _ONLY_CLIP, embed=True).repeat(len(partners), axis=0)
        return

    margin = math.ceil(window.seconds / HOP)  # moments of context on either side of a piece
    for start, end in _pieces(partners):
        first = max(0, start - margin)
        piece = _cut(track, first * _FRAMES_A_MOMENT, min(frames, (end + margin) * _FRAMES_A_MOMENT))
        bank = _bank(scorer, together(piece, others, partners[start]))
        (rows,) = scorer.timelines(bank, _ONLY_CLIP, embed=True)
        yield rows[start - first : end - first]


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
