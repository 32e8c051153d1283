"""Brightening dark footage, in which neither the models nor our tests for change see much."""

from dataclasses import replace

import cv2
import numpy as np

from stgcn.video.frame import Frame

_SAMPLES = 32  # along the longer side of the picture
_HIGHLIGHTS = 0.97  # the quantile of all colours' levels that is brought up to...
_BRIGHT = 170  # ...this level
_MOST_GAIN = 4
_STEP = 1.6  # the gain changes by no smaller factor, or the picture would flicker as people move in it


class Exposure:
    """For the frames of one video, in order."""

    def __init__(self) -> None:
        self._gain = 1.0

    def corrected(self, frame: Frame) -> Frame:
        step = max(1, max(frame.image.shape) // _SAMPLES)
        levels = np.sort(frame.image[::step, ::step], axis=None, kind="stable")  # for bytes, a radix sort
        highlights = max(1, int(levels[int(_HIGHLIGHTS * len(levels))]))
        wanted = min(max(1.0, _BRIGHT / highlights), _MOST_GAIN)
        if not 1 / _STEP < wanted / self._gain < _STEP:
            self._gain = wanted if wanted >= _STEP else 1.0
        if self._gain == 1:
            return frame
        return replace(frame, image=cv2.convertScaleAbs(frame.image, alpha=self._gain))
