"""A tiny grey copy of each frame, by which changes and cuts are noticed."""

import cv2
import numpy as np

_SIDE = 96


class Scene:
    """`picture` is the latest frame's thumbnail, and `scale` its size against the frame's."""

    def __init__(self, image: np.ndarray) -> None:
        self.shape, self.scale = image.shape, _SIDE / max(image.shape[:2])
        self._size = max(1, round(image.shape[1] * self.scale)), max(1, round(image.shape[0] * self.scale))
        self.picture = self._thumbnail(image)
        self._usual_change = 0.1

    def cuts_to(self, image: np.ndarray) -> bool:
        """Take the next frame; true if it is another shot: much has changed, and far more than was changing before."""
        if image.shape != self.shape:
            return True
        before, self.picture = self.picture, self._thumbnail(image)
        lit = float(np.count_nonzero(cv2.max(before, self.picture) > 20))  # black bars are no part of the picture
        change = np.count_nonzero(cv2.absdiff(before, self.picture) > 20) / max(lit, 0.2 * before.size)
        usual, self._usual_change = self._usual_change, float(0.6 * self._usual_change + 0.4 * change)
        return bool(change > max(0.4, 2.5 * usual))

    def _thumbnail(self, image: np.ndarray) -> np.ndarray:
        sampled = cv2.resize(image, (3 * self._size[0], 3 * self._size[1]), interpolation=cv2.INTER_NEAREST)
        return cv2.cvtColor(cv2.resize(sampled, self._size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2GRAY)
