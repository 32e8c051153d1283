"""The picture that the rest of the pipeline works on."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Frame:
    """An RGB picture, (height, width, 3), at a time in seconds. `scale` turns its pixels into those of the source.

    `captured` is when a live frame arrived, by `time.perf_counter`.
    """

    time: float
    image: np.ndarray
    scale: float = 1.0
    captured: float = 0.0
