"""Finding people who are not being followed, and trying doubtful bodies over several frames before admitting them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from stgcn.pose.blazepose import Square
from stgcn.pose.bodies import has_face_at, same_body
from stgcn.pose.follower import Follower
from stgcn.pose.judge import Odds
from stgcn.pose.looking import Looker, Sighting, distinct
from stgcn.pose.people import People, is_plainly_better, is_stray, may_be
from stgcn.pose.search import Lead, Search
from stgcn.video.frame import Frame

_SPARE_FACES = 1  # examined from one lead, beyond the number of people wanted
_FACE_WITH_COMPANY = 0.4  # the detector's least score, once somebody has been found

# Looking for somebody missing where they last were. The wait grows with the time that they have been missing.
_RETRY = 0.19  # seconds
_RETRY_GROWTH = 0.5
_SLOWER_WITH_COMPANY = 3

# A trial adds up a body's log odds over those that are asked of it.
_ASKED_IF_STILL = 1.5  # as furniture is
_ASKED_IF_MOVING = 0.7
_ASKED_IF_WANTED = -1.0  # if it moves, and a shot has just begun with nobody in it: most shots are of somebody
_ASKED_IF_EXPECTED = -1.0  # where somebody has just gone missing
_MOST_FROM_MOTION = 1.4  # in one look, since something may only have passed in front
_LEAST_FROM_STILLNESS = -0.4  # since people pause
_FAINT_LOOK = -0.6  # whatever its odds, since one blurred frame proves little
_PROVED = 1.5
_DISPROVED = -1.0
_TELLING_APART = 0.3  # seconds for which a body waits, if it may be somebody who is already followed
_TRIAL_WAIT = 0.105  # seconds between looks
_LONGEST_TRIAL = 0.6  # seconds
_MOST_TRIALS = 2
_TRIAL_CHARGE = 0.5  # the share of a trial's calls that comes out of the search's ration


@dataclass(eq=False)
class _Trial:
    body: Follower
    proof: float = 0.0

    def is_due(self, time: float) -> bool:
        """The second look comes at once, before a runner has left the crop."""
        return self.body.last.time == self.body.since or time - self.body.last.time >= _TRIAL_WAIT


class Newcomers:
    """Adds to `people`, throughout one shot."""

    def __init__(self, looker: Looker, people: People, search: Search) -> None:
        self._looker = looker
        self._people = people
        self._search = search
        self._trials: list[_Trial] = []
        self._retried_at = -math.inf

    def search(self, frame: Frame) -> None:
        """Look for whoever is missing, and then wherever the ration allows."""
        if self._people.room and (crops := self._places_of_the_missing(frame.time)):
            self._examine(Lead(crops=crops), frame)
        while lead := self._next_lead(frame.time):
            self._examine(lead, frame)

    def may_repeat(self, person: Follower) -> bool:
        """Whether a body is about to be admitted that may be this person's."""
        return any(trial.proof >= _PROVED and may_be(person, trial.body.last) for trial in self._trials)

    def hurry(self) -> None:
        """Somebody was just lost."""
        self._search.hurry()

    def _next_lead(self, time: float) -> Lead | None:
        self._search.advance(time, [one.last.pose for one in self._people.followed if one.last.odds >= Odds.FAINT])
        if not self._people.room:
            return None
        if any(trial.body.last.odds >= Odds.CLEAR for trial in self._trials):
            return None  # it is about to be admitted, and would only be found again
        return self._search.next_lead()

    def _places_of_the_missing(self, time: float) -> list[Square]:
        """Of the one who went missing last; nowhere, if it is too soon to look again."""
        latest = max((person.trusted for person in self._people.missing), key=lambda one: one.time, default=None)
        if latest is None:
            return []
        wait = max(_RETRY, _RETRY_GROWTH * (time - latest.time))
        if self._people.sure:
            wait *= _SLOWER_WITH_COMPANY
        if time - self._retried_at < wait:
            return []
        self._retried_at = time
        return [latest.pose.square]

    def _examine(self, lead: Lead, frame: Frame) -> None:
        """The crops come first, and if one plainly has a person in it the detector is spared."""
        calls_before = self._looker.calls
        known = [*self._people.sure, *(one.body.last for one in self._trials if one.body.last.odds >= Odds.CLEAR)]
        sightings = self._looker.examine(frame, lead.crops, known)
        if not any(one.odds >= Odds.CLEAR for one in sightings):
            faces = self._new_faces(frame, lead.regions, known)
            sightings = distinct([*sightings, *self._looker.examine(frame, faces, known)])
        for sighting in sorted(sightings, key=_precedence, reverse=True):
            self._start_trial(sighting, frame)
        self._search.spend(self._looker.calls - calls_before)

    def _new_faces(self, frame: Frame, regions: Sequence[Square], known: Sequence[Sighting]) -> list[Square]:
        """The crops of the likeliest few."""
        least_score = _FACE_WITH_COMPANY if self._people.sure else 0
        crops = [
            found.square
            for found in self._looker.detect(frame, regions)
            if found.score >= least_score and not any(has_face_at(one.pose, found.face) for one in known)
        ]
        return crops[: self._people.room + _SPARE_FACES]

    def _start_trial(self, sighting: Sighting, frame: Frame) -> None:
        same = [trial for trial in self._trials if same_body(trial.body.last.pose, sighting.pose)]
        if sighting.odds >= Odds.FAINT and all(is_plainly_better(sighting, trial.body.last) for trial in same):
            self._trials = [trial for trial in self._trials if trial not in same]
            self._weigh(_Trial(Follower(sighting, frame)), has_moved=False)

    def continue_trials(self, frame: Frame) -> None:
        """Look again at the bodies that are on trial."""
        calls_before = self._looker.calls
        due = [trial for trial in self._trials if trial.is_due(frame.time)]
        self._trials = [trial for trial in self._trials if trial not in due]
        sightings = self._looker.follow(frame, [trial.body.square_in(frame) for trial in due])
        for trial, sighting in zip(due, sightings):
            has_moved = trial.body.has_changed_shape(frame)
            trial.body.take(sighting, frame)
            self._weigh(trial, has_moved)
        self._search.spend(_TRIAL_CHARGE * (self._looker.calls - calls_before))

    def _weigh(self, trial: _Trial, has_moved: bool) -> None:
        """Count the body's latest sighting; then admit it, try it further or drop it."""
        sighting = trial.body.last
        others = self._people.beside(sighting)
        if trial.body.is_lost or any(is_stray(sighting, person.last) for person in others):
            return
        if sighting.odds < Odds.FAINT:
            trial.proof += _FAINT_LOOK
        elif self._people.is_expected(sighting):
            trial.proof += sighting.odds - _ASKED_IF_EXPECTED
        elif has_moved:
            asked = _ASKED_IF_WANTED if self._search.is_eager and not others else _ASKED_IF_MOVING
            trial.proof += min(sighting.odds - asked, _MOST_FROM_MOTION)
        else:
            trial.proof += max(sighting.odds - _ASKED_IF_STILL, _LEAST_FROM_STILLNESS)

        seconds = sighting.time - trial.body.since
        is_proved = trial.proof >= _PROVED
        if is_proved and (seconds >= _TELLING_APART or not any(may_be(person, sighting) for person in others)):
            self._people.admit(trial.body)
        elif trial.proof > _DISPROVED and seconds < _LONGEST_TRIAL:
            self._trials = sorted([*self._trials, trial], key=lambda one: -one.body.trusted.odds)[:_MOST_TRIALS]


def _precedence(sighting: Sighting) -> tuple[float, float]:
    """Where there is not room for all: the likeliest, and of those who are certain the largest."""
    return min(sighting.odds, Odds.CERTAIN), sighting.pose.square.side
