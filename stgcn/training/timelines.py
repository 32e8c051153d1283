"""A store's whole recordings, labelled as `classify` would label them, beside their true timelines."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from stgcn.datasets.clips import NO_ID
from stgcn.datasets.recordings import NO_CLIP, Row, StoredRecording, gaps_between
from stgcn.datasets.store import Store
from stgcn.labels import UNKNOWN, label_key
from stgcn.network.scoring import Scorer
from stgcn.skeleton.sequence import RATE
from stgcn.timeline.agreement import BACKGROUND, NOT_SCORED, Agreement, Strip
from stgcn.timeline.decisions import Decider
from stgcn.timeline.moments import moments_of
from stgcn.timeline.results import Segment
from stgcn.timeline.segments import segments_of
from stgcn.tracks.main_people import by_prominence
from stgcn.tracks.pairs import each_with_company
from stgcn.windows.sampling import HOP


class Timelines:
    """The recordings that have some of `clips`, whose labels are `truths`. Their other rows' time is not scored.

    The network runs once, here. With several `scorers`, their scores are averaged.
    """

    def __init__(self, scorers: Sequence[Scorer], store: Store, clips: np.ndarray, truths: Sequence[str]) -> None:
        self._store = store
        self._labels = tuple(label for label in dict.fromkeys([*scorers[0].model.labels, *truths]) if label != UNKNOWN)
        self._numbers = {label: number for number, label in enumerate(self._labels)} | {UNKNOWN: BACKGROUND}
        self._truths = {clip: self._numbers[truth] for clip, truth in zip(clips.tolist(), truths)}
        classes = set(map(label_key, store.labels))
        self._in_the_table = [number for number, label in enumerate(self._labels) if label_key(label) in classes]
        self._splits = set(store.splits[clips])
        self._groups = set(store.groups[clips])
        self._recordings = [one for one in store.recordings if any(row.clip in self._truths for row in one.rows)]
        self._scores = [_scores(scorers, store, recording) for recording in self._recordings]

    def __len__(self) -> int:
        return len(self._recordings)

    def agreement(self, decider: Decider) -> Agreement:
        pairs = zip(self._recordings, self._scores)
        return Agreement(self._labels, [strip for pair in pairs for strip in self._strips(*pair, decider)])

    def _strips(self, recording: StoredRecording, scores: dict[int, np.ndarray], decider: Decider) -> Iterator[Strip]:
        """One for each person that the rows name. If they name none, one for whoever is the main person at the time."""
        tracks = self._store.tracks(recording).people
        segments = {id: segments_of(tracks[id], own, HOP, decider) for id, own in scores.items()}

        def strip(name: str, truth: np.ndarray, ids: Sequence[int], rows: Sequence[Row] = ()) -> Strip:
            predicted = np.full(len(truth), BACKGROUND, np.int16)
            for id in reversed(ids):  # the first has the last word
                self._paint(predicted, segments[id])
            for row in rows:
                self._paint(predicted, segments.get(row.person, []), row.start, row.end)
            # Background is none of the table's labels, so it may well show one that only the weights have.
            predicted[(truth == BACKGROUND) & ~np.isin(predicted, self._in_the_table)] = BACKGROUND
            return Strip(name, truth, predicted)

        if not recording.names_people:
            yield strip(recording.name, self._truth(recording, recording.rows), list(scores), recording.rows)
            return
        for id, rows in recording.rows_by_person().items():
            if any(row.clip in self._truths for row in rows if row.person == id):
                yield strip(f"{recording.name} #{id}", self._truth(recording, rows, id), [id])
        if missed := [row for row in recording.rows if row.person == NO_ID and row.clip in self._truths]:
            truth = self._truth(recording, missed)
            yield strip(f"{recording.name}, nobody seen", np.where(truth == BACKGROUND, NOT_SCORED, truth), [])

    def _paint(self, frames: np.ndarray, segments: list[Segment], start: float = 0, end: float = math.inf) -> None:
        """The labels of those `segments`, or their parts, that lie between `start` and `end`."""
        first = bisect_right(segments, start, key=lambda segment: segment.end)
        stop = bisect_left(segments, end, key=lambda segment: segment.start)
        for segment in segments[first:stop]:
            frames[_frame(max(segment.start, start)) : _frame(min(segment.end, end))] = self._numbers[segment.label]

    def _truth(self, recording: StoredRecording, rows: list[Row], person: int = NO_ID) -> np.ndarray:
        """Where rows overlap, the one that starts later counts."""
        frames = np.full(_frame(recording.duration) + 1, NOT_SCORED, np.int16)
        if not self._store.partly_labelled:
            for gap in gaps_between(rows, recording.duration):
                if self._is_held_out(gap.clip):
                    frames[_frame(gap.start) : _frame(gap.end)] = BACKGROUND
        for row in rows:
            is_about_them = person in (NO_ID, row.person)
            truth = self._truths.get(row.clip, NOT_SCORED) if is_about_them else NOT_SCORED
            frames[_frame(row.start) : _frame(row.end)] = truth
        return frames

    def _is_held_out(self, clip: int) -> bool:
        """As the scored clips are, though it may have no label."""
        return clip != NO_CLIP and self._store.splits[clip] in self._splits and self._store.groups[clip] in self._groups


def _scores(scorers: Sequence[Scorer], store: Store, recording: StoredRecording) -> dict[int, np.ndarray]:
    """By id, the most prominent first: (moments, classes), in the order of the first scorer's labels."""
    tracks = store.tracks(recording).people
    labels = scorers[0].model.labels
    everybody = list(each_with_company(tracks))
    scores = {}
    for place in by_prominence(list(tracks.values())):
        id, track, others = everybody[place]
        by_scorer = []
        for scorer in scorers:
            columns = [scorer.model.labels.index(label) for label in labels]
            by_scorer.append(moments_of(scorer, track, others).scores[:, columns])
        scores[id] = np.array(by_scorer, np.float32).mean(0)
    return scores


def _frame(time: float) -> int:
    return round(time * RATE)
