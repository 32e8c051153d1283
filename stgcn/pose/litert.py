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
from stgcn.pose.blazepose import Pose, Square, decode_detections, decode_pose
from stgcn.pose.flatbuffer import pack, without_segmentation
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
    """One model's interpreters, which any thread may borrow. Pixels are mapped to the range `low` to 1."""

    def __init__(self, content: bytes, low: float, border: int) -> None:
        self._content, self._low, self._border = content, low, border
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        with native_logs_hidden():
            interpreter = self._start()
        self._idle.put(interpreter)
        (source,) = interpreter.get_input_details()
        self._input, self._size = source["index"], int(source["shape"][1])
        self._outputs = [output["index"] for output in interpreter.get_output_details()]

    def _start(self) -> Any:
        interpreter = Interpreter(model_content=self._content, num_threads=1)
        interpreter.allocate_tensors()
        return interpreter

    def run(self, image: np.ndarray, square: Square, decode: Callable[..., T]) -> T:
        try:
            interpreter = self._idle.get_nowait()
        except queue.Empty:
            interpreter = self._start()
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, self._size
        crop = cv2.warpAffine(image, square.to_image(size), (size, size), flags=flags, borderMode=self._border)
        target = interpreter.tensor(self._input)
        cv2.addWeighted(crop, (1 - self._low) / 255, crop, 0, self._low, target()[0], cv2.CV_32F)
        interpreter.invoke()
        result = decode(square, *(interpreter.tensor(index)() for index in self._outputs))
        self._idle.put(interpreter)
        return result


class LiteRuntime:
    """Shared by any number of threads. Several squares of one image are spread over the cores."""

    def __init__(self, models: PoseModels) -> None:
        try:
            self._detector = _Model(models.detector, -1.0, cv2.BORDER_CONSTANT)
            self._landmarks = _Model(pack(without_segmentation(models.landmarks)), 0.0, cv2.BORDER_REPLICATE)
        except Exception:  # a flatbuffer that is not one fails in any way at all
            raise StgcnError(f"{models.source}: these are not BlazePose models, or they are damaged") from None
        self._pool = ThreadPoolExecutor(cores())

    def _each(self, model: _Model, image: np.ndarray, squares: Sequence[Square], decode: Callable[..., T]) -> list[T]:
        if len(squares) == 1:
            return [model.run(image, squares[0], decode)]
        return list(self._pool.map(lambda square: model.run(image, square, decode), squares))

    def detect(self, image: np.ndarray, squares: Sequence[Square]) -> list[list[tuple[float, Square]]]:
        return self._each(self._detector, image, squares, decode_detections)

    def landmarks(self, image: np.ndarray, squares: Sequence[Square]) -> list[Pose]:
        return self._each(self._landmarks, image, squares, decode_pose)
