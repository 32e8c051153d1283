"""Counting repetitions, for files and cameras alike: which of a person's round trips are an exercise."""

from collections import deque
from collections.abc import Collection

import numpy as np

from stgcn.labels import UNKNOWN
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.timeline.round_trips import HOP, PAUSE, STRIDE, RoundTrip, RoundTripFinder

Repetition = tuple[float, float]
"""Its start and end, in seconds."""

# Depths, in body sizes, from which one round trip is a repetition on its own.
_DEEP_FOR_AN_EXERCISE = 0.25
_DEEP_FOR_A_CLIP = 0.3  # that shows little else
_DEEP_FOR_ANYTHING = 0.6

_QUICK = {"jump_rope": HOP, "mountain_climber": STRIDE}
"""Only their labels tell these movements from a walk's bounce, or from an estimator's jitter."""
_FLICKER = 1.0  # seconds
_LABELS_KEPT = 64  # changes of label: more than any round trip has


class RepetitionCounter:
    """For one person. `counted` are the labels of exercises.

    Under one of those, a round trip counts at once. Under `unknown` it counts once it is repeated. A set that has
    begun goes on whatever the label does.
    """

    def __init__(self, layout: Layout, counted: Collection[str] = ()) -> None:
        self._layout = layout
        self._finder = RoundTripFinder(layout)
        self._quick_finder: RoundTripFinder | None = None
        self._quick_until = -np.inf
        self._quick_end = -np.inf
        self._counted = set(counted)
        self._labels: deque[tuple[float, str | None]] = deque(maxlen=_LABELS_KEPT)  # each, with when it was last given
        self._waiting: RoundTrip | None = None  # the last one, if it did not count
        self._last_end = -np.inf  # of the last that did
        self.deepest_alone: RoundTrip | None = None
        """Of the round trips that did not count."""

    def push(self, time: float, keypoints: np.ndarray, label: str | None = UNKNOWN) -> list[Repetition]:
        """Take their next (joints, channels) and its label. Gives the repetitions that are now certain."""
        if self._labels and self._labels[-1][1] == label:
            self._labels.pop()
        self._labels.append((time, label))

        trip = self._finder.push(time, keypoints)
        if quick := self._quick_trip(time, keypoints, label):
            self._quick_end = quick.end
            self._last_end = quick.end
            return [(quick.start, quick.end)]
        return self._judged(trip)

    def finish(self) -> list[Repetition]:
        return self._judged(self._finder.finish())

    def _quick_trip(self, time: float, keypoints: np.ndarray, label: str | None) -> RoundTrip | None:
        """Under one of the `_QUICK` labels, or for a moment after it."""
        if label in _QUICK:
            if self._quick_finder is None or self._quick_finder.movement != _QUICK[label]:
                self._quick_finder = RoundTripFinder(self._layout, _QUICK[label])
            self._quick_until = time + _FLICKER
        elif time > self._quick_until:
            self._quick_finder = None
        trip = self._quick_finder.push(time, keypoints) if self._quick_finder else None
        return trip if trip and trip.start >= self._last_end else None

    def _judged(self, trip: RoundTrip | None) -> list[Repetition]:
        if trip is None or trip.start < self._quick_end:
            return []
        labels = {label for time, label in self._labels if time > (trip.start + trip.end) / 2}
        is_an_exercise = bool(labels & self._counted)
        is_first = trip.start - self._last_end > PAUSE

        counting = []
        if trip.repeats and self._waiting is None and not is_first:
            counting = [trip]
        elif trip.repeats and (is_an_exercise or UNKNOWN in labels):
            counting = [self._waiting, trip] if self._waiting else [trip]
        elif is_an_exercise and is_first and trip.depth >= _DEEP_FOR_AN_EXERCISE:
            counting = [trip]

        self._waiting = None if counting else trip
        if counting:
            self._last_end = trip.end
        elif self.deepest_alone is None or trip.depth > self.deepest_alone.depth:
            self.deepest_alone = trip
        return [(one.start, one.end) for one in counting]


def repetitions_in(
    person: Skeletons, labels: list[str] | None = None, counted: Collection[str] = ()
) -> list[Repetition]:
    """In a whole track, with a label for each frame. With none, one deep round trip counts if nothing else does."""
    counter = RepetitionCounter(person.layout, counted)
    found = []
    for time, pose, label in zip(person.times.tolist(), person.keypoints[:, 0], labels or [UNKNOWN] * len(person)):
        found += counter.push(time, pose, label)
    found += counter.finish()
    alone = counter.deepest_alone
    if not found and labels is None and alone:
        fills_the_clip = alone.end - alone.start > (person.times[-1] - person.times[0]) / 2
        if alone.depth >= (_DEEP_FOR_A_CLIP if fills_the_clip else _DEEP_FOR_ANYTHING):
            return [(alone.start, alone.end)]
    return found
