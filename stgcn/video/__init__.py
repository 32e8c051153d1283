"""Frames in and out: files, cameras and streams. Knows nothing about people."""

from stgcn.errors import StgcnError

try:
    import cv2  # noqa: F401 - before `av`, or `cv2.imshow` hangs
except ImportError as error:
    raise StgcnError(
        f"OpenCV cannot be loaded ({error}). On Debian or Ubuntu: apt-get install libgl1 libglib2.0-0"
    ) from None
