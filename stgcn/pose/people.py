"""Who is being followed and who was just lost; never two on one body, and never more than were asked for."""

from stgcn.pose.bodies import overlap, same_body
from stgcn.pose.follower import Follower
from stgcn.pose.judge import Odds
from stgcn.pose.looking import Sighting
from stgcn.skeleton.identities import MEMORY

_MARGIN = 1.0  # of log odds, by which one sighting is plainly better than another
_MOMENT = 0.17  # seconds


class People:
    def __init__(self, most: int) -> None:
        self.followed: list[Follower] = []
        self.lost: list[Follower] = []
        self._most = most

    @property
    def sure(self) -> list[Sighting]:
        """The latest sightings that are likely right, so that nobody need be looked for in their place."""
        return [person.last for person in self.followed if person.last.odds >= Odds.EVEN]

    @property
    def room(self) -> int:
        return self._most - len(self.sure)

    @property
    def missing(self) -> list[Follower]:
        """Those who are lost, or nearly so, and did not walk out of the picture."""
        faint = [person for person in self.followed if person.last.odds < Odds.FAINT]
        return [person for person in [*self.lost, *faint] if not person.is_leaving]

    def lose_everybody(self) -> None:
        self.lost = self.followed
        self.followed = []

    def prune(self, time: float) -> list[Follower]:
        """Give up on those who are gone, or who have strayed onto somebody else. Gives them."""
        kept: list[Follower] = []
        dropped = []
        for person in sorted(self.followed, key=lambda person: -person.last.odds):
            if person.is_lost or any(is_stray(person.last, other.last) for other in kept):
                dropped.append(person)
            else:
                kept.append(person)
        self.followed = kept
        ids = {person.id for person in kept}
        self.lost = [one for one in self.lost if one.id not in ids and time - one.last.time <= MEMORY] + dropped
        return dropped

    def beside(self, sighting: Sighting) -> list[Follower]:
        """Everybody, apart from those whose pose this sighting corrects."""
        return [person for person in self.followed if not _corrects(sighting, person.last)]

    def is_expected(self, sighting: Sighting) -> bool:
        """Whether somebody is known to be about there, who is not being followed well."""
        if len(self.beside(sighting)) < len(self.followed):
            return True
        return any(overlap(sighting.pose, person.trusted.pose) for person in self.lost)

    def admit(self, newcomer: Follower) -> None:
        """In place of anybody whose pose it corrects; and if there is no room, of somebody faint, or not at all."""
        others = self.beside(newcomer.last)
        corrected = [person for person in self.followed if person not in others]
        uninterrupted = [person for person in self.lost if _goes_on(newcomer.last, person.last)]
        if same := corrected + uninterrupted:
            newcomer.id = same[0].id
        if len(others) >= self._most:
            faintest = min(others, key=lambda person: person.last.odds)
            if faintest.last.odds >= Odds.FAINT:
                return
            others.remove(faintest)
        self.followed = [*others, newcomer]


def is_stray(sighting: Sighting, other: Sighting) -> bool:
    """Whether a sighting is just the `other`'s body again, or a doubtful one that is made of its limbs."""
    if same_body(sighting.pose, other.pose):
        return True
    return sighting.odds < min(Odds.CLEAR, other.odds - _MARGIN) and overlap(sighting.pose, other.pose)


def may_be(person: Follower, sighting: Sighting) -> bool:
    """Whether the sighting may be this person's body, while their own crop holds only a part of it, or none."""
    return person.last.odds < Odds.EVEN or overlap(person.last.pose, sighting.pose)


def is_plainly_better(sighting: Sighting, other: Sighting) -> bool:
    return sighting.odds > other.odds + _MARGIN


def _goes_on(sighting: Sighting, earlier: Sighting) -> bool:
    """Whether a body is just where one was a moment ago, as it is across a flash that passes for a cut."""
    return sighting.time - earlier.time < _MOMENT and same_body(sighting.pose, earlier.pose)


def _corrects(sighting: Sighting, other: Sighting) -> bool:
    return is_plainly_better(sighting, other) and is_stray(other, sighting)
