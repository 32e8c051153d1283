"""The one recogniser, for files, cameras and users' own keypoints."""

import math
import os
from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from stgcn.devices import choose_device
from stgcn.errors import StgcnError, UsageError, nearest
from stgcn.files import PathLike
from stgcn.labels import label_key
from stgcn.network.model import Model
from stgcn.network.scoring import Scorer
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.conversion import conversion
from stgcn.skeleton.identities import Identities
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.timeline.live import Session
from stgcn.timeline.offline import label_tracks
from stgcn.timeline.results import FrameResult, Result
from stgcn.tracks.arrays import Size, from_array, from_mediapipe, is_mediapipe
from stgcn.tracks.extraction import PoseEstimator, Tracks
from stgcn.video.sources import frames_of


class Recognizer:
    """`people` is the most to follow at once; `labels` limits the classes that are considered."""

    def __init__(
        self,
        weights: PathLike | None = None,
        *,
        people: int = 4,
        labels: Sequence[str] | str | None = None,
        device: str | None = None,
        pose: str = "auto",
        pose_model: PathLike | None = None,
    ) -> None:
        self.model = Model.load(weights)
        self.scorer = Scorer(self.model, choose_device(device), self._known(labels) if labels else None)
        self._estimator = PoseEstimator(people, pose, pose_model, device)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.labels

    def classify(
        self,
        source: Any,
        *,
        start: float = 0.0,
        end: float = math.inf,
        speed: float = 1.0,
        fps: float = 30,
        layout: Layout | PathLike | None = None,
        size: Size | None = None,
    ) -> Result:
        """Label a video file; or keypoints: `Skeletons`, (frames, [people,] joints, channels), or MediaPipe's results.

        `speed` is how many times slower than life the footage is. `fps`, `layout` and `size` describe keypoints.
        """
        if isinstance(source, str | os.PathLike):
            self.check_video()
            return self.label(self._estimator.extract(source, start, end, speed), str(source), speed)
        people, duration = self._people(source, fps, layout, size)
        parts = (track.between(start, end).trimmed() for track in people)
        return self.label(Tracks(dict(enumerate(filter(len, parts), 1)), duration), "keypoints", speed)

    def label(self, tracks: Tracks, source: str, speed: float = 1.0) -> Result:
        return label_tracks(self.scorer, tracks.people, source, tracks.duration, speed)

    def stream(self, source: int | PathLike = 0, *, realtime: bool = False) -> Generator[FrameResult, None, None]:
        """Results for a camera index, a URL or a file. A file drops no frames, unless played in `realtime`."""
        self.check_video()
        self._estimator.ready()
        with self.session() as session, closing(frames_of(source, realtime)) as frames:
            yield from map(session.push_frame, frames)

    def session(self) -> Session:
        """For pushing frames or keypoints in from your own loop."""
        return Session(self.scorer, self._estimator)

    def check_video(self) -> None:
        """Refuse weights that need what video cannot give."""
        if self.model.description.dims == 3:
            raise StgcnError(
                f"{self.model.source}: takes 3D skeletons ({self.model.layout.name}), which video does not give. "
                "Train again with --for-video to get weights that work on video"
            )
        try:
            conversion(get_layout("blazepose33"), self.model.layout)
        except StgcnError as error:
            raise StgcnError(f"{self.model.source}: cannot work on video: {error}") from None

    def _known(self, labels: Sequence[str] | str) -> list[str]:
        known = {label_key(label): label for label in self.labels}
        whole = [labels] if isinstance(labels, str) else labels
        asked = [
            part for text in whole for part in ([text] if label_key(text) in known else text.split(",")) if part.strip()
        ]
        for label in asked:
            if label_key(label) not in known:
                raise UsageError(f"the weights have no label '{label}'; {nearest(label, self.labels)}")
        return [known[label_key(label)] for label in asked]

    def _people(
        self, source: Any, fps: float, layout: Layout | PathLike | None, size: Size | None
    ) -> tuple[list[Skeletons], float]:
        if not isinstance(source, Skeletons):
            if not len(source):
                return [], 0.0
            if is_mediapipe(source[0]):
                return _followed([from_mediapipe(result, size) for result in source], fps), len(source) / fps
            values = np.asarray(source)[:, None] if np.ndim(source[0]) == 2 else source
            source = from_array(values, self.model.layout, self.model.description.dims, layout, size, fps)
        people = [replace(source, keypoints=person[:, None]) for person in source.keypoints.swapaxes(0, 1)]
        return people, float(source.times[-1]) + 1 / fps if len(source) else 0.0


def _followed(frames: list[np.ndarray], fps: float) -> list[Skeletons]:
    """A track for each person, from BlazePose poses in no particular order."""
    identities = Identities()
    tracks: dict[int, dict[float, np.ndarray]] = defaultdict(dict)
    for number, poses in enumerate(frames):
        for id, pose in zip(identities.assign(number / fps, list(poses)), poses):
            tracks[id][number / fps] = pose
    return [Skeletons.of_one(track.items(), get_layout("blazepose33")) for track in tracks.values()]
