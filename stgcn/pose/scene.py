"""A tiny grey copy of each frame, by which changes and cuts are noticed."""

from collections import deque

import cv2
import numpy as np

from stgcn.pose.motion import THUMBNAIL_SIDE, grey_thumbnail, steadied

_BLACK = 20  # grey levels; black bars are no part of the picture
_LEAST_LIT = 0.2  # of the thumbnail; in a darker one, a few changed pixels would pass for a cut
_CHANGED = 20  # grey levels
_CUT_SHARE = 0.4  # of the picture must change in a cut...
_CUT_JUMP = 2.5  # ...and this many times the share that was changing before
_FIRST_CHANGE = 0.1  # the share that is taken to have been changing before the first frame
_CHANGE_MEMORY = 0.6  # the weight of the earlier frames in that share
_MOVING = 12  # grey levels...
_MOTION_FRAMES = 3  # ...between the first and the last of so many frames
_CAMERA_SHARE = 0.05  # of the picture; when more moves, it may be the camera


class Scene:
    """`picture` is the latest frame's thumbnail, and `scale` its size against the frame's."""

    def __init__(self, image: np.ndarray) -> None:
        height, width = image.shape[:2]
        self.shape = image.shape
        self.scale = THUMBNAIL_SIDE / max(height, width)
        self._size = max(1, round(width * self.scale)), max(1, round(height * self.scale))
        self._usual_change = _FIRST_CHANGE
        self.picture = self._thumbnail(image)
        self._recent = deque([self.picture], maxlen=_MOTION_FRAMES)

    def moving(self) -> np.ndarray:
        """The thumbnail's pixels that have changed in the last few frames, other than by the camera's own motion."""
        before = self._recent[0]
        changed = cv2.absdiff(self.picture, before) > _MOVING
        if changed.mean() < _CAMERA_SHARE:
            return changed
        return changed & (cv2.absdiff(self.picture, steadied(before, self.picture)) > _MOVING)

    def cuts_to(self, image: np.ndarray) -> bool:
        """Take the next frame; true if it is another shot: much has changed, and far more than was changing before."""
        if image.shape != self.shape:
            return True
        before = self.picture
        self.picture = self._thumbnail(image)
        self._recent.append(self.picture)
        change = _share_changed(before, self.picture)
        least = max(_CUT_SHARE, _CUT_JUMP * self._usual_change)
        is_cut = change > least and _share_changed(steadied(before, self.picture), self.picture) > _CUT_SHARE
        self._usual_change = _CHANGE_MEMORY * self._usual_change + (1 - _CHANGE_MEMORY) * change
        return is_cut

    def _thumbnail(self, image: np.ndarray) -> np.ndarray:
        width, height = self._size
        return grey_thumbnail(cv2.resize(image, (2 * width, 2 * height), interpolation=cv2.INTER_NEAREST))


def _share_changed(before: np.ndarray, after: np.ndarray) -> float:
    lit = float(np.count_nonzero(cv2.max(before, after) > _BLACK))
    changed = np.count_nonzero(cv2.absdiff(before, after) > _CHANGED)
    return float(changed / max(lit, _LEAST_LIT * before.size))
