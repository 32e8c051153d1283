"""What any pose estimator must give, so that files, cameras, the cache and drawing all work with it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from stgcn.parallel import cores
from stgcn.pose.clothes import clothes
from stgcn.skeleton.identities import Identities, is_identifiable
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.visibility import is_seen
from stgcn.video.frame import Frame

Poses = dict[int, np.ndarray]
"""The people of one frame by id, each (joints, 3): x and y in the source's pixels, and a confidence, 0 if unseen."""


class Tracker(ABC):
    """Follows the people of one video."""

    @abstractmethod
    def update(self, frame: Frame) -> Poses:
        """The people in the next frame."""

    def follow(self, frames: Iterable[Frame]) -> Iterator[tuple[float, Poses]]:
        """The time and the people of each frame of a recording, in place of `update`.

        Nobody is waiting, so a tracker may read ahead, and leave somebody out of frames that interpolation can fill.
        """
        for frame in frames:
            yield frame.time, self.update(frame)

    def more_thorough(self) -> "Tracker | None":
        """A slower tracker, for a second reading of a short recording in which this one found nobody; if it has one."""
        return None

    def close(self) -> None:  # noqa: B027
        """Release whatever it holds."""


class PoseSource(ABC):
    """A pose estimator, shared by any number of videos and threads."""

    layout: Layout
    """The joints that it gives."""

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Text that differs whenever its poses would, such as its model's hash. Poses are cached under it."""

    @abstractmethod
    def tracker(self, people: int) -> Tracker:
        """A tracker for one more video, which follows at most `people` at once."""

    @property
    def workers(self) -> int:
        """How many videos to work on at once."""
        return cores()


class FrameByFrame(Tracker):
    """Gives ids to the poses of an estimator that has none.

    `estimate` gives each person in a frame as (joints, 3): x and y in the pixels of its image, and a confidence.
    """

    def __init__(self, layout: Layout, estimate: Callable[[Frame], Sequence[np.ndarray]]) -> None:
        self._layout = layout
        self._estimate = estimate
        self._identities = Identities()

    def update(self, frame: Frame) -> Poses:
        poses = [settled(pose, frame) for pose in self._estimate(frame)]
        poses = [pose for pose in poses if is_identifiable(pose)]
        looks = [clothes(frame, pose, self._layout) for pose in poses]
        return dict(zip(self._identities.assign(frame.time, poses, looks), poses))


def settled(keypoints: np.ndarray, frame: Frame) -> np.ndarray:
    """An estimator's (joints, 3) in the image's pixels, as `Poses` has them. Unseen joints keep their places."""
    height, width = frame.image.shape[:2]
    result = np.nan_to_num(keypoints, posinf=0, neginf=0).astype(np.float32)
    result[:, :2] *= frame.scale
    result[~is_seen(keypoints, (width, height)), 2] = 0
    return result
