"""What the recogniser returns. Times are seconds, and keypoints are in the source's pixels."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from stgcn.skeleton.sequence import Skeletons
from stgcn.video.reader import Frame


@dataclass(frozen=True)
class Segment:
    """`repetitions` is None unless the label is an exercise that is counted."""

    start: float
    end: float
    label: str
    score: float
    repetitions: int | None = None


@dataclass(frozen=True)
class Person:
    id: int
    label: str
    score: float
    scores: dict[str, float]
    segments: list[Segment]
    skeletons: Skeletons = field(repr=False, compare=False)


@dataclass(frozen=True)
class Result:
    """`label` is the most prominent person's: None if nobody was seen, and "unknown" if no class fits."""

    source: str
    duration: float
    label: str | None
    score: float | None
    scores: dict[str, float]
    people: list[Person]

    def to_dict(self) -> dict[str, Any]:
        """As `classify --json` prints it."""
        people = [
            {"id": person.id, "label": person.label, "score": person.score, "segments": [*map(asdict, person.segments)]}
            for person in self.people
        ]
        return {key: getattr(self, key) for key in ("source", "duration", "label", "score", "scores")} | {
            "people": people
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


@dataclass(frozen=True)
class FrameResult:
    time: float
    people: list[Sighting]
    frame: Frame | None = field(default=None, repr=False, compare=False)

    @property
    def image(self) -> np.ndarray | None:
        """The picture in OpenCV's order, BGR; None where keypoints were pushed."""
        return None if self.frame is None else self.frame.image[..., ::-1].copy()


def ranked(labels: tuple[str, ...], scores: np.ndarray) -> dict[str, float]:
    """The highest first, without the classes that were ruled out."""
    return {labels[i]: round(float(scores[i]), 4) for i in np.argsort(-scores) if scores[i] > 0}
