"""Keeping OpenCV to the calling thread for a while. On small pictures its pool only wastes CPU time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import cv2

_lock = threading.Lock()
_settings_before: list[int] = []  # one for each block that is open; the first is the host program's own


@contextmanager
def opencv_unthreaded() -> Iterator[None]:
    """The setting is the whole process's, so it is put back when the last of any overlapping blocks ends."""
    with _lock:
        _settings_before.append(cv2.getNumThreads())
        cv2.setNumThreads(1)
    try:
        yield
    finally:
        with _lock:
            cv2.setNumThreads(_settings_before.pop())
