"""Labelling whole tracks: each person's segments and main action, and the recording's."""

from dataclasses import replace

import numpy as np

from stgcn.labels import UNKNOWN
from stgcn.network.scoring import Scorer
from stgcn.skeleton.sequence import RATE, Skeletons
from stgcn.timeline.pairs import neighbours, together
from stgcn.timeline.results import Person, Result, Segment, ranked
from stgcn.timeline.segments import repetitions, runs, steady_path
from stgcn.tracks.main_people import prominence
from stgcn.windows.bank import Bank
from stgcn.windows.sampling import HOP

_ABSENCE = 1.3  # seconds out of sight that end a segment
_PASSAGE = 1.0  # seconds; less `unknown` than this is just the way from one action to the next
_STRICTNESS = 1.5  # a segment holds one action, so its score is not diluted as a whole clip's is
_CHUNK = 300  # moments scored at once, so that memory stays flat


def label_tracks(
    scorer: Scorer, tracks: dict[int, Skeletons], source: str, duration: float, speed: float = 1.0
) -> Result:
    """`speed` is how many times faster than the tracks' own times things really happened."""
    real = {id: replace(track, times=track.times / speed) for id, track in tracks.items()}
    people = []
    for id, track in real.items():
        timeline = _timeline(scorer, track, [other for other in real.values() if other is not track])
        scores = scorer.pooled(timeline)
        label, score = scorer.decide(scores)
        segments = [
            replace(part, start=round(part.start * speed, 3), end=round(min(part.end * speed, duration), 3))
            for part in _segments(scorer, track, timeline)
        ]
        people.append(Person(id, label, score, ranked(scorer.model.labels, scores), segments, tracks[id]))
    if not people:
        return Result(source, round(duration, 3), None, None, {}, [])
    main = people[0] if len(people) == 1 else max(people, key=lambda person: prominence(person.skeletons))
    return Result(source, round(duration, 3), main.label, main.score, main.scores, people)


def _timeline(scorer: Scorer, track: Skeletons, others: list[Skeletons]) -> np.ndarray:
    """(moments, classes). A window holds this person and at most one neighbour, the same throughout."""
    description, step = scorer.model.description, round(HOP * RATE)
    frames = track.regular_length
    times = track.times[0] + np.arange(0, frames, step) / RATE
    partners = neighbours(track, others, times) if description.people > 1 else np.full(len(times), -1)
    whole = description.window.sampling == "whole_clip" and frames <= 3 * description.window.seconds * RATE
    if whole:
        partners[:] = np.bincount(partners + 1, np.where(partners < 0, 0.2, 1)).argmax() - 1
    margin, parts = int(np.ceil(description.window.seconds * (3 if whole else 1) / HOP)), []
    for start, end in runs(partners + (len(others) + 1) * (np.arange(len(times)) // _CHUNK) * (not whole)):
        first = max(0, start - margin)
        piece = track.at(track.times[0] + np.arange(first * step, min(frames, (end + margin) * step)) / RATE)
        piece = together(piece, others[partners[start]] if partners[start] >= 0 else None)
        bank, clip = Bank.of([piece]).converted(track.layout, scorer.model.layout), np.zeros(1, int)
        scores = scorer.of_clips(bank, clip).repeat(len(times), 0) if whole else scorer.timelines(bank, clip)[0]
        parts.append(scores[start - first : end - first])
    return np.concatenate(parts)


def _segments(scorer: Scorer, track: Skeletons, timeline: np.ndarray) -> list[Segment]:
    sightings = track.times[track.seen.any((1, 2))]
    segments = []
    for visit in np.split(sightings, np.flatnonzero(np.diff(sightings) > _ABSENCE) + 1):
        first, last = np.rint((visit[[0, -1]] - track.times[0]) / HOP).astype(int).clip(0, len(timeline) - 1)
        scores = timeline[first : last + 1]
        labels = np.empty(len(scores), object)
        for start, end in runs(steady_path(scores)):
            labels[start:end] = scorer.decide(_mean(scores[start:end]), _STRICTNESS)[0]
        for start, end in runs(labels):
            if labels[start] == UNKNOWN and (end - start) * HOP <= _PASSAGE and end - start < len(labels):
                labels[start:end] = labels[start - 1 if start else end]
        edges = track.times[0] + (first + np.arange(len(scores) + 1) - 0.5) * HOP
        edges[[0, -1]] = visit[0], visit[-1] + track.interval
        for start, end in runs(labels):
            during = track.between(edges[start], edges[end])
            counted = labels[start] in scorer.model.description.counted
            count = repetitions(during.converted(scorer.model.layout)) if counted else None
            score = scorer.decide(_mean(scores[start:end]))[1]
            segments.append(Segment(float(edges[start]), float(edges[end]), labels[start], score, count))
    return segments


def _mean(scores: np.ndarray) -> np.ndarray:
    return scores.sum(0) / max(1, scores.any(1).sum())
