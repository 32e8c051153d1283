"""Following one body from frame to frame, forwards or backwards: where and when to look, and when to give up."""

import numpy as np

from stgcn.pose.blazepose import BODY, Square
from stgcn.pose.judge import Odds
from stgcn.pose.looking import Sighting
from stgcn.pose.motion import changes_shape, differ, shift_of, thumbnail
from stgcn.skeleton.sequence import LONGEST_GAP
from stgcn.skeleton.visibility import LEAST_CONFIDENCE
from stgcn.video.frame import Frame

# The seconds between two estimates. At 15 frames a second they make 1, 2, 3 and 6 frames, however those jitter.
_WAIT_IF_FAST = 0.0
_WAIT = 0.105
_WAIT_IF_SLOW = 0.17
_WAIT_IF_STILL = 0.36

# The speed of the quickest joints, in crops a second.
_FAST = 1.45
_SLOW = 0.45
_SPEED_HALF_LIFE = 0.5  # seconds
_QUICKEST = 2  # joints, such as one wrist and its elbow
_SURPRISING = 0.07  # crops between where the hips were expected and where they were
_COASTING = 0.25  # seconds for which a crop keeps its velocity
_VELOCITY_SECONDS = 0.15
_BELIEVED = (Odds.NOBODY, Odds.CLEAR)  # from not at all to wholly
_SHARE_IF_STILL = 0.4  # of the way to its new place that a crop goes, when the picture has not changed

_AT_THE_EDGE = 0.12  # of the crop's side
_PATIENCE = 1.0  # the log odds short of faint, times the seconds, that somebody may run up


class Follower:
    """`last` is the latest sighting, and `trusted` the latest that was more likely right than not."""

    def __init__(self, sighting: Sighting, frame: Frame, id: int = 0) -> None:
        self.id = id  # 0 while it has none
        self.last = sighting
        self.trusted = sighting
        self.since = sighting.time
        self._square = sighting.pose.square
        self._velocity = np.zeros(2)  # of the crop, in pixels a second
        self._wait = _WAIT
        self._asked_at = sighting.time
        self._speed = 0.0
        self._doubt = 0.0
        self._is_steady = False
        self._image = frame.image
        self._thumbnail = thumbnail(frame.image, sighting.pose.square)

    @property
    def is_lost(self) -> bool:
        return self.last.odds <= Odds.NOBODY or self._doubt > _PATIENCE

    @property
    def is_leaving(self) -> bool:
        """Whether the body was last seen well at the picture's left or right edge."""
        square = self.trusted.pose.square
        height, width = self._image.shape[:2]
        margin = _AT_THE_EDGE * min(square.side, height)
        return not margin < square.x < width - margin

    def is_due(self, frame: Frame, hurried: bool = False) -> bool:
        """Whether this frame needs an estimate. If `hurried`, any frame does in which something has moved."""
        elapsed = abs(frame.time - self.last.time)
        frame_interval = abs(frame.time - self._asked_at)
        self._asked_at = frame.time
        if elapsed >= _WAIT_IF_STILL or elapsed + frame_interval > LONGEST_GAP:  # which could not be interpolated
            return True
        if self.last.odds < Odds.FAINT:
            return True
        if elapsed < self._wait and not hurried:
            return False
        return self._has_changed(frame)

    def square_in(self, frame: Frame) -> Square:
        """Where the body is expected: by its velocity while that has been a good guide, and else by optical flow."""
        square = self._coasted(frame.time)
        if self._is_steady:
            return square
        guess = np.array([square.x - self.last.pose.square.x, square.y - self.last.pose.square.y])
        shift = shift_of(self.last.pose, self._image, frame.image, guess)
        return square.moved(shift - guess)._replace(narrow=False)

    def has_changed_shape(self, frame: Frame) -> bool:
        return changes_shape(self.last.pose, self._image, frame.image)

    def _has_changed(self, frame: Frame) -> bool:
        """Whether the picture around the body has, since the last sighting."""
        return differ(thumbnail(frame.image, self.last.pose.square), self._thumbnail)

    def _coasted(self, time: float) -> Square:
        elapsed = np.clip(time - self.last.time, -_COASTING, _COASTING)
        return self._square.moved(self._velocity * elapsed)

    def take(self, sighting: Sighting, frame: Frame) -> None:
        """The next sighting of this body, which is in `frame`."""
        seconds = abs(sighting.time - self.last.time)
        found = sighting.pose.square
        surprise = self._coasted(sighting.time).distance(found) / found.side
        # A punch may be out and back between two estimates, so a speed is remembered for a while.
        self._speed = max(_limb_speed(self.last, sighting), self._speed * 0.5 ** (seconds / _SPEED_HALF_LIFE))
        self._wait = _wait(self._speed, surprise, sighting.odds)
        self._doubt = max(0.0, self._doubt + (Odds.FAINT - sighting.odds) * seconds)
        self._move_crop(sighting, frame)

        self._is_steady = surprise < _SURPRISING and sighting.odds >= Odds.CERTAIN
        self._image = frame.image
        self._thumbnail = thumbnail(frame.image, found)
        self.last = sighting
        if sighting.odds >= Odds.EVEN:
            self.trusted = sighting

    def _move_crop(self, sighting: Sighting, frame: Frame) -> None:
        """To where the model says that the body is, as far as it can be believed: its errors feed on themselves."""
        elapsed = sighting.time - self.last.time
        if abs(elapsed) >= _WAIT_IF_STILL and not self._has_changed(frame):
            self._square = self._square.towards(sighting.pose.square, _SHARE_IF_STILL)._replace(narrow=False)
            self._velocity = np.zeros(2)
            return
        belief = float(np.interp(sighting.odds, _BELIEVED, (0, 1)))
        square = sighting.pose.looked_at.towards(sighting.pose.square, belief)

        velocity = np.array([square.x - self._square.x, square.y - self._square.y]) / elapsed
        is_first_step = self.last.time == self.since
        share = 1.0 if is_first_step else min(1.0, abs(elapsed) / _VELOCITY_SECONDS)
        self._velocity += share * (velocity - self._velocity)
        self._square = square


def _limb_speed(earlier: Sighting, later: Sighting) -> float:
    """In crops a second, against the hips: interpolation follows those well, however fast they go."""
    before, after = earlier.pose, later.pose
    hips_moved = (after.square.x - before.square.x, after.square.y - before.square.y)
    moved = np.hypot(*(after.keypoints[BODY, :2] - before.keypoints[BODY, :2] - hips_moved).T)
    seen = np.minimum(before.keypoints[BODY, 2], after.keypoints[BODY, 2]) >= LEAST_CONFIDENCE
    quickest = np.sort(moved * seen)[-_QUICKEST:].mean()
    return float(quickest / after.square.side / abs(later.time - earlier.time))


def _wait(speed: float, surprise: float, odds: float) -> float:
    """Until the next estimate. `surprise` is how far the hips were from where they were expected, in crops."""
    if speed >= _FAST or surprise >= _SURPRISING:
        return _WAIT_IF_FAST
    if speed >= _SLOW or odds < Odds.CERTAIN:
        return _WAIT
    return _WAIT_IF_SLOW
