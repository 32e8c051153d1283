"""What the recogniser returns. Times are the recording's own seconds, and keypoints are in its pixels."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons

if TYPE_CHECKING:
    from stgcn.video.frame import Frame


@dataclass(frozen=True)
class Segment:
    """`repetitions` is None where there are none, unless the label is an exercise that is counted.

    `embedding` is a vector of length 1 that is near to those of like motion, under the same weights.
    """

    start: float
    end: float
    label: str
    score: float
    repetitions: int | None = None
    repetition_times: tuple[tuple[float, float], ...] = ()
    """The start and end of each."""
    embedding: np.ndarray | None = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in ("start", "end", "label", "score", "repetitions")}
        return fields | {"repetition_times": [list(times) for times in self.repetition_times]}


class Total(NamedTuple):
    """All of one person's segments of one label."""

    label: str
    seconds: float
    share: float
    """Of the time in which they are seen."""
    bouts: int
    repetitions: int | None


@dataclass(frozen=True)
class Person:
    """One person through a whole recording. `label` is their main action, which counts most in their `embedding`."""

    id: int
    label: str
    score: float
    scores: dict[str, float]
    segments: list[Segment]
    skeletons: Skeletons = field(repr=False, compare=False)
    embedding: np.ndarray | None = field(default=None, repr=False, compare=False)

    def totals(self) -> list[Total]:
        """The longest first."""
        by_label = defaultdict(list)
        for segment in self.segments:
            by_label[segment.label].append(segment)
        seen_for = sum(segment.end - segment.start for segment in self.segments)

        totals = []
        for label, bouts in by_label.items():
            seconds = sum(bout.end - bout.start for bout in bouts)
            share = seconds / seen_for if seen_for else 0.0
            counts = [bout.repetitions for bout in bouts if bout.repetitions is not None]
            totals.append(Total(label, round(seconds, 3), round(share, 4), len(bouts), sum(counts) if counts else None))
        return sorted(totals, key=lambda total: -total.seconds)

    def to_dict(self) -> dict[str, Any]:
        segments = [segment.to_dict() for segment in self.segments]
        return {"id": self.id, "label": self.label, "score": self.score, "segments": segments}


@dataclass(frozen=True)
class Result:
    """`label` is that of the most prominent person, `main`: None if nobody was seen, "unknown" if no class fits."""

    source: str
    duration: float
    label: str | None
    score: float | None
    scores: dict[str, float]
    people: list[Person]
    main: Person | None = field(repr=False, compare=False)
    layout: Layout = field(repr=False, compare=False)

    def segments_by_start(self) -> list[tuple[Person, Segment]]:
        """Everybody's segments, the earliest first."""
        pairs = [(person, segment) for person in self.people for segment in person.segments]
        return sorted(pairs, key=lambda pair: pair[1].start)

    def to_dict(self) -> dict[str, Any]:
        """As `classify --json` prints it."""
        return {
            "source": self.source,
            "duration": self.duration,
            "label": self.label,
            "score": self.score,
            "scores": self.scores,
            "people": [person.to_dict() for person in self.people],
        }


@dataclass(frozen=True)
class Sighting:
    """One person in one frame. `label` is None for their first half second; `changed` marks a new label."""

    id: int
    label: str | None
    score: float | None
    scores: dict[str, float]
    keypoints: np.ndarray = field(repr=False, compare=False)
    changed: bool = False
    repetitions: int = 0
    """How many they have done since they came into view. It never falls."""


@dataclass(frozen=True)
class FrameResult:
    """`main` is the most prominent of `people` over the last seconds. Their keypoints are on `layout`."""

    time: float
    people: list[Sighting]
    main: Sighting | None = field(repr=False, compare=False)
    layout: Layout = field(repr=False, compare=False)
    frame: "Frame | None" = field(default=None, repr=False, compare=False)

    @property
    def image(self) -> np.ndarray | None:
        """The picture in OpenCV's order, BGR; None where keypoints were pushed."""
        return None if self.frame is None else self.frame.image[..., ::-1].copy()
