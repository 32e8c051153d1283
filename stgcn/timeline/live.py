"""Labelling poses as they arrive, from the last seconds of each person alone, so that memory stays bounded."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from stgcn.network.scoring import Scorer
from stgcn.skeleton.identities import MEMORY
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.timeline.decisions import Decider
from stgcn.timeline.repetitions import RepetitionCounter
from stgcn.timeline.results import FrameResult, Sighting
from stgcn.timeline.steady import SteadyLabel
from stgcn.tracks.linking import BRIEFEST
from stgcn.tracks.main_people import by_prominence
from stgcn.tracks.pairs import neighbours, together
from stgcn.video.frame import Frame
from stgcn.video.pace import Pace
from stgcn.windows.bank import Bank

_LABEL_RATE = 7.5  # times a second
_WARM_UP = 0.5  # seconds of somebody before their first label
_SPARE_HISTORY = 0.2  # seconds kept beyond a window, so that its first frame can be interpolated


@dataclass
class _Followed:
    """One person's last seconds, and the label that they are shown with."""

    since: float
    counter: RepetitionCounter
    history: deque[tuple[float, np.ndarray]] = field(default_factory=deque)
    id: int | None = None  # given once they have stayed a moment, so that ids are not spent on flickers
    shown: SteadyLabel = field(default_factory=SteadyLabel)
    score: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    changed: bool = False
    repetitions: int = 0

    def add(self, time: float, pose: np.ndarray, seconds_kept: float) -> None:
        self.history.append((time, pose))
        while self.history[0][0] < time - seconds_kept:
            self.history.popleft()

    @property
    def last_seen(self) -> float:
        return self.history[-1][0]

    @property
    def pose(self) -> np.ndarray:
        return self.history[-1][1]

    @property
    def label(self) -> str | None:
        return self.shown.label

    def judge(self, scores: np.ndarray, decider: Decider) -> None:
        best, best_score = decider.decide(scores)
        if scores.any() and self.shown.update(self.last_seen, best, best_score):
            self.changed = True
        self.scores = decider.ranked(scores)
        if self.label == best:
            self.score = best_score
        elif self.label is not None:
            self.score = self.scores.get(self.label, 0.0)


class LiveLabeller:
    """The labels of one camera's people."""

    def __init__(self, scorer: Scorer, decider: Decider) -> None:
        self._scorer = scorer
        self._decider = decider
        self._layout = scorer.model.layout
        self._followed: dict[int, _Followed] = {}  # by the tracker's id
        self._present: list[_Followed] = []
        self._main: _Followed | None = None
        self._pace = Pace(_LABEL_RATE)
        self._ids_given = 0

    def observe(self, time: float, poses: dict[int, np.ndarray], layout: Layout) -> None:
        """Take the people of the next frame, by the tracker's id."""
        seconds_kept = self._scorer.model.description.window.seconds + _SPARE_HISTORY
        self._followed = {key: one for key, one in self._followed.items() if time - one.last_seen <= MEMORY}
        model = self._scorer.model
        for key in poses.keys() - self._followed.keys():
            self._followed[key] = _Followed(time, RepetitionCounter(model.layout, model.description.counted))
        self._present = [self._followed[key] for key in poses]
        if poses:
            self._layout = layout
        for person, pose in zip(self._present, poses.values()):
            person.add(time, pose, seconds_kept)
            on_our_joints = Skeletons.of_one([(time, pose)], layout).converted(model.layout).keypoints[0, 0]
            person.repetitions += len(person.counter.push(time, on_our_joints, person.label))
            if person.id is None and time - person.since >= BRIEFEST:
                self._ids_given += 1
                person.id = self._ids_given

        ready = [person for person in self._present if time - person.since >= _WARM_UP]
        if ready and self._pace.is_due(time):
            self._label(ready)

    def result(self, time: float, frame: Frame | None = None) -> FrameResult:
        """Who is there now. Each change of label is marked in one result only."""
        sightings = []
        main = None
        for person in self._present:
            if person.id is not None:
                sighting = Sighting(
                    person.id,
                    person.label,
                    person.score,
                    person.scores,
                    person.pose,
                    person.changed,
                    person.repetitions,
                )
                sightings.append(sighting)
                if person is self._main:
                    main = sighting
            person.changed = False
        return FrameResult(time, sorted(sightings, key=lambda sighting: sighting.id), main, self._layout, frame)

    def _label(self, people: list[_Followed]) -> None:
        tracks = [Skeletons.of_one(person.history, self._layout) for person in people]
        self._main = people[by_prominence(tracks)[0]]
        clips = [self._with_neighbour(track, tracks) for track in tracks]
        bank = Bank.of(clips).converted(self._layout, self._scorer.model.layout)
        for person, scores in zip(people, self._scorer.latest(bank, np.arange(len(clips)))):
            person.judge(scores, self._decider)

    def _with_neighbour(self, track: Skeletons, everybody: list[Skeletons]) -> Skeletons:
        if self._scorer.model.description.people == 1:
            return track
        others = [other for other in everybody if other is not track]
        (nearest_now,) = neighbours(track, others, track.times[-1:])
        return together(track, others, nearest_now)
