"""Our pose loop: follow each known person with the landmark model, and run the detector only to find new ones."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Protocol

import numpy as np

from stgcn.pose.blazepose import BODY, Pose, Runtime, Square
from stgcn.pose.scene import Scene
from stgcn.pose.search import Search
from stgcn.skeleton.identities import Identities
from stgcn.video.reader import Frame

_TO_START, _TO_KEEP = 0.95, 0.5  # presence
_CERTAIN, _CERTAIN_IF_UPRIGHT, _CLEAR, _FAINT, _HOPELESS = 0.8, 0.67, 0.58, 0.46, 0.28  # sharpness
_PATIENCE = 0.6  # seconds for which a faint pose is followed
_RETRY = 0.19  # seconds between looks at the place of somebody lost
_CORE = [0, 11, 12, 23, 24]


class Tracker(Protocol):
    """Follows the people of one video. Keypoints are BlazePose's (33, 3), in the frame's pixels."""

    def update(self, frame: Frame) -> dict[int, np.ndarray]:
        """The people in the next frame, by id."""

    def trace_back(self, id: int, earlier: Iterable[tuple[Frame, dict[int, np.ndarray]]]) -> Iterator[np.ndarray]:
        """Somebody just found, in the frames before (newest first, with who is known there), until they are lost."""

    def close(self) -> None: ...


def _same_body(a: np.ndarray, b: np.ndarray) -> bool:
    extent = max(np.ptp(a[BODY, :2], axis=0).max(), np.ptp(b[BODY, :2], axis=0).max())
    apart = np.hypot(*(a[_CORE, :2] - b[_CORE, :2]).T)
    return bool(apart.mean() < 0.12 * extent or apart[:3].mean() < 0.07 * extent)


def _in_view(pose: Pose, image: np.ndarray) -> np.ndarray:
    xy = pose.keypoints[:, :2]
    return np.minimum(xy, image.shape[1::-1] - xy).min(1) >= 0


def _holds(pose: Pose, image: np.ndarray, presence: float) -> bool:
    """Whether this is still a body, rather than something the model was left staring at."""
    sized = 16 < pose.square.side < 8 * max(image.shape)
    return (
        pose.presence >= presence and pose.sharpness >= _HOPELESS and sized and _in_view(pose, image)[BODY].sum() >= 3
    )


class BlazeTracker:
    def __init__(self, runtime: Runtime, people: int) -> None:
        self._runtime, self._most = runtime, people
        self._identities = Identities()
        self._last: dict[int, tuple[Square, float]] = {}  # where each person was, and when they were last not faint
        self._time = self._retried = self._cut = -np.inf
        self._scene: Scene | None = None

    def update(self, frame: Frame) -> dict[int, np.ndarray]:
        if self._scene is None or self._scene.cuts_to(frame.image):
            self._scene, self._cut = Scene(frame.image), frame.time
            self._search = Search(self._scene)
            self._identities.doubt()
        poses = self._known(frame)
        clear = [pose for pose in poses if pose.sharpness >= _CLEAR]
        if len(clear) < self._most:
            regions, guesses = self._search.places(frame.time, [pose.keypoints for pose in clear])
            detections = sorted(found for region in self._runtime.detect(frame.image, regions) for found in region)
            candidates = [square for _, square in reversed(detections)]
            if found := self._admit(frame.image, candidates + guesses, clear):
                poses = [pose for pose in poses if pose in clear or not any(_overlap(pose, new) for new in found)]
                poses = _distinct(poses + found)[: self._most]
        ids = self._identities.assign(frame.time, [pose.keypoints for pose in poses], frame.image)
        self._last = {id: last for id, last in self._last.items() if id in self._identities.people}
        for id, pose in zip(ids, poses):
            faint = pose.sharpness < _FAINT and id in self._last
            self._last[id] = pose.square, self._last[id][1] if faint else frame.time
        self._time = frame.time
        return {id: pose.keypoints for id, pose in zip(ids, poses)}

    def trace_back(self, id: int, earlier: Iterable[tuple[Frame, dict[int, np.ndarray]]]) -> Iterator[np.ndarray]:
        (square, clear_at), step = self._last[id], np.zeros(2)
        for frame, others in takewhile(lambda entry: entry[0].time >= self._cut, earlier):
            (pose,) = self._follow(frame.image, [_moved(square, step)])
            if pose.sharpness >= _FAINT:
                clear_at = frame.time
            taken = len(others) >= self._most or any(_same_body(pose.keypoints, other) for other in others.values())
            if taken or clear_at - frame.time > _PATIENCE / 2 or not _holds(pose, frame.image, _TO_KEEP):
                return
            step = 0.5 * step + 0.5 * np.subtract(pose.square[:2], square[:2])
            square = pose.square
            yield pose.keypoints

    def close(self) -> None:
        """Nothing to release: the runtime is shared."""

    def _known(self, frame: Frame) -> list[Pose]:
        """The people of the last moments, looked for where they were heading."""
        since = min(self._time, frame.time - _RETRY)
        if frame.time - self._retried >= _RETRY:
            since, self._retried = -np.inf, frame.time
        recent = [person for person in self._identities.people.values() if person.time >= since]
        squares = [_moved(self._last[person.id][0], person.shift(frame.time)) for person in recent]
        kept = []
        for person, pose in zip(recent, self._follow(frame.image, squares)):
            present = person.time == self._time
            least = _CLEAR if not present else _FAINT if frame.time - self._last[person.id][1] > _PATIENCE else 0
            if pose.sharpness >= least and _holds(pose, frame.image, _TO_KEEP if present else _TO_START):
                kept.append(pose)
        kept = _distinct(sorted(kept, key=lambda pose: -pose.sharpness))[: self._most]
        if len(kept) < sum(person.time == self._time for person in recent):
            self._search.hurry()
        return kept

    def _follow(self, image: np.ndarray, squares: Sequence[Square]) -> list[Pose]:
        """The pose in each square. One that has slid off its square's centre gets a second look."""
        poses = self._runtime.landmarks(image, squares)
        again = [i for i, pose in enumerate(poses) if _holds(pose, image, 0.05) and _slid(squares[i], pose.square)]
        for i, pose in zip(again, self._runtime.landmarks(image, [poses[i].square for i in again])):
            poses[i] = max(pose, poses[i], key=lambda pose: pose.sharpness * pose.presence)
        return poses

    def _admit(self, image: np.ndarray, candidates: Sequence[Square], known: Sequence[Pose]) -> list[Pose]:
        """The candidates that prove to be new people, largest first."""
        fresh: list[Square] = []
        for square in candidates:
            if not any(_covers(other, square) for other in fresh + [pose.square for pose in known]):
                fresh.append(square)
        first = self._runtime.landmarks(image, fresh[: self._most + 4])
        hopeful = [pose for pose in first if pose.sharpness >= _FAINT and _holds(pose, image, _TO_KEEP)]
        hopeful = _distinct([*known, *sorted(hopeful, key=lambda pose: -pose.sharpness)])[len(known) :]
        second = self._runtime.landmarks(image, [pose.square for pose in hopeful])
        admitted: list[Pose] = []
        for pose in sorted(second, key=lambda pose: -pose.sharpness):
            least = 0.7 if any(_overlap(pose, other) for other in [*known, *admitted]) else _CLEAR - 0.03
            certain = _CERTAIN_IF_UPRIGHT if abs(pose.square.angle) < 0.6 else _CERTAIN
            whole = _holds(pose, image, _TO_START) and _in_view(pose, image)[[11, 12]].all()
            if whole and pose.sharpness >= least and (pose.sharpness >= certain or self._confirmed(image, pose)):
                admitted.append(pose)
        return sorted(admitted, key=lambda pose: -pose.square.side)

    def _confirmed(self, image: np.ndarray, pose: Pose) -> bool:
        """Whether the detector, shown just this body and upright, sees somebody standing the same way."""
        (found,) = self._runtime.detect(image, [pose.square])
        return any(score >= 0.5 and _covers(pose.square, square, 0.15) for score, square in found)


def _distinct(poses: Iterable[Pose]) -> list[Pose]:
    """Without those that repeat an earlier one."""
    kept: list[Pose] = []
    for pose in poses:
        if not any(_same_body(pose.keypoints, other.keypoints) for other in kept):
            kept.append(pose)
    return kept


def _overlap(a: Pose, b: Pose) -> bool:
    """Whether the boxes of two bodies share much of the smaller one."""
    points = np.stack([a.keypoints[BODY, :2], b.keypoints[BODY, :2]])
    margin = 0.05 * np.ptp(points, axis=1).max(1, keepdims=True)
    low, high = points.min(1) - margin, points.max(1) + margin
    return bool((high.min(0) - low.max(0)).clip(0).prod() > 0.4 * (high - low).prod(1).min())


def _moved(square: Square, shift: np.ndarray) -> Square:
    return square._replace(x=square.x + shift[0], y=square.y + shift[1])


def _slid(before: Square, after: Square) -> bool:
    return bool(np.hypot(after.x - before.x, after.y - before.y) > 0.1 * before.side) or not (
        0.8 < after.side / before.side < 1.25
    )


def _covers(known: Square, new: Square, within: float = 0.1) -> bool:
    near = np.hypot(new.x - known.x, new.y - known.y) < within * known.side
    return bool(near and 0.6 < new.side / known.side < 1.6 and np.cos(new.angle - known.angle) > 0.7)
