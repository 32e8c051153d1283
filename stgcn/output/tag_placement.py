"""Where a person's tag goes: next to them, off faces and other tags, and near to where it was a frame ago."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from stgcn.boxes import Box, nearest_free
from stgcn.output.bodies import Body

# Seconds.
_EASING = 0.07  # in which a tag covers most of the way to its place
_REVIEW = 0.3  # between two comparisons of the sides
_PATIENCE = 0.8  # for which another side must be better before a tag moves there
_PATIENCE_ONCE_MOVED = 2.0  # likewise, longer than one repetition of most exercises
_ARMS_HELD = 1.2  # for which a tag stays above arms that have come down, so that it does not bob with them

# Lengths and costs, in heights of the tag.
_GAP = 0.45  # from the body
_SLACK = 0.2  # that the body may move before its tag follows
_SPACING = 0.1  # between two tags
_CROWDED_OUT = 2.0  # a tag that is pushed further than this in one frame changes sides
_COVER_COST = 5.0  # of lying wholly on somebody's box
_WORTH_MOVING = 1.0  # how much less another side must cost

_LEEWAY = 0.4  # of a head's radius: a tag that has a place may touch the hair, sooner than jump to another


class Side(Enum):
    """Each with its cost: a tag is looked for above the head."""

    ABOVE = 0.0
    RIGHT = 1.2
    LEFT = 1.25
    BELOW = 1.6


@dataclass
class Surroundings:
    """What the tags of one frame keep clear of.

    `taken` has the panels, and gains each tag as it is placed. `claimed` is where the tags still to be placed were a
    frame ago, so that none pushes another aside.
    """

    bounds: Box
    bodies: Sequence[Body]
    taken: list[Box]
    claimed: list[Box] = field(default_factory=list)

    def room_near(self, wanted: Box, leeway: float = 0.0) -> Box:
        """It may reach into heads' rings by `leeway` of their radius. In a crowd, it covers a face rather than text."""
        faces = [body.face.grown(-int(leeway * body.head_radius)) for body in self.bodies if body.face]
        for obstacles in self.taken + faces + self.claimed, self.taken + faces, self.taken:
            if free := nearest_free(wanted, obstacles, self.bounds):
                return free
        return wanted.moved_inside(self.bounds)


class TagPlace:
    """The place of one person's tag, through their frames. `claim` is its latest box, with some space around it."""

    def __init__(self) -> None:
        self.claim: Box | None = None
        self._side = Side.ABOVE
        self._centre: np.ndarray | None = None
        self._time = 0.0
        self._reviewed_at = 0.0
        self._content_at = 0.0  # when no other place was last found to be worth moving to
        self._patience = _PATIENCE
        self._headroom = 0.0  # pixels left for raised arms
        self._headroom_needed_at = 0.0

    def update(self, time: float, body: Body, width: int, height: int, around: Surroundings) -> Box:
        """The box for a tag of this size in the next frame. It is added to what is taken `around`."""
        if self.claim in around.claimed:
            around.claimed.remove(self.claim)
        self._leave_headroom(time, body, width)
        if self._centre is None:
            self._side, box = self._best(list(Side), body, width, height, around)
            self._reviewed_at = self._content_at = time
            self._centre = _centre(box)
        else:
            self._centre = self._eased(self._centre, self._spot(self._side, body, width, height), time - self._time)
            eased = _centred(self._centre, width, height)
            box = around.room_near(eased, _LEEWAY)
            if math.dist(box[:2], eased[:2]) > _CROWDED_OUT * height:
                box = self._changed_side(time, box, body, around)
            else:
                box = self._reviewed(time, box, body, around)
            if box != eased:
                self._centre = _centre(box)
        self._time = time
        self.claim = box.grown(round(_SPACING * height))
        around.taken.append(self.claim)
        return box

    def _eased(self, centre: np.ndarray, spot: Box, elapsed: float) -> np.ndarray:
        way = _centre(spot) - centre
        slack = _SLACK * spot.height
        beyond_slack = way - way.clip(-slack, slack)
        return np.asarray(centre + beyond_slack * (1 - math.exp(-elapsed / _EASING)))

    def _changed_side(self, time: float, box: Box, body: Body, around: Surroundings) -> Box:
        """It must jump anyway, so it leaves the side where it has lost its room, and is slow to come back."""
        others = [side for side in Side if side is not self._side]
        self._side, best = self._best(others, body, box.width, box.height, around)
        self._content_at = time
        self._patience = _PATIENCE_ONCE_MOVED
        return best

    def _reviewed(self, time: float, box: Box, body: Body, around: Surroundings) -> Box:
        """`box`, unless another place has been clearly better for a while."""
        if time - self._reviewed_at < _REVIEW:
            return box
        self._reviewed_at = time
        side, best = self._best(list(Side), body, box.width, box.height, around)
        saving = self._cost(self._side, box, body, around) - self._cost(side, best, body, around)
        if saving < _WORTH_MOVING:
            self._content_at = time
        elif time - self._content_at >= self._patience:
            self._side = side
            self._content_at = time
            self._patience = _PATIENCE_ONCE_MOVED
            return best
        return box

    def _best(
        self, sides: Sequence[Side], body: Body, width: int, height: int, around: Surroundings
    ) -> tuple[Side, Box]:
        boxes = {side: around.room_near(self._spot(side, body, width, height)) for side in sides}
        side = min(boxes, key=lambda side: self._cost(side, boxes[side], body, around))
        return side, boxes[side]

    def _cost(self, side: Side, box: Box, body: Body, around: Surroundings) -> float:
        spot = self._spot(side, body, box.width, box.height)
        across = abs(box.left - spot.left)
        if side in (Side.ABOVE, Side.BELOW):
            across = max(0, across - box.width // 2)  # it is still over them
        displacement = math.hypot(across, box.top - spot.top) / box.height
        covered = sum(box.overlap(other.box) for other in around.bodies) / (box.width * box.height)
        return side.value + displacement + _COVER_COST * covered

    def _spot(self, side: Side, body: Body, width: int, height: int) -> Box:
        """Where the tag would go on that side, were nothing in the way."""
        gap = _GAP * height
        if side is Side.ABOVE:
            middle = _middle(body)
            top = _highest(body.without_arms, middle, width) - self._headroom
            return Box.at(middle - width / 2, top - gap - height, width, height)
        if side is Side.BELOW:
            return Box.at(_middle(body) - width / 2, body.box.bottom + gap, width, height)
        head = body.face or Box.around(body.without_arms)
        left = head.right + gap if side is Side.RIGHT else head.left - gap - width
        return Box.at(left, (head.top + head.bottom - height) / 2, width, height)

    def _leave_headroom(self, time: float, body: Body, width: int) -> None:
        middle = _middle(body)
        needed = max(0.0, _highest(body.without_arms, middle, width) - _highest(body.outline, middle, width))
        if needed >= self._headroom / 2:
            self._headroom_needed_at = time
        if body.is_lying or time - self._headroom_needed_at > _ARMS_HELD:
            self._headroom = needed
        self._headroom = max(self._headroom, needed)


def _middle(body: Body) -> float:
    """The x that a tag is centred on: the head's when upright, and nearer the chest's when lying."""
    return float(body.chest[0] if body.head is None else (body.head[0] + body.chest[0]) / 2)


def _highest(points: np.ndarray, middle: float, width: int) -> float:
    """The y of the highest point under a tag. Those beside it count as lower, so that none comes in with a jolt."""
    beside = np.maximum(0, np.abs(points[:, 0] - middle) - width / 2)
    return float((points[:, 1] + beside).min())


def _centre(box: Box) -> np.ndarray:
    return np.array([box.left + box.width / 2, box.top + box.height / 2])


def _centred(centre: np.ndarray, width: int, height: int) -> Box:
    x, y = centre.tolist()
    return Box.at(x - width / 2, y - height / 2, width, height)
