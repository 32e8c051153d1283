"""The pose models on the CPU, through LiteRT: one single-threaded interpreter for each core."""

import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from stgcn.errors import StgcnError
from stgcn.parallel import cores
from stgcn.pose.blazepose import NARROW_WIDTH, Detection, Pose, Square, decode_detections, decode_pose
from stgcn.pose.flatbuffer import narrow, pack, without_segmentation
from stgcn.pose.models import PoseModels

T = TypeVar("T")
_stderr_lock = threading.Lock()


@contextmanager
def native_logs_hidden() -> Iterator[None]:
    """LiteRT and MediaPipe announce themselves on stderr from C++, with no switch for it."""
    with _stderr_lock, open(os.devnull, "w") as sink:  # noqa: PTH123
        sys.stderr.flush()
        saved = os.dup(2)
        os.dup2(sink.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)


class _Model:
    """One model's interpreters, which any thread may borrow.

    The model takes pixels from `black` to 1, and `border` is OpenCV's way of filling a crop beyond the image.
    """

    def __init__(self, content: bytes, black: float, border: int) -> None:
        self._content = content
        self._black = black
        self._border = border
        with native_logs_hidden():  # only the first interpreter announces itself
            interpreter = self._new_interpreter()
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._idle.put(interpreter)
        (picture,) = interpreter.get_input_details()
        self._input = picture["index"]
        _, self._height, self._width, _ = picture["shape"].tolist()
        self._outputs = [output["index"] for output in interpreter.get_output_details()]

    def run(self, image: np.ndarray, square: Square, decode: Callable[..., T]) -> T:
        """`decode(square, *outputs)`. The outputs are the interpreter's own memory, so it must not keep them."""
        try:
            interpreter = self._idle.get_nowait()
        except queue.Empty:
            interpreter = self._new_interpreter()
        crop = self._crop(image, square)
        gain = (1 - self._black) / 255
        # OpenCV's quickest way to scale bytes into floats, straight into the input.
        cv2.addWeighted(crop, gain, crop, 0, self._black, interpreter.tensor(self._input)()[0], cv2.CV_32F)
        interpreter.invoke()
        result = decode(square, *(interpreter.tensor(index)() for index in self._outputs))
        self._idle.put(interpreter)
        return result

    def _crop(self, image: np.ndarray, square: Square) -> np.ndarray:
        to_image = square.to_image(self._height)
        to_image[:, 2] += to_image[:, 0] * (self._height - self._width) / 2  # a narrow model takes the middle columns
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, to_image, (self._width, self._height), flags=flags, borderMode=self._border)

    def _new_interpreter(self) -> Any:
        interpreter = Interpreter(model_content=self._content, num_threads=1)
        interpreter.allocate_tensors()
        return interpreter


class LiteRuntime:
    """Shared by any number of threads. Several squares of one image are spread over the cores."""

    def __init__(self, models: PoseModels) -> None:
        try:
            self._detector = _Model(models.detector, -1.0, cv2.BORDER_CONSTANT)
            landmarks = without_segmentation(models.landmarks)
            self._wide = self._narrow = _Model(pack(landmarks), 0.0, cv2.BORDER_REPLICATE)
            if models.are_the_usual:  # others are not known to bear it
                narrow(landmarks, NARROW_WIDTH)
                self._narrow = _Model(pack(landmarks), 0.0, cv2.BORDER_REPLICATE)
        except Exception:  # a flatbuffer that is not one fails in any way at all
            raise StgcnError(f"{models.source}: these are not BlazePose models, or they are damaged") from None
        self._pool = ThreadPoolExecutor(cores())

    def detect(self, image: np.ndarray, squares: Sequence[Square]) -> list[list[Detection]]:
        return self._each(lambda square: self._detector.run(image, square, decode_detections), squares)

    def landmarks(self, image: np.ndarray, squares: Sequence[Square]) -> list[Pose]:
        def pose_in(square: Square) -> Pose:
            model = self._narrow if square.narrow else self._wide
            return model.run(image, square, decode_pose)

        return self._each(pose_in, squares)

    def _each(self, work: Callable[[Square], T], squares: Sequence[Square]) -> list[T]:
        return list(self._pool.map(work, squares) if len(squares) > 1 else map(work, squares))
