"""Labelling whole tracks: each person's segments and main action, and the recording's."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from stgcn.labels import UNKNOWN
from stgcn.network.model import Model
from stgcn.network.scoring import Scorer
from stgcn.skeleton.sequence import Skeletons
from stgcn.timeline.decisions import Decider
from stgcn.timeline.moments import moments_of
from stgcn.timeline.repetitions import repetitions_in
from stgcn.timeline.results import Person, Result, Segment
from stgcn.timeline.segments import segments_of
from stgcn.tracks.main_people import by_prominence
from stgcn.tracks.pairs import each_with_company
from stgcn.tracks.recording import Tracks
from stgcn.windows.sampling import HOP

_DECIMALS = 3  # of the seconds in a result


def label_tracks(scorer: Scorer, decider: Decider, tracks: Tracks, source: str, speed: float = 1.0) -> Result:
    """The result for a recording called `source`, in its own seconds: the tracks' real ones, times `speed`."""
    duration = round(tracks.duration * speed, _DECIMALS)
    people = []
    for id, track, others in each_with_company(tracks.people):
        people.append(_in_recorded_time(_person(scorer, decider, id, track, others), speed, duration))
    if not people:
        return Result(source, duration, None, None, {}, [], None, tracks.layout)
    main = people[by_prominence(list(tracks.people.values()))[0]]
    return Result(source, duration, main.label, main.score, main.scores, people, main, tracks.layout)


def _person(scorer: Scorer, decider: Decider, id: int, track: Skeletons, others: list[Skeletons]) -> Person:
    moments = moments_of(scorer, track, others)
    importance = decider.importance(moments.scores)
    segments = []
    for segment in segments_of(track, moments.scores, HOP, decider):
        embedding = _embedding(moments.embeddings[_moments_in(segment, track, len(importance))])
        segments.append(replace(segment, embedding=embedding))
    segments = _counted(segments, track, scorer.model)

    scores = decider.pooled(moments.scores)
    label, score = _main_action(decider, scores, segments)
    embedding = _embedding(moments.embeddings, importance)
    return Person(id, label, score, decider.ranked(scores), segments, track, embedding)


def _moments_in(segment: Segment, track: Skeletons, count: int) -> slice:
    """At least one."""
    first = min(math.ceil((segment.start - track.times[0]) / HOP), count - 1)
    end = math.ceil((segment.end - track.times[0]) / HOP)
    return slice(first, max(end, first + 1))


def _embedding(by_moment: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Their mean, at a length of 1, so that the dot product of two is their cosine."""
    weights = np.ones(len(by_moment)) if weights is None else weights
    total = np.einsum("m,mw->w", weights.astype(np.float32), by_moment)
    return total / max(float(np.linalg.norm(total)), 1e-30)


def _main_action(decider: Decider, scores: np.ndarray, segments: list[Segment]) -> tuple[str, float]:
    """Where only some labels are wanted, it is the best of those that the person has a segment of."""
    label, score = decider.decide(scores)
    if not decider.restricted:
        return label, score
    done = {segment.label for segment in segments} - {UNKNOWN}
    for candidate, its_score in decider.ranked(scores).items():
        if candidate in done:
            return candidate, its_score
    return UNKNOWN, score


def _counted(segments: list[Segment], track: Skeletons, model: Model) -> list[Segment]:
    """Repetitions are found in the whole track, and each then goes to the segment that has its middle."""
    counted = model.description.counted
    if not any(segment.label in (*counted, UNKNOWN) for segment in segments):
        return segments
    starts = [segment.start for segment in segments]

    def segments_at(times: np.ndarray) -> np.ndarray:
        return np.searchsorted(starts, times, "right").clip(1) - 1

    labels = [segments[index].label for index in segments_at(track.times)]
    found = repetitions_in(track.converted(model.layout), labels, counted)
    by_segment = defaultdict(list)
    for repetition, index in zip(found, segments_at(np.array([(start + end) / 2 for start, end in found]))):
        by_segment[index].append(repetition)
    return [
        replace(segment, repetitions=len(by_segment[index]), repetition_times=tuple(by_segment[index]))
        if by_segment[index] or segment.label in counted
        else segment
        for index, segment in enumerate(segments)
    ]


def _in_recorded_time(person: Person, speed: float, duration: float) -> Person:
    def recorded(time: float) -> float:
        return min(round(time * speed, _DECIMALS), duration)

    segments = []
    for part in person.segments:
        times = tuple((recorded(start), recorded(end)) for start, end in part.repetition_times)
        segments.append(replace(part, start=recorded(part.start), end=recorded(part.end), repetition_times=times))
    return replace(person, segments=segments, skeletons=person.skeletons.retimed(speed))
