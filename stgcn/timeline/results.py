"""What the recogniser returns. Times are the recording's own seconds, and keypoints are in its pixels."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons

if TYPE_CHECKING:
    from stgcn.video.frame import Frame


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
    """One person through a whole recording. `label` is their main action."""

    id: int
    label: str
    score: float
    scores: dict[str, float]
    segments: list[Segment]
    skeletons: Skeletons = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        segments = [asdict(segment) for segment in self.segments]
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
