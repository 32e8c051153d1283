"""From a video file to one track for each person in it."""

import math
import shutil
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stgcn.errors import StgcnError, UsageError, nearest
from stgcn.files import PathLike
from stgcn.limits import LIMITS
from stgcn.parallel import ahead, cores
from stgcn.pose.blazepose import Runtime
from stgcn.pose.models import PoseModels, load_models
from stgcn.pose.tracker import BlazeTracker, Tracker
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.video.reader import Frame, Pace, Video

POSE_RATE = 15
"""Poses a second: as often as the network samples them."""
BACK_ENDS = ("auto", "litert", "torch", "mediapipe")
_LOOK_BACK = 30  # frames kept for tracing somebody back from where they were first found
BRIEFEST = 0.3
"""Seconds; anyone seen for less was probably not there."""


@dataclass(frozen=True)
class Tracks:
    """Who was where in one video. Ids count from 1, in order of appearance."""

    people: dict[int, Skeletons]
    duration: float


def visible(keypoints: np.ndarray, frame: Frame) -> np.ndarray:
    """BlazePose's (33, 3) in the source's pixels, with joints that are hidden or outside the picture unseen."""
    height, width = frame.image.shape[:2]
    x, y, confidence = keypoints.T
    inside = (np.abs(x / width - 0.5) < 0.52) & (np.abs(y / height - 0.5) < 0.52)
    return np.stack([x * frame.scale, y * frame.scale, confidence * (inside & (confidence >= 0.25))], axis=1)


class PoseEstimator:
    """A choice of back end and models, shared by any number of videos and threads.

    `auto` is torch on a CUDA device when there are `many` videos to fill its batches, and otherwise LiteRT.
    """

    def __init__(
        self,
        people: int = 4,
        pose: str = "auto",
        pose_model: PathLike | None = None,
        device: str | None = None,
        many: bool = False,
    ) -> None:
        if pose not in BACK_ENDS:
            raise UsageError(f"unknown pose back end '{pose}'; {nearest(pose, BACK_ENDS)}")
        if not 1 <= people <= LIMITS["bodies"]:
            raise UsageError(f"--people must be from 1 to {LIMITS['bodies']}")
        self.people, self._pose_model, self._device, self._many = people, pose_model, device, many
        self.back_end = pose if pose != "auto" else "torch" if many and _wants_cuda(device) else "litert"

    @cached_property
    def models(self) -> PoseModels:
        return load_models(self._pose_model)

    @cached_property
    def runtime(self) -> Runtime:
        if self.back_end == "torch":
            from stgcn.pose.batched import proven_runtime

            return proven_runtime(self.models, self._device, self._lite_runtime, required=True)
        return self._lite_runtime()

    def _lite_runtime(self) -> Runtime:
        from stgcn.pose.litert import LiteRuntime

        return LiteRuntime(self.models)

    @property
    def workers(self) -> int:
        """How many videos to work on at once. A GPU needs many to fill its batches."""
        return 2 * cores() if self.back_end == "torch" else cores()

    def ready(self) -> "PoseEstimator":
        """Load the models now, so that a failure to is not blamed on a video."""
        self.tracker().close()
        return self

    def tracker(self) -> Tracker:
        if self.back_end == "mediapipe":
            from stgcn.pose.landmarker import LandmarkerTracker

            return LandmarkerTracker(self.models, self.people)
        return BlazeTracker(self.runtime, self.people)

    def extract(
        self,
        path: PathLike,
        start: float = 0.0,
        end: float = math.inf,
        speed: float = 1.0,
        on_progress: Callable[[float, float], None] | None = None,
    ) -> Tracks:
        """`speed` is how many times faster real life was. `on_progress` gets seconds done and seconds in all."""
        if not 0 <= start < end or not 0.01 <= speed <= 100:
            raise UsageError("--start must be from 0 and before --end, and --speed from 0.01 to 100")
        found: dict[int, _Sightings] = defaultdict(_Sightings)
        recent: deque[tuple[Frame, dict[int, np.ndarray]]] = deque(maxlen=_LOOK_BACK)
        with Video.file(path) as video, closing(self.tracker()) as tracker:
            with closing(ahead(_sampled(video, start, end, speed, int(self._many)))) as frames:
                for frame in frames:
                    people = tracker.update(frame)
                    for id, keypoints in people.items():
                        missed = [entry for entry in reversed(recent) if entry[0].time > found[id].last]
                        traced = list(zip(missed, tracker.trace_back(id, missed)))
                        for (earlier, others), pose in reversed(traced):
                            others[id] = pose
                            found[id].add(earlier.time, visible(pose, earlier))
                        found[id].add(frame.time, visible(keypoints, frame))
                    recent.append((frame, people))
                    if on_progress:
                        on_progress(frame.time * speed - start, min(video.duration, end) - start)
            if not recent:
                raise StgcnError(f"{path}: has no frames from {start:g} s on; it is {video.duration:.1f} s long")
        briefest = min(BRIEFEST, 0.5 * (recent[-1][0].time - start / speed))
        tracks = [track.skeletons(speed) for track in found.values() if track.last - track.first >= briefest]
        return Tracks(dict(enumerate(sorted(tracks, key=lambda track: track.times[0]), 1)), video.duration)


def _wants_cuda(device: str | None) -> bool:
    if device not in (None, "auto"):
        return str(device).lower().startswith("cuda")
    if not shutil.which("nvidia-smi"):  # no driver: spare the second that importing torch takes
        return False
    import torch

    return torch.cuda.is_available()


def _sampled(video: Video, start: float, end: float, speed: float, threads: int) -> Iterator[Frame]:
    """The frames to estimate poses on, timed as in real life."""
    pace = Pace(POSE_RATE / speed)
    for picture in video.pictures(start, end, threads):
        if pace.is_due(picture.time):
            yield Frame(picture.time / speed, picture.frame.image, picture.frame.scale)


class _Sightings:
    """One person's poses, packed tightly: a long video has very many."""

    def __init__(self) -> None:
        self._times: list[float] = []
        self._keypoints = bytearray()
        self.first, self.last = math.inf, -math.inf

    def add(self, time: float, keypoints: np.ndarray) -> None:
        self._times.append(time)
        self._keypoints += keypoints.astype(np.float32).tobytes()
        self.first, self.last = min(self.first, time), time

    def skeletons(self, speed: float) -> Skeletons:
        keypoints = np.frombuffer(self._keypoints, np.float32).reshape(-1, 1, 33, 3)
        return Skeletons(keypoints, np.array(self._times) * speed, get_layout("blazepose33"))
