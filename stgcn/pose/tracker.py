"""Our pose loop: follow each known person with the landmark model, and run the detector only to find new ones."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stgcn.pose.blazepose import LAYOUT, Pose, Runtime, Square
from stgcn.pose.clothes import clothes
from stgcn.pose.judging import Presence, Sharpness, distinct, is_body, overlap, same_body, sharpest_first, slid
from stgcn.pose.newcomers import newcomers
from stgcn.pose.scene import Scene
from stgcn.pose.search import Search
from stgcn.pose.source import Poses, Tracker, settled
from stgcn.skeleton.identities import Identities, Identity
from stgcn.video.frame import Frame

_PATIENCE = 0.6  # seconds for which a faint pose is followed
_PATIENCE_BACKWARDS = 0.3
_RETRY = 0.19  # seconds between looks at the place of somebody lost


class _LastSeen(NamedTuple):
    square: Square
    not_faint_at: float


class BlazeTracker(Tracker):
    """Follows at most `people` at once. The `runtime` may be shared with other trackers."""

    def __init__(self, runtime: Runtime, people: int) -> None:
        self._runtime = runtime
        self._most = people
        self._identities = Identities()
        self._last: dict[int, _LastSeen] = {}
        self._scene: Scene | None = None
        self._previous_time = -math.inf
        self._retried_at = -math.inf
        self._cut_at = -math.inf

    def update(self, frame: Frame) -> Poses:
        if self._scene is None or self._scene.cuts_to(frame.image):
            self._start_shot(frame)
        poses = self._with_newcomers(frame, self._follow_known(frame))
        looks = [clothes(frame.image, pose.keypoints[:, :2], LAYOUT) for pose in poses]
        ids = self._identities.assign(frame.time, [pose.keypoints for pose in poses], looks)
        self._remember(frame.time, dict(zip(ids, poses)))
        return {id: settled(pose.keypoints, frame) for id, pose in zip(ids, poses)}

    def trace_back(self, id: int, earlier: Iterable[tuple[Frame, Poses]]) -> Iterator[np.ndarray]:
        square, not_faint_at = self._last[id]
        step = np.zeros(2)  # how far the crop moves from one frame to the one before, smoothed
        for frame, others in earlier:
            if frame.time < self._cut_at or len(others) >= self._most:
                return
            (pose,) = self._look(frame.image, [square.moved(step)])
            if pose.sharpness >= Sharpness.FAINT:
                not_faint_at = frame.time
            if not_faint_at - frame.time > _PATIENCE_BACKWARDS or not is_body(pose, frame.image, Presence.TO_KEEP):
                return
            keypoints = settled(pose.keypoints, frame)
            if any(same_body(keypoints, other) for other in others.values()):
                return
            step = (step + (pose.square.x - square.x, pose.square.y - square.y)) / 2
            square = pose.square
            yield keypoints

    def _start_shot(self, frame: Frame) -> None:
        self._scene = Scene(frame.image)
        self._search = Search(self._scene)
        self._cut_at = frame.time
        self._identities.doubt()

    def _follow_known(self, frame: Frame) -> list[Pose]:
        """The people of the last moments, looked for where they were heading."""
        wanted = self._worth_a_look(frame.time)
        squares = [self._last[person.id].square.moved(person.shift(frame.time)) for person in wanted]
        poses = self._look(frame.image, squares)
        kept = [pose for person, pose in zip(wanted, poses) if self._is_still_there(person, pose, frame)]
        kept = distinct(sharpest_first(kept))[: self._most]
        if len(kept) < sum(map(self._was_in_last_frame, wanted)):
            self._search.hurry()
        return kept

    def _worth_a_look(self, time: float) -> list[Identity]:
        """Those seen a moment ago; and now and then, everybody who is still remembered."""
        people = list(self._identities.people.values())
        if time - self._retried_at >= _RETRY:
            self._retried_at = time
            return people
        since = min(self._previous_time, time - _RETRY)
        return [person for person in people if person.time >= since]

    def _was_in_last_frame(self, person: Identity) -> bool:
        return person.time == self._previous_time

    def _is_still_there(self, person: Identity, pose: Pose, frame: Frame) -> bool:
        """It takes more to pick somebody up again than to keep them."""
        if not self._was_in_last_frame(person):
            return pose.sharpness >= Sharpness.CLEAR and is_body(pose, frame.image, Presence.TO_START)
        out_of_patience = frame.time - self._last[person.id].not_faint_at > _PATIENCE
        if out_of_patience and pose.sharpness < Sharpness.FAINT:
            return False
        return is_body(pose, frame.image, Presence.TO_KEEP)

    def _with_newcomers(self, frame: Frame, poses: list[Pose]) -> list[Pose]:
        """While there is room, search everywhere but on the clear poses. A newcomer replaces a faint one under it."""
        clear = [pose for pose in poses if pose.sharpness >= Sharpness.CLEAR]
        if len(clear) >= self._most:
            return poses
        regions, guesses = self._search.places(frame.time, [pose.keypoints for pose in clear])
        detections = [found for region in self._runtime.detect(frame.image, regions) for found in region]
        best_first = [square for _, square in sorted(detections, reverse=True)]
        found = newcomers(self._runtime, frame.image, best_first + guesses, clear, self._most)
        if not found:
            return poses
        kept = [pose for pose in poses if pose in clear or not any(overlap(pose, new) for new in found)]
        return distinct(kept + found)[: self._most]

    def _look(self, image: np.ndarray, squares: Sequence[Square]) -> list[Pose]:
        """The pose in each square. One that has slid off its square gets a second look, and the better one counts."""
        poses = self._runtime.landmarks(image, squares)
        again = [
            index
            for index, (square, pose) in enumerate(zip(squares, poses))
            if is_body(pose, image, Presence.TO_LOOK_AGAIN) and slid(square, pose.square)
        ]
        second_looks = self._runtime.landmarks(image, [poses[index].square for index in again])
        for index, second in zip(again, second_looks):
            poses[index] = max(second, poses[index], key=lambda pose: pose.sharpness * pose.presence)
        return poses

    def _remember(self, time: float, poses: dict[int, Pose]) -> None:
        self._last = {id: last for id, last in self._last.items() if id in self._identities.people}
        for id, pose in poses.items():
            faint = pose.sharpness < Sharpness.FAINT and id in self._last
            self._last[id] = _LastSeen(pose.square, self._last[id].not_faint_at if faint else time)
        self._previous_time = time
