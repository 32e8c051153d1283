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

    def trace_back(self, id: int, earlier: Iterable[tuple[Frame, Poses]]) -> Iterator[np.ndarray]:
        """Somebody just found, in the frames before, until they are lost. A tracker need not be able to.

        `earlier` has those frames, the newest first, each with the people who are known in it.
        """
        return iter(())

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
        looks = [clothes(frame.image, pose[:, :2] / frame.scale, self._layout) for pose in poses]
        return dict(zip(self._identities.assign(frame.time, poses, looks), poses))


def settled(keypoints: np.ndarray, frame: Frame) -> np.ndarray:
    """An estimator's (joints, 3) in the image's pixels, as `Poses` has them. Unseen joints keep their places."""
    height, width = frame.image.shape[:2]
    result = np.nan_to_num(keypoints, posinf=0, neginf=0).astype(np.float32)
    result[:, :2] *= frame.scale
    result[~is_seen(keypoints, (width, height)), 2] = 0
    return result
