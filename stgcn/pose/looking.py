"""Running the pose models on a frame, and judging what they see."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from stgcn.pose.blazepose import Detection, Pose, Runtime, Square
from stgcn.pose.bodies import same_body, same_crop, slid
from stgcn.pose.judge import Odds, odds_of
from stgcn.video.frame import Frame

_SETTLING_LOOKS = 2  # after the first, at a place where nobody was followed
_NOISE = 0.5  # of log odds; a centred look is preferred even if it is this much worse


@dataclass(eq=False)
class Sighting:
    """A pose at `time`, and the log odds that it is a person's. It is `is_final` once another look was no better."""

    time: float
    pose: Pose
    odds: float
    is_final: bool = False


class Looker:
    """`calls` counts the runs of either model, which cost about the same."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.calls = 0

    def detect(self, frame: Frame, regions: Sequence[Square]) -> list[Detection]:
        """The faces in all these regions, the likeliest first."""
        self.calls += len(regions)
        detections = [found for region in self._runtime.detect(frame.image, regions) for found in region]
        return sorted(detections, key=lambda found: -found.score)

    def follow(self, frame: Frame, squares: Sequence[Square]) -> list[Sighting]:
        """The people who are expected in these squares. One who has slid off theirs gets a second look."""
        if not squares:
            return []
        sightings = self._look(frame, squares)
        return self._look_again(frame, sightings, lambda one: one.odds > Odds.NOBODY and slid(one.pose))

    def examine(self, frame: Frame, squares: Sequence[Square], known: Sequence[Sighting]) -> list[Sighting]:
        """What is in or near these squares, other than the people `known`; the likeliest first.

        The model is left to centre itself on whatever is hopeful.
        """
        sightings = self._look(frame, _without_repeats(squares, known))
        for _ in range(_SETTLING_LOOKS):
            hopeful = [one for one in sightings if one.odds >= Odds.HOPELESS]
            sightings = self._look_again(frame, distinct(hopeful, known), _may_improve)
        return distinct(self.either_way_up(frame, distinct(sightings, known)), known)

    def either_way_up(self, frame: Frame, sightings: list[Sighting]) -> list[Sighting]:
        """The model makes a passable upright body of a handstand, so each passable one is tried on its head too."""
        passable = [one for one in sightings if Odds.EVEN <= one.odds < Odds.CERTAIN]
        flipped = self._look(frame, [one.pose.square.upside_down() for one in passable])
        better = {one: other for one, other in zip(passable, flipped) if other.odds > max(one.odds, Odds.CERTAIN)}
        return [better.get(one, one) for one in sightings]

    def _look(self, frame: Frame, squares: Sequence[Square]) -> list[Sighting]:
        self.calls += len(squares)
        poses = self._runtime.landmarks(frame.image, squares)
        return [Sighting(frame.time, pose, odds_of(pose, frame.image)) for pose in poses]

    def _look_again(
        self, frame: Frame, sightings: list[Sighting], wanted: Callable[[Sighting], bool]
    ) -> list[Sighting]:
        """The `wanted` ones, each from the crop that it gave itself, unless that is worse."""
        again = [one for one in sightings if wanted(one) and not one.is_final]
        better = {}
        for first, second in zip(again, self._look(frame, [one.pose.square for one in again])):
            if second.odds > first.odds - _NOISE:
                better[first] = second
            else:
                first.is_final = True
        return [better.get(one, one) for one in sightings]


def distinct(sightings: Iterable[Sighting], known: Sequence[Sighting] = ()) -> list[Sighting]:
    """The likeliest first, without those that are on the body of a likelier or a `known` one."""
    kept = list(known)
    for sighting in sorted(sightings, key=lambda one: -one.odds):
        if not any(same_body(sighting.pose, other.pose) for other in kept):
            kept.append(sighting)
    return kept[len(known) :]


def _may_improve(sighting: Sighting) -> bool:
    return sighting.odds < Odds.CERTAIN or slid(sighting.pose)


def _without_repeats(squares: Sequence[Square], known: Sequence[Sighting]) -> list[Square]:
    taken = [one.pose.square for one in known]
    for square in squares:
        if not any(same_crop(other, square) for other in taken):
            taken.append(square)
    return taken[len(known) :]
