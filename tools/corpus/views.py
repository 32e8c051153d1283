"""Other views of a real video. The tracker errs differently on each, so one clip teaches as several."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from stgcn.pose.source import Poses, PoseSource, Tracker
from stgcn.video.frame import Frame


@dataclass(frozen=True)
class View:
    """A change to every frame of a video."""

    name: str
    mirrored: bool = False
    tilt: float = 0.0
    """In degrees."""
    height_kept: float = 1.0
    """The share of the picture, from its top, that is not cropped off."""
    scale: float = 1.0

    def of(self, frame: Frame) -> Frame:
        image = frame.image[:, ::-1] if self.mirrored else frame.image
        image = cv2.resize(image, None, fx=self.scale, fy=self.scale, interpolation=cv2.INTER_AREA)
        height, width = image.shape[:2]
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), self.tilt, 1)
        size = width, round(self.height_kept * height)
        return Frame(frame.time, np.asarray(cv2.warpAffine(image, turn, size, borderMode=cv2.BORDER_REPLICATE)))

    def through(self, source: PoseSource) -> PoseSource:
        """A source whose poses are those of this view, and are cached apart."""
        return source if self == PLAIN else _ViewedSource(self, source)


PLAIN = View("plain")
VIEWS = (
    PLAIN,
    View("mirrored", mirrored=True),
    View("cropped", tilt=5, height_kept=0.75),
    View("shrunk", mirrored=True, tilt=-5, scale=0.5),
)


class _ViewedSource(PoseSource):
    def __init__(self, view: View, source: PoseSource) -> None:
        self._view = view
        self._source = source
        self.layout = source.layout

    @property
    def fingerprint(self) -> str:
        return f"{self._source.fingerprint} {self._view}"

    def tracker(self, people: int) -> Tracker:
        return _ViewedTracker(self._view, self._source.tracker(people))

    @property
    def workers(self) -> int:
        return self._source.workers


class _ViewedTracker(Tracker):
    def __init__(self, view: View, tracker: Tracker) -> None:
        self._view = view
        self._tracker = tracker

    def update(self, frame: Frame) -> Poses:
        return self._tracker.update(self._view.of(frame))

    def follow(self, frames: Iterable[Frame]) -> Iterator[tuple[float, Poses]]:
        return self._tracker.follow(map(self._view.of, frames))

    def more_thorough(self) -> Tracker | None:
        thorough = self._tracker.more_thorough()
        return _ViewedTracker(self._view, thorough) if thorough else None

    def close(self) -> None:
        self._tracker.close()
