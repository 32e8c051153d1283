"""A tiny grey copy of each frame, by which changes and cuts are noticed."""

import cv2
import numpy as np

_SIDE = 96  # pixels along the thumbnail's longer side
_OVERSAMPLING = 3  # a thumbnail pixel averages this many samples a side: far cheaper than averaging them all
_BLACK = 20  # grey levels; black bars are no part of the picture
_LEAST_LIT = 0.2  # of the thumbnail; in a darker one, a few changed pixels would pass for a cut
_CHANGED = 20  # grey levels
_CUT_SHARE = 0.4  # of the picture must change in a cut...
_CUT_JUMP = 2.5  # ...and this many times the share that was changing before
_FIRST_CHANGE = 0.1  # the share that is taken to have been changing before the first frame
_CHANGE_MEMORY = 0.6  # the weight of the earlier frames in that share


class Scene:
    """`picture` is the latest frame's thumbnail, and `scale` its size against the frame's."""

    def __init__(self, image: np.ndarray) -> None:
        height, width = image.shape[:2]
        self.shape = image.shape
        self.scale = _SIDE / max(height, width)
        self._size = max(1, round(width * self.scale)), max(1, round(height * self.scale))
        self._usual_change = _FIRST_CHANGE
        self.picture = self._thumbnail(image)

    def cuts_to(self, image: np.ndarray) -> bool:
        """Take the next frame; true if it is another shot: much has changed, and far more than was changing before."""
        if image.shape != self.shape:
            return True
        before = self.picture
        self.picture = self._thumbnail(image)
        lit = float(np.count_nonzero(cv2.max(before, self.picture) > _BLACK))
        changed = np.count_nonzero(cv2.absdiff(before, self.picture) > _CHANGED)
        change = float(changed / max(lit, _LEAST_LIT * before.size))

        is_cut = change > max(_CUT_SHARE, _CUT_JUMP * self._usual_change)
        self._usual_change = _CHANGE_MEMORY * self._usual_change + (1 - _CHANGE_MEMORY) * change
        return is_cut

    def _thumbnail(self, image: np.ndarray) -> np.ndarray:
        width, height = self._size
        sampled = cv2.resize(image, (_OVERSAMPLING * width, _OVERSAMPLING * height), interpolation=cv2.INTER_NEAREST)
        return cv2.cvtColor(cv2.resize(sampled, self._size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY)
