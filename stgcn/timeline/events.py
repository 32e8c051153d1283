"""What is new in a live result: somebody's label has changed, they have done one more repetition, or they have left."""

from dataclasses import dataclass
from typing import Any, Literal

from stgcn.labels import UNKNOWN
from stgcn.skeleton.identities import MEMORY
from stgcn.timeline.results import FrameResult

Kind = Literal["label", "repetition", "left"]


@dataclass(frozen=True)
class Event:
    """Somebody who has left is `unknown`, with a score of 0: a reader of labels alone sees their action end."""

    time: float
    id: int
    label: str
    score: float
    repetitions: int
    kind: Kind

    def to_dict(self) -> dict[str, Any]:
        """As `webcam --json` prints it."""
        return {
            "time": round(self.time, 3),
            "id": self.id,
            "label": self.label,
            "score": self.score,
            "repetitions": self.repetitions,
            "event": self.kind,
        }


@dataclass(frozen=True)
class _Known:
    last_seen: float
    repetitions: int


class EventFinder:
    """Is shown each result of one source. Somebody who never had a label has no events."""

    def __init__(self) -> None:
        self._known: dict[int, _Known] = {}

    def update(self, result: FrameResult) -> list[Event]:
        events = []
        for person in result.people:
            if person.label is None or person.score is None:
                continue
            before = self._known.get(person.id)
            self._known[person.id] = _Known(result.time, person.repetitions)
            has_counted = person.repetitions > (before.repetitions if before else 0)
            happened: dict[Kind, bool] = {"label": person.changed, "repetition": has_counted}
            for kind in filter(happened.__getitem__, happened):
                events.append(Event(result.time, person.id, person.label, person.score, person.repetitions, kind))
        return self._departures(result.time) + events

    def _departures(self, time: float) -> list[Event]:
        """Those who have been out of sight for too long to come back under their id."""
        gone = [id for id, known in self._known.items() if time - known.last_seen > MEMORY]
        return [Event(time, id, UNKNOWN, 0.0, self._known.pop(id).repetitions, "left") for id in gone]
