"""The last seconds of a recording, kept open so that the tracker can go back over them."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from stgcn.pose.bodies import same_body
from stgcn.pose.follower import Follower
from stgcn.pose.judge import Odds
from stgcn.pose.looking import Looker, Sighting
from stgcn.pose.source import Poses, settled
from stgcn.video.frame import Frame

_KEPT = 2.0  # seconds
_TRACK_ENDS = -0.5  # the least log odds of a pose that ends a trace, or the track of somebody lost


@dataclass
class _Moment:
    """`people` has everybody who is followed in the frame, by id, at a sighting in this frame or one close by."""

    frame: Frame
    people: dict[int, Sighting]

    def estimates(self) -> tuple[float, Poses]:
        """Its time, and the poses that were estimated on this very frame."""
        own = {id: one for id, one in self.people.items() if one.time == self.frame.time}
        return self.frame.time, {id: settled(one.pose.keypoints, self.frame) for id, one in own.items()}


class Hindsight:
    """No frame is given more than `most` people."""

    def __init__(self, looker: Looker, most: int) -> None:
        self._looker = looker
        self._most = most
        self._moments: deque[_Moment] = deque()
        self._last_shot_ended = -math.inf

    def remember(self, frame: Frame, people: Sequence[Follower]) -> None:
        self._moments.append(_Moment(frame, {person.id: person.last for person in people}))

    def too_old(self) -> Iterator[tuple[float, Poses]]:
        """The frames that will not be gone back to, which are then forgotten."""
        while self._moments[-1].frame.time - self._moments[0].frame.time > _KEPT:
            yield self._moments.popleft().estimates()

    def everything(self) -> Iterator[tuple[float, Poses]]:
        return (moment.estimates() for moment in self._moments)

    def end_shot(self, people: Sequence[Follower]) -> None:
        """Everybody gets an estimate on its last frame, since nobody is traced across a cut."""
        for person in people:
            self._trace(person, self._skipped_by(person))
        if self._moments:
            self._last_shot_ended = self._moments[-1].frame.time

    def catch_up(self, person: Follower) -> bool:
        """Follow somebody through each frame since their last sighting. True if that got them any further."""
        before = person.last
        self._trace(person, self._skipped_by(person), hurried=True)
        return person.last is not before

    def trace_back(self, person: Follower) -> None:
        """Somebody who was just found was often there already, unnoticed or badly followed."""
        *earlier, newest = self._moments
        missed = []
        joins_up = False
        for moment in reversed(earlier):
            known = moment.people.get(person.id)
            if moment.frame.time <= self._last_shot_ended:
                break
            if known and known.time == moment.frame.time and known.odds >= Odds.EVEN:
                joins_up = True
                break
            missed.append(moment)
        self._trace(Follower(person.last, newest.frame, person.id), missed, joins_up=joins_up)

    def trim(self, person: Follower) -> None:
        """End a lost person's track at their last good estimate."""
        for moment in reversed(self._moments):
            sighting = moment.people.get(person.id)
            if sighting is None or (sighting.odds >= _TRACK_ENDS and sighting.time == moment.frame.time):
                return
            del moment.people[person.id]

    def rename(self, id: int, new_id: int) -> None:
        for moment in self._moments:
            if id in moment.people:
                moment.people[new_id] = moment.people.pop(id)

    def _skipped_by(self, person: Follower) -> list[_Moment]:
        return [moment for moment in self._moments if moment.frame.time > person.last.time]

    def _trace(
        self, person: Follower, moments: Sequence[_Moment], hurried: bool = False, joins_up: bool = False
    ) -> None:
        """Through the moments in their order, as far as the last or until the body is lost.

        Doubtful poses count only between better ones, as all are in a trace that `joins_up` with the person's track.
        """
        moments = list(takewhile(lambda moment: len(moment.people.keys() - {person.id}) < self._most, moments))
        skipped: list[_Moment] = []
        unwritten: list[tuple[_Moment, Sighting]] = []
        for moment in moments:
            if moment is not moments[-1] and not person.is_due(moment.frame, hurried):
                skipped.append(moment)
                continue
            sighting = self._sighting(person, moment)
            if sighting is None:
                if not hurried:
                    self._trace(person, skipped, hurried=True)
                return
            person.take(sighting, moment.frame)
            if person.is_lost and not joins_up:
                return
            unwritten += [(passed, sighting) for passed in [*skipped, moment]]
            if joins_up or sighting.odds >= _TRACK_ENDS:
                for passed, nearest in unwritten:
                    passed.people[person.id] = nearest
                unwritten = []
            skipped = []

    def _sighting(self, person: Follower, moment: _Moment) -> Sighting | None:
        """None where there is nobody, or somebody else."""
        (sighting,) = self._looker.follow(moment.frame, [person.square_in(moment.frame)])
        others = [other for id, other in moment.people.items() if id != person.id]
        if sighting.odds <= Odds.NOBODY or any(same_body(sighting.pose, other.pose) for other in others):
            return None
        return sighting
