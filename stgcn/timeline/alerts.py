"""From live scores to one alert for each occurrence of an action.

An occurrence begins when somebody's score for a label passes half of the threshold, and gives its alert once the score
has been at the threshold for `hold` seconds in all. It then lasts until the label has been gone for `cooldown` seconds.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from stgcn.boxes import Box
from stgcn.errors import UsageError
from stgcn.limits import number
from stgcn.skeleton.identities import MEMORY
from stgcn.timeline.decisions import Decider, as_spelt
from stgcn.timeline.results import FrameResult, Sighting

THRESHOLD = 0.35
HOLD = 0.3  # seconds
COOLDOWN = 3.0  # seconds

_SUSTAINING = 0.5  # of the threshold: a score that is too low to alert, but shows that the action goes on
_LONGEST_DIP = 1.0  # seconds; a shorter break in the score, or in the sight of somebody, never ends an occurrence
_LONGEST_STEP = 0.5  # seconds between two frames that count towards `hold`; more is an outage
_HANDOVER = 0.5  # seconds for which one body may have both its old id and its new one
_LONGEST_LOST = 5.0  # seconds after which whoever turns up is somebody else
_SAME_BODY = 0.5  # the overlap of two boxes (IoU) from which they are one person, found twice
_SHOWN_FOR = 4.0  # seconds for which an alert stands out


@dataclass(frozen=True)
class Alert:
    """`time` is in seconds since the source began, and `clock` the local time. `source` has no credentials."""

    time: float
    clock: datetime
    source: str
    id: int
    label: str
    score: float
    box: Box
    """Around the joints that are seen, in the source's pixels."""
    clip: Path | None = None
    """Where its clip appears, a few seconds later."""

    def to_dict(self) -> dict[str, Any]:
        """As `webcam --alert --json` prints it."""
        fields = {
            "time": round(self.time, 3),
            "clock": self.clock.isoformat(timespec="milliseconds"),
            "source": self.source,
            "id": self.id,
            "label": self.label,
            "score": self.score,
            "box": list(self.box),
        }
        if self.clip:
            fields["clip"] = str(self.clip)
        return fields


@dataclass(frozen=True)
class AlertRule:
    """What to alert on. `labels` are spelt as the weights spell them."""

    labels: tuple[str, ...]
    threshold: float = THRESHOLD
    hold: float = HOLD
    cooldown: float = COOLDOWN

    @classmethod
    def checked(
        cls,
        labels: Sequence[str] | str,
        decider: Decider,
        threshold: float | None,
        hold: float | None,
        cooldown: float | None,
    ) -> "AlertRule":
        """From a user's options, in which None is the default."""
        if not isinstance(labels, Sequence) or not any(str(label).strip() for label in labels):
            raise UsageError("name the labels to alert on, such as falling,waving")
        spelt = tuple(dict.fromkeys(as_spelt(labels, decider.labels)))
        ever_scored = decider.ranked(np.ones(len(decider.labels)))
        for label in spelt:
            if label not in ever_scored:
                raise UsageError(f"'{label}' could never give an alert, since --labels leaves it out")
        return cls(
            spelt,
            THRESHOLD if threshold is None else threshold,
            HOLD if hold is None else number(hold, "--hold", 0),
            COOLDOWN if cooldown is None else number(cooldown, "--cooldown", 0),
        )


@dataclass
class _Seen:
    """When somebody was first and last in sight, and how they were last seen."""

    since: float
    time: float
    person: Sighting

    @property
    def box(self) -> Box:
        return _box_of(self.person.keypoints)


@dataclass(eq=False)
class _Occurrence:
    label: str
    who: _Seen
    last_shown: float  # when the score last sustained it
    held: float = 0.0  # seconds at the threshold
    alerted_at: float | None = None


class AlertFinder:
    """Is shown each result of `source`. It keeps only the people and the occurrences of the last seconds."""

    def __init__(self, rule: AlertRule, source: str) -> None:
        self._rule = rule
        self._source = source
        self._time = -math.inf
        self._seen: dict[int, _Seen] = {}
        self._occurrences: list[_Occurrence] = []
        self._shown: list[_Occurrence] = []

    @property
    def standing_out(self) -> dict[int, str]:
        """The label of each person who gave an alert in the last few seconds, by their id."""
        return {occurrence.who.person.id: occurrence.label for occurrence in self._shown}

    def update(self, result: FrameResult) -> list[Alert]:
        """The alerts that are due now."""
        step = min(result.time - self._time, _LONGEST_STEP)
        self._time = result.time
        self._forget()
        for person in result.people:
            seen = self._seen.setdefault(person.id, _Seen(result.time, result.time, person))
            seen.time = result.time
            seen.person = person

        alerts = []
        for occurrence in self._occurrences:
            self._follow(occurrence)
        for person in result.people:
            self._begin_occurrences(self._seen[person.id])
        for occurrence in self._occurrences:
            if self._becomes_due(occurrence, step):
                occurrence.alerted_at = self._time
                if not self._is_a_double(occurrence):
                    self._shown.append(occurrence)
                    alerts.append(self._alert(occurrence))
        return alerts

    def _forget(self) -> None:
        self._seen = {id: seen for id, seen in self._seen.items() if self._time - seen.time <= MEMORY}
        self._occurrences = [one for one in self._occurrences if not self._is_over(one)]
        self._shown = [one for one in self._shown if self._time - (one.alerted_at or 0.0) <= _SHOWN_FOR]

    def _is_over(self, occurrence: _Occurrence) -> bool:
        patience = _LONGEST_DIP if occurrence.alerted_at is None else max(_LONGEST_DIP, self._rule.cooldown)
        return self._time - occurrence.last_shown > patience

    def _follow(self, occurrence: _Occurrence) -> None:
        """Somebody who turns up where its person was lost is taken for them: ids often change in a fall."""
        lost = occurrence.who
        for seen in self._seen.values():
            takes_over = lost.time < seen.time and -_HANDOVER <= seen.since - lost.time <= _LONGEST_LOST
            is_newcomer = takes_over and seen.since > lost.since and bool(seen.person.scores)
            own = [one for one in self._occurrences if one.who is seen and one.label == occurrence.label]
            has_alerted = any(one.alerted_at is not None for one in own)
            if is_newcomer and not has_alerted and _are_near(seen.box, lost.box):
                self._occurrences = [one for one in self._occurrences if one not in own]
                occurrence.who = seen
                return

    def _has(self, seen: _Seen, label: str) -> bool:
        return any(one.who is seen and one.label == label for one in self._occurrences)

    def _begin_occurrences(self, seen: _Seen) -> None:
        for label in self._rule.labels:
            if self._sustains(seen.person, label) and not self._has(seen, label):
                self._occurrences.append(_Occurrence(label, seen, self._time))

    def _sustains(self, person: Sighting, label: str) -> bool:
        return label in person.scores and person.scores[label] >= _SUSTAINING * self._rule.threshold

    def _becomes_due(self, occurrence: _Occurrence, step: float) -> bool:
        """Count this frame in. The last score of somebody just lost still counts: a fall often ends out of sight."""
        person = occurrence.who.person
        if not self._sustains(person, occurrence.label):
            return False
        is_new = occurrence.last_shown == self._time
        occurrence.last_shown = occurrence.who.time
        if occurrence.alerted_at is not None or person.scores[occurrence.label] < self._rule.threshold:
            return False
        if not is_new:
            occurrence.held += step
        return occurrence.held >= self._rule.hold

    def _is_a_double(self, occurrence: _Occurrence) -> bool:
        """Whether the same body has given this alert already, under another id."""
        box = occurrence.who.box
        alike = [one for one in self._occurrences if one is not occurrence and one.label == occurrence.label]
        going_on = [one for one in alike if one.alerted_at is not None and self._time - one.last_shown <= _LONGEST_DIP]
        return any(one.who.box.iou(box) >= _SAME_BODY for one in going_on)

    def _alert(self, occurrence: _Occurrence) -> Alert:
        person = occurrence.who.person
        score = person.scores[occurrence.label]
        clock = datetime.now().astimezone()
        return Alert(self._time, clock, self._source, person.id, occurrence.label, score, occurrence.who.box)


def _box_of(keypoints: np.ndarray) -> Box:
    seen = keypoints[keypoints[:, -1] > 0, :2]
    if not len(seen):
        return Box(0, 0, 0, 0)
    left, top = np.floor(seen.min(0).clip(0))
    right, bottom = np.ceil(seen.max(0).clip(0))
    return Box(int(left), int(top), int(right), int(bottom))


def _are_near(first: Box, second: Box) -> bool:
    """Whether their centres are within a body's length, as they are before and after a fall."""
    across = (first.left + first.right - second.left - second.right) / 2
    down = (first.top + first.bottom - second.top - second.bottom) / 2
    return math.hypot(across, down) <= max(first.width, first.height, second.width, second.height)
