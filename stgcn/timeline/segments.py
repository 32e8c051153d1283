"""From scores for each moment to steady stretches of one label."""

from itertools import pairwise

import numpy as np

from stgcn.labels import UNKNOWN
from stgcn.skeleton.sequence import Skeletons
from stgcn.timeline.decisions import Decider
from stgcn.timeline.results import Segment

_SCORE_FLOOR = 0.02  # added to every score, so that no single moment can rule a label out
_ABSENCE = 1.3  # seconds out of sight that end a segment
_STRICTNESS = 1.5  # a segment holds one action, so its score is not diluted as a whole clip's is


def segments_of(track: Skeletons, timeline: np.ndarray, hop: float, decider: Decider) -> list[Segment]:
    """One person's segments. `timeline` is (moments, classes), one every `hop` seconds from the track's start."""
    segments = []
    for arrival, departure in _visits(track):
        first, last = (min(round((time - track.times[0]) / hop), len(timeline) - 1) for time in (arrival, departure))
        scores = timeline[first : last + 1]
        labels = _steady_labels(scores, hop, decider)

        edges = track.times[0] + (np.arange(first, last + 2) - 0.5) * hop  # half way between the moments
        edges[0] = arrival
        edges[-1] = departure + track.interval
        for start, end in runs(labels):
            score = decider.score_of(labels[start], _mean(scores[start:end]))
            segments.append(Segment(float(edges[start]), float(edges[end]), labels[start], score))
    return segments


def steady_path(timeline: np.ndarray, switch: float, head_starts: np.ndarray | float = 0.0) -> np.ndarray:
    """The class for each moment that best trades fit against changes, each of which costs `switch` nats (Viterbi)."""
    fit = np.log(timeline + _SCORE_FLOOR) + head_starts
    stayed = np.ones(fit.shape, bool)  # whether the best path to a class came from that class...
    leader = np.zeros(len(fit), int)  # ...or else from this one
    best = fit[0]
    for moment in range(1, len(fit)):
        leader[moment] = best.argmax()
        by_switching = best.max() - switch
        stayed[moment] = best >= by_switching
        best = np.maximum(best, by_switching) + fit[moment]

    path = np.full(len(fit), best.argmax())
    for moment in range(len(fit) - 1, 0, -1):
        path[moment - 1] = path[moment] if stayed[moment, path[moment]] else leader[moment]
    return path


def runs(values: np.ndarray) -> list[tuple[int, int]]:
    """The start and end of each stretch of equal values."""
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    return list(pairwise([0, *changes.tolist(), len(values)]))


def _visits(track: Skeletons) -> list[tuple[float, float]]:
    """The first and last sighting of each stretch in which the person stays in view."""
    sightings = track.times[track.present.any(1)]
    returns = np.flatnonzero(np.diff(sightings) > _ABSENCE) + 1
    return [(visit[0], visit[-1]) for visit in np.split(sightings, returns) if len(visit)]


def _steady_labels(scores: np.ndarray, hop: float, decider: Decider) -> np.ndarray:
    """A label for each moment of one visit."""
    labels = np.empty(len(scores), object)
    smoothing = decider.smoothing
    odds = np.exp(decider.head_starts)
    for start, end in runs(steady_path(scores, smoothing.switch, decider.head_starts)):
        labels[start:end], _ = decider.decide(_mean(scores[start:end]) * odds, _STRICTNESS)
    stretches = runs(labels)
    if len(stretches) == 1:
        return labels
    for start, end in stretches:
        is_brief = (end - start) * hop <= smoothing.passage
        if labels[start] == UNKNOWN and is_brief and not decider.is_ruled_out(_mean(scores[start:end]), _STRICTNESS):
            labels[start:end] = labels[start - 1 if start else end]
    return labels


def _mean(scores: np.ndarray) -> np.ndarray:
    """Over the moments in which somebody was seen."""
    return scores.sum(0) / max(1, scores.any(1).sum())
