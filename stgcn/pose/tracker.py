"""Our pose loop: follow each known person with the landmark model, and search for new ones only now and then."""

from collections.abc import Iterable, Iterator

import numpy as np

from stgcn.pose.blazepose import LAYOUT, Runtime
from stgcn.pose.clothes import clothes
from stgcn.pose.exposure import Exposure
from stgcn.pose.follower import Follower
from stgcn.pose.hindsight import Hindsight
from stgcn.pose.judge import Odds
from stgcn.pose.looking import Looker
from stgcn.pose.newcomers import Newcomers
from stgcn.pose.people import People
from stgcn.pose.scene import Scene
from stgcn.pose.search import Search
from stgcn.pose.source import Poses, Tracker, settled
from stgcn.skeleton.identities import Identities
from stgcn.video.frame import Frame
from stgcn.video.pace import Pace

_FLIP_RATE = 1.5  # times a second that doubtful poses are tried upside down


class BlazeTracker(Tracker):
    """Follows at most `people` at once. The `runtime` may be shared with other trackers."""

    def __init__(self, runtime: Runtime, people: int, thorough: bool = False) -> None:
        self._runtime = runtime
        self._most = people
        self._thorough = thorough
        self._looker = Looker(runtime)
        self._people = People(people)
        self._identities = Identities()
        self._hindsight = Hindsight(self._looker, people)  # stays empty for a live source
        self._exposure = Exposure()
        self._flips = Pace(_FLIP_RATE)
        self._scene: Scene | None = None
        self._search: Search | None = None

    def update(self, frame: Frame) -> Poses:
        self._step(self._exposure.corrected(frame), live=True)
        return {person.id: settled(person.last.pose.keypoints, frame) for person in self._people.followed}

    def follow(self, frames: Iterable[Frame]) -> Iterator[tuple[float, Poses]]:
        for frame in map(self._exposure.corrected, frames):
            before = list(self._people.followed)
            self._step(frame, live=False)
            self._hindsight.remember(frame, self._people.followed)
            for person in self._people.followed:
                if person not in before:
                    self._hindsight.trace_back(person)
            yield from self._hindsight.too_old()
        self._hindsight.end_shot(self._people.followed)
        yield from self._hindsight.everything()

    def more_thorough(self) -> Tracker:
        return BlazeTracker(self._runtime, self._most, thorough=True)

    def _step(self, frame: Frame, live: bool) -> None:
        if self._scene is None or self._scene.cuts_to(frame.image):
            self._start_shot(frame)
        self._follow_known(frame, live)
        for person in self._people.prune(frame.time):
            self._hindsight.trim(person)
            if not person.is_leaving:
                self._newcomers.hurry()
        self._newcomers.continue_trials(frame)
        # A search would find people again who have moved on from their last estimate.
        if live or not self._people.followed or self._estimated_on(frame):
            self._newcomers.search(frame)
        self._identify(frame)

    def _start_shot(self, frame: Frame) -> None:
        self._hindsight.end_shot(self._people.followed)
        self._people.lose_everybody()
        self._identities.doubt()
        self._scene = Scene(frame.image)
        self._search = Search(self._scene, frame.time, self._search, self._thorough)
        self._newcomers = Newcomers(self._looker, self._people, self._search)

    def _follow_known(self, frame: Frame, live: bool) -> None:
        """Live, nothing can be interpolated, so every frame in which somebody has moved gets its estimate."""
        followed = self._people.followed
        due = [person for person in followed if person.is_due(frame, live or self._newcomers.may_repeat(person))]
        sightings = self._looker.follow(frame, [person.square_in(frame) for person in due])
        if sightings and self._flips.is_due(frame.time):
            sightings = self._looker.either_way_up(frame, sightings)
        for person, sighting in zip(due, sightings):
            has_slipped = sighting.odds < Odds.FAINT and person.last.odds >= Odds.EVEN
            # They may only have outrun their crop, in the frames that were skipped.
            if has_slipped and self._hindsight.catch_up(person):
                (sighting,) = self._looker.follow(frame, [person.square_in(frame)])
            person.take(sighting, frame)

    def _estimated_on(self, frame: Frame) -> list[Follower]:
        return [person for person in self._people.followed if person.last.time == frame.time]

    def _identify(self, frame: Frame) -> None:
        """Give an id to everybody who was estimated in this frame."""
        estimated = self._estimated_on(frame)
        if not estimated:
            return
        poses = [settled(person.last.pose.keypoints, frame) for person in estimated]
        skipped = [person.id for person in self._people.followed if person not in estimated]
        ids = self._identities.assign(
            frame.time,
            poses,
            [_looks(person, pose, frame) for person, pose in zip(estimated, poses)],
            claims=[person.id for person in estimated],
            elsewhere=skipped,
        )
        for person, id in zip(estimated, ids):
            person.id = self._identities.recognise(id, in_view=skipped)
            if person.id != id:
                self._hindsight.rename(id, person.id)


def _looks(person: Follower, pose: np.ndarray, frame: Frame) -> np.ndarray | None:
    """None for a known person's doubtful pose, which may lie on the background."""
    if person.id and person.last.odds < Odds.CLEAR:
        return None
    return clothes(frame, pose, LAYOUT)
