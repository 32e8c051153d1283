"""Deciding when and where to look for people who are not being followed yet. Looking is dear, so it is rationed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from stgcn.pose.blazepose import Pose, Square
from stgcn.pose.motion import largest_blob
from stgcn.pose.places import Place, around, places_in
from stgcn.pose.scene import Scene

# The ration, in model calls a second, at these times after a cut or a loss. Somebody easy turns up at once, and is
# traced back, so the thorough search waits a moment; and it ends, since the shot may be of nobody.
_RATION_SECONDS = (0.3, 0.6, 2.0, 3.5)
_IF_SOMETHING_MOVES = (10, 80, 70, 8)  # and nobody is seen
_IF_NOTHING_MOVES = (2, 6, 6, 2)
_BESIDE_MOTION = 4.0  # at any time, once somebody is followed: if something else moves...
_BESIDE_STILLNESS = 0.5  # ...and if not
_THOROUGH_IF_MOVING = 150
_THOROUGH_IF_STILL = 20
_PAUSE_WITH_COMPANY = 0.25  # seconds between two looks at what moves, which is too dear for every frame
_FIRST_CALLS = 2.0  # to spend on a new shot
_MOST_SAVED = 3  # from one lead to the next, which also bounds the burst in any one frame

_MOTION_SHARE = 12  # as `Place.share`, for whatever moves
_MOVING_PLACE = 3  # multiplies the share of a place in which something moves
_SHORTEST_WAIT = 0.105  # seconds between two looks at one place
_STALE = 10.0  # seconds after which a place is searched even though nothing in it has changed

# Change, in the scene's thumbnail.
_CHANGED = 10  # grey levels
_FEWEST_CHANGED = 3  # pixels
_FEWEST_MOVING = 30  # pixels
_MARGIN = 0.15  # of a followed person's extent: change this near them is their own

_Cells = tuple[slice, slice]


class Lead(NamedTuple):
    """Squares for the detector; and for the landmark model, which needs no face but must start near the body."""

    regions: Sequence[Square] = ()
    crops: Sequence[Square] = ()


class Search:
    """One shot's search. The place that has waited longest for its share is next, if something in it has changed.

    `earlier` is the last shot's. A `thorough` search is for a short clip in which the usual one found nobody.
    """

    def __init__(self, scene: Scene, time: float, earlier: "Search | None", thorough: bool) -> None:
        self._scene = scene
        self._thorough = thorough
        height, width = scene.shape[:2]
        self._places = places_in(height, width, time)
        self._motion = Place(self._places[0].square, _MOTION_SHARE, looked_at=time)
        self._calls = float(_FIRST_CALLS)
        self._time = time
        # A cut from one empty shot to another is no reason to hope, and may be only a change of light.
        self._eager_at: float = earlier._eager_at if earlier and not earlier._followed else time
        self._followed: Sequence[Pose] = []
        self.advance(time, followed=[])

    @property
    def is_eager(self) -> bool:
        """Whether nobody has been found since a cut or a loss, which was only moments ago."""
        return self._time - self._eager_at < _RATION_SECONDS[-1]

    def hurry(self) -> None:
        """Somebody was just lost, who did not walk out of the picture."""
        self._eager_at = self._time
        self._calls = max(self._calls, 1.0)

    def advance(self, time: float, followed: Sequence[Pose]) -> None:
        """Move on to a frame in which these poses are `followed`, and earn the calls for the time that has passed."""
        if followed and self._followed and time - self._time < _PAUSE_WITH_COMPANY:
            return
        self._free = self._free_of([*followed, *self._followed])  # the place that somebody has left changes too
        self._followed = followed
        self._moving = self._scene.moving() & self._free
        is_moving = np.count_nonzero(self._moving) >= _FEWEST_MOVING
        if followed:
            self._eager_at = -math.inf
            rate = _BESIDE_MOTION if is_moving else _BESIDE_STILLNESS
        elif self._thorough:
            rate = _THOROUGH_IF_MOVING if is_moving else _THOROUGH_IF_STILL
        else:
            ration = _IF_SOMETHING_MOVES if is_moving else _IF_NOTHING_MOVES
            rate = float(np.interp(time - self._eager_at, _RATION_SECONDS, ration))
        self._calls = min(self._calls, _MOST_SAVED) + rate * (time - self._time)
        self._time = time

    def spend(self, calls: float) -> None:
        self._calls -= calls

    def next_lead(self) -> Lead | None:
        """Where to look now; None if nowhere, or if no calls are left."""
        if self._calls <= 0:
            return None
        rested = [place for place in [*self._places, self._motion] if self._time - place.looked_at >= _SHORTEST_WAIT]
        for place in sorted(rested, key=self._urgency, reverse=True):
            if lead := self._lead_at(place):
                place.looked_at = self._time
                place.picture = self._scene.picture
                return lead
        return None

    def _urgency(self, place: Place) -> float:
        urgency = place.share * (self._time - place.looked_at)
        return _MOVING_PLACE * urgency if self._moving[self._cells_of(place)].any() else urgency

    def _lead_at(self, place: Place) -> Lead | None:
        if place is self._motion:
            return self._what_moves()
        if place.blind and self._followed:
            return None
        if not self._has_changed(place) and self._time - place.looked_at < _STALE:
            return None
        return Lead(crops=[place.square]) if place.blind else Lead(regions=[place.square])

    def _free_of(self, followed: Sequence[Pose]) -> np.ndarray:
        """The thumbnail's pixels in which no known person is."""
        free = np.ones(self._scene.picture.shape, bool)
        for pose in followed:
            low = pose.keypoints[:, :2].min(0)
            high = pose.keypoints[:, :2].max(0)
            margin = _MARGIN * (high - low).max()
            free[self._cells(low - margin, high + margin)] = False
        return free

    def _has_changed(self, place: Place) -> bool:
        if place.picture is None:
            return True
        changed = (cv2.absdiff(self._scene.picture, place.picture) > _CHANGED) & self._free
        return bool(np.count_nonzero(changed[self._cells_of(place)]) >= _FEWEST_CHANGED)

    def _what_moves(self) -> Lead | None:
        """Somebody small, blurred or seen from behind may be the largest thing that moves."""
        box = largest_blob(self._moving)
        if box is None:
            return None
        region, crops = around(np.divide(box, self._scene.scale), lying_too=not self._followed)
        return Lead([region], crops)

    def _cells_of(self, place: Place) -> _Cells:
        centre = np.array([place.square.x, place.square.y])
        return self._cells(centre - place.square.side / 2, centre + place.square.side / 2)

    def _cells(self, low: np.ndarray, high: np.ndarray) -> _Cells:
        """The thumbnail's rows and columns between two corners in the frame."""
        left, top = np.maximum(low * self._scene.scale, 0).astype(int)
        right, bottom = np.maximum(high * self._scene.scale, 0).astype(int)
        return slice(top, bottom + 1), slice(left, right + 1)
