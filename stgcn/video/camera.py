"""Frames from a camera, and why one gives none."""

from collections.abc import Generator
from dataclasses import dataclass
from time import perf_counter

import cv2
import numpy as np

from stgcn.errors import StgcnError
from stgcn.video.frame import Frame
from stgcn.video.geometry import Canvas

_INDICES = 100
"""OpenCV takes the hundreds of an index for the number of a back end."""


@dataclass
class Shot:
    """What the camera gave, in OpenCV's order of colours."""

    time: float
    bgr: np.ndarray
    canvas: Canvas
    captured: float

    @property
    def frame(self) -> Frame:
        image = cv2.cvtColor(self.bgr, cv2.COLOR_BGR2RGB)
        return Frame(self.time, self.canvas.place(image), captured=self.captured)


def cameras() -> dict[int, str]:
    """The names of the cameras that exist, by index."""
    from cv2_enumerate_cameras import enumerate_cameras

    return {camera.index % _INDICES: camera.name for camera in enumerate_cameras()}


def open_camera(index: int) -> Generator[Shot, None, None]:
    """Opens the camera at once, since macOS asks for permission only on the main thread. Any thread may read it."""
    if not 0 <= index < _INDICES:
        raise StgcnError(_why_no_camera(index))
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    return _shots(cv2.VideoCapture(index), index)


def _shots(capture: cv2.VideoCapture, index: int) -> Generator[Shot, None, None]:
    try:
        started = perf_counter()
        ok, bgr = capture.read()
        if not ok:
            raise StgcnError(_why_no_camera(index))
        canvas = Canvas(width=bgr.shape[1], height=bgr.shape[0])
        while ok:
            now = perf_counter()
            yield Shot(now - started, bgr, canvas, now)
            ok, bgr = capture.read()
        raise StgcnError(f"camera {index} stopped sending pictures; was it unplugged?")
    finally:
        capture.release()


def _why_no_camera(index: int) -> str:
    found = cameras()
    if not found:
        return "no camera was found; connect one, or give a video file or a stream URL"
    if index in found:
        advice = "close other programs, and check its permissions"
        return f"camera {index} ({found[index]}) is busy or not allowed: {advice}"
    existing = ", ".join(f"{number} ({name})" for number, name in sorted(found.items()))
    return f"there is no camera {index}; these exist: {existing}"
