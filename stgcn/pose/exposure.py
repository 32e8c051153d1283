"""Brightening dark footage, in which neither the models nor our tests for change see much."""

from dataclasses import replace

import cv2
import numpy as np

from stgcn.video.frame import Frame

_SAMPLES = 32  # along each side of the picture
_HIGHLIGHTS = 0.97  # the quantile of brightness that is brought up to...
_BRIGHT = 170  # ...this level
_MOST_GAIN = 4
_STEP = 1.15  # the gain changes by no smaller factor, or a still picture would flicker


class Exposure:
    """For the frames of one video, in order."""

    def __init__(self) -> None:
        self._gain = 1.0

    def corrected(self, frame: Frame) -> Frame:
        samples = cv2.resize(frame.image, (_SAMPLES, _SAMPLES), interpolation=cv2.INTER_NEAREST)
        levels = np.sort(cv2.cvtColor(samples, cv2.COLOR_RGB2GRAY), axis=None)
        highlights = max(1, int(levels[int(_HIGHLIGHTS * len(levels))]))
        wanted = min(max(1.0, _BRIGHT / highlights), _MOST_GAIN)
        if not 1 / _STEP < wanted / self._gain < _STEP:
            self._gain = wanted
        if self._gain == 1:
            return frame
        return replace(frame, image=cv2.convertScaleAbs(frame.image, alpha=self._gain))
