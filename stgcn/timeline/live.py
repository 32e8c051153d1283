"""Labelling as frames arrive, from the last seconds of each person alone, so that memory stays bounded."""

import math
import time as clock
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from stgcn.errors import StgcnError
from stgcn.files import PathLike
from stgcn.network.scoring import Scorer
from stgcn.pose.tracker import Tracker
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.identities import MEMORY, Identities
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.timeline.pairs import neighbours, together
from stgcn.timeline.results import FrameResult, Sighting, ranked
from stgcn.tracks.arrays import Size, from_array, from_mediapipe, is_mediapipe
from stgcn.tracks.extraction import BRIEFEST, POSE_RATE, PoseEstimator, visible
from stgcn.video.reader import Frame, Pace
from stgcn.windows.bank import Bank

_LABEL_RATE = 7.5  # times a second
_WARM_UP = 0.5  # seconds of somebody before their first label
_DECISIVE = 0.6  # a new label with less than this must lead twice running


@dataclass
class _Followed:
    since: float
    history: deque[tuple[float, np.ndarray]] = field(default_factory=deque)
    id: int | None = None  # given once they have stayed a moment
    label: str | None = None
    score: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    leading: str | None = None
    changed: bool = False


class Session:
    """One camera's state. Push either pictures or keypoints; `time` is in seconds, and by default the clock's."""

    def __init__(self, scorer: Scorer, estimator: PoseEstimator) -> None:
        self._scorer, self._estimator = scorer, estimator
        self._tracker: Tracker | None = None
        self._identities = Identities()
        self._followed: dict[int, _Followed] = {}
        self._present: list[_Followed] = []
        self._poses, self._labels = Pace(POSE_RATE), Pace(_LABEL_RATE)
        self._started, self._time, self._count = clock.perf_counter(), -math.inf, 0

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *error: object) -> None:
        if self._tracker:
            self._tracker.close()

    def push(self, image: np.ndarray, time: float | None = None, rgb: bool = False) -> FrameResult:
        """The next picture: (height, width, 3) bytes, in OpenCV's order BGR unless `rgb`."""
        if not isinstance(image, np.ndarray) or image.shape[2:] != (3,) or image.dtype != np.uint8 or not image.size:
            raise StgcnError("a frame must be a uint8 array of shape (height, width, 3)")
        return self.push_frame(Frame(self._when(time), np.ascontiguousarray(image if rgb else image[..., ::-1])))

    def push_frame(self, frame: Frame) -> FrameResult:
        self._time = frame.time
        if self._poses.is_due(frame.time):
            self._tracker = self._tracker or self._estimator.tracker()
            poses = {id: visible(pose, frame) for id, pose in self._tracker.update(frame).items()}
            self._observe(poses, get_layout("blazepose33"))
        return FrameResult(frame.time, self._sightings(), frame)

    def push_keypoints(
        self,
        keypoints: Any,
        time: float | None = None,
        layout: Layout | PathLike | None = None,
        size: Size | None = None,
    ) -> FrameResult:
        """The next frame's ([people,] joints, channels), or MediaPipe's result; the people may be in any order."""
        self._time, model, poses = self._when(time), self._scorer.model, []
        if is_mediapipe(keypoints):
            keypoints, layout = from_mediapipe(keypoints, size), "blazepose33"
        named = model.layout
        if keypoints is not None and len(keypoints):
            people = [keypoints] if np.ndim(keypoints[0]) == 1 else keypoints
            skeletons = from_array([people], model.layout, model.description.dims, layout, size)
            poses, named = [pose for pose in skeletons.keypoints[0] if pose[:, -1].any()], skeletons.layout
        self._observe(dict(zip(self._identities.assign(self._time, poses), poses)), named)
        return FrameResult(self._time, self._sightings())

    def _when(self, time: float | None) -> float:
        if time is None:
            return max(clock.perf_counter() - self._started, self._time + 1e-6)
        if not self._time < time < math.inf:
            raise StgcnError(f"times must rise, and {time} does not come after {self._time}")
        return time

    def _observe(self, poses: dict[int, np.ndarray], layout: Layout) -> None:
        now, kept = self._time, self._scorer.model.description.window.seconds + 0.2
        self._followed = {key: one for key, one in self._followed.items() if now - one.history[-1][0] <= MEMORY}
        for key, pose in poses.items():
            one = self._followed.setdefault(key, _Followed(now))
            one.history.append((now, pose))
            while one.history[0][0] < now - kept:
                one.history.popleft()
            if one.id is None and now - one.since >= BRIEFEST:
                one.id = self._count = self._count + 1
        self._present = [self._followed[key] for key in poses]
        ready = [one for one in self._present if now - one.since >= _WARM_UP]
        if ready and self._labels.is_due(now):
            self._label(ready, layout)

    def _label(self, people: list[_Followed], layout: Layout) -> None:
        model, tracks = self._scorer.model, [Skeletons.of_one(one.history, layout) for one in people]
        clips = []
        for track in tracks:
            others = [other for other in tracks if other is not track and model.description.people > 1]
            nearest = neighbours(track, others, track.times[-1:])[0] if others else -1
            clips.append(together(track, others[nearest] if nearest >= 0 else None))
        bank = Bank.of(clips).converted(layout, model.layout)
        for one, scores in zip(people, self._scorer.latest(bank, np.arange(len(clips)))):
            label, score = self._scorer.decide(scores)
            if scores.any() and label != one.label and (score >= _DECISIVE or label == one.leading):
                one.label, one.changed = label, True
            one.leading, one.scores = label, ranked(model.labels, scores)
            one.score = score if label == one.label else one.label and one.scores.get(one.label, 0.0)  # type: ignore[assignment]

    def _sightings(self) -> list[Sighting]:
        found = []
        for one in self._present:
            if one.id is not None:
                found.append(Sighting(one.id, one.label, one.score, one.scores, one.history[-1][1], one.changed))
            one.changed = False
        return sorted(found, key=lambda sighting: sighting.id)
