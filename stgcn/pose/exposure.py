"""Brightening dark footage, in which neither the models nor our tests for change see much."""

from dataclasses import replace

import cv2
import numpy as np

from stgcn.video.frame import Frame

_SAMPLES = 32  # along the longer side of the picture
_HIGHLIGHTS = 0.97  # the quantile of all colours' levels that is brought up to...
_BRIGHT = 170  # ...this level
_MOST_GAIN = 4
_LEAST_GAIN = 1.5  # a smaller one is not worth a copy of the picture
_NEW_LIGHT = 1.4  # the factor by which the mean level must change, or the gain would flicker as people move


class Exposure:
    """For the frames of one video, in order."""

    def __init__(self) -> None:
        self._gain = 1.0
        self._light = 0.0  # the mean level when the gain was set

    def corrected(self, frame: Frame) -> Frame:
        step = max(1, max(frame.image.shape) // _SAMPLES)
        levels = frame.image[::step, ::step]
        light = float(levels.mean()) + 1
        if not light / _NEW_LIGHT < self._light < light * _NEW_LIGHT:
            wanted = _BRIGHT / (float(np.quantile(levels, _HIGHLIGHTS)) + 1)
            self._gain = min(wanted, _MOST_GAIN) if wanted >= _LEAST_GAIN else 1.0
            self._light = light
        if self._gain == 1:
            return frame
        return replace(frame, image=cv2.convertScaleAbs(frame.image, alpha=self._gain))
