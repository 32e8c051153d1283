"""The live window."""

import subprocess
import sys

import cv2
import numpy as np

from stgcn.errors import StgcnError

_TITLE = "stgcn"
_WIDEST, _TALLEST = 1280, 900  # pixels, when it opens
_QUIT_KEYS = b"qQ\x1b"


class Display:
    """A context manager. It raises at once where no window can be opened."""

    def __init__(self) -> None:
        # Asked in another process, since OpenCV's Qt aborts the whole program when it finds no screen.
        probe = subprocess.run([sys.executable, "-c", "import cv2; cv2.namedWindow('stgcn')"], capture_output=True)
        if probe.returncode:
            raise StgcnError("there is no display to open a window on; use --no-window, with --json or --save")
        self._shown = False

    def __enter__(self) -> "Display":
        cv2.namedWindow(_TITLE, cv2.WINDOW_NORMAL | cv2.WINDOW_KEEPRATIO | cv2.WINDOW_GUI_NORMAL)
        return self

    def __exit__(self, *error: object) -> None:
        cv2.destroyAllWindows()

    def show(self, image: np.ndarray) -> bool:
        """Show an RGB picture. False once the user has pressed q or Esc, or closed the window."""
        if not self._shown:
            height, width = image.shape[:2]
            fit = min(1.0, _WIDEST / width, _TALLEST / height)
            cv2.resizeWindow(_TITLE, round(width * fit), round(height * fit))
            self._shown = True
        cv2.imshow(_TITLE, cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
        if cv2.waitKey(1) & 0xFF in _QUIT_KEYS:
            return False
        try:
            return cv2.getWindowProperty(_TITLE, cv2.WND_PROP_VISIBLE) != 0
        except cv2.error:
            return False
