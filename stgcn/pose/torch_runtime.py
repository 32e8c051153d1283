"""The pose models in torch, for a GPU: crops are cut on the device, and batched across people and videos."""

import math
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stgcn.cuda_graphs import WARM_UP_CALLS, CudaGraphRunner, can_capture
from stgcn.pose.blazepose import DETECTOR_SIZE, LANDMARK_SIZE, Detection, Pose, Square, decode_detections, decode_pose
from stgcn.pose.models import PoseModels
from stgcn.pose.translation import TranslatedModel

_BATCH_SIZES = (4, 16, 64)
"""On CUDA a batch is padded to one of these, each a captured graph."""


class TorchRuntime:
    """Shared by any number of threads, each following its own video. `required` is for its CUDA graphs."""

    def __init__(self, models: PoseModels, device: torch.device, required: bool = False) -> None:
        self._device = device
        self._detector = _Batcher(TranslatedModel(models, "detector"), DETECTOR_SIZE, device, required)
        self._landmarks = _Batcher(TranslatedModel(models, "landmarks"), LANDMARK_SIZE, device, required)
        self._grids = {size: _pixel_grid(size).to(device) for size in (DETECTOR_SIZE, LANDMARK_SIZE)}
        self._uploaded = threading.local()

    def detect(self, image: np.ndarray, squares: Sequence[Square]) -> list[list[Detection]]:
        if not squares:
            return []
        crops = 2 * self._crops(image, squares, DETECTOR_SIZE, "zeros") - 1  # the detector takes -1 to 1
        return [decode_detections(square, *outputs) for square, outputs in zip(squares, self._detector(crops))]

    def landmarks(self, image: np.ndarray, squares: Sequence[Square]) -> list[Pose]:
        if not squares:
            return []
        crops = self._crops(image, squares, LANDMARK_SIZE, "border")
        return [decode_pose(square, *outputs) for square, outputs in zip(squares, self._landmarks(crops))]

    def _pixels(self, image: np.ndarray) -> Tensor:
        """(1, 3, height, width), from 0 to 1. A thread uploads each picture once, however often it is looked at."""
        if getattr(self._uploaded, "image", None) is not image:
            self._uploaded.pixels = torch.tensor(image, device=self._device).permute(2, 0, 1)[None] / 255
            self._uploaded.image = image
        return self._uploaded.pixels

    def _crops(self, image: np.ndarray, squares: Sequence[Square], size: int, padding_mode: str) -> Tensor:
        """(squares, 3, size, size), from 0 to 1."""
        height, width = image.shape[:2]
        to_image = np.array([square.to_image(size) for square in squares])  # (squares, 2, 3)
        # grid_sample wants places from -1 to 1, between the picture's outer edges.
        to_unit = np.diag([2 / width, 2 / height]) @ to_image
        to_unit[:, :, 2] += 1 / width - 1, 1 / height - 1
        maps = torch.tensor(to_unit.transpose(0, 2, 1)[:, None], dtype=torch.float32, device=self._device)
        grid = self._grids[size] @ maps  # (squares, size, size, 2)
        pixels = self._pixels(image).expand(len(squares), -1, -1, -1)
        return functional.grid_sample(pixels, grid, padding_mode=padding_mode, align_corners=False)


def _pixel_grid(size: int) -> Tensor:
    """(size, size, 3): each pixel of a crop as x, y, 1."""
    y, x = np.indices((size, size))
    return torch.tensor(np.dstack([x, y, np.ones_like(x)]), dtype=torch.float32)


class _Request(NamedTuple):
    crops: Tensor
    answer: Future[np.ndarray]


class _Batcher:
    """Whichever thread gets the model runs every crop that is waiting, so batches grow with the load."""

    def __init__(self, model: TranslatedModel, size: int, device: torch.device, required: bool) -> None:
        self._dtype = torch.float16 if device.type == "cuda" else torch.float32
        self._graphed = can_capture(device)
        model = model.to(device, self._dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        crop = torch.linspace(0, 1, 3 * size * size).view(1, 3, size, size).to(device, self._dtype)
        self._output_shapes = [output.shape[1:] for output in model(crop)]
        self._forward = CudaGraphRunner(partial(_outputs_as_rows, model), self._graphed, required)
        self._waiting: list[_Request] = []
        self._running = threading.Lock()
        if self._graphed:
            self._capture(crop)

    def _capture(self, crop: Tensor) -> None:
        """Make every graph at once, while no other thread uses the device."""
        for batch_size in _BATCH_SIZES:
            for _ in range(WARM_UP_CALLS + 1):
                self._run(crop.repeat(batch_size, 1, 1, 1))

    def __call__(self, crops: Tensor) -> list[list[np.ndarray]]:
        """The model's outputs for each crop."""
        answer: Future[np.ndarray] = Future()
        self._waiting.append(_Request(crops, answer))
        with self._running:
            if not answer.done():
                self._serve_all()
        rows = answer.result().astype(np.float32, copy=False)
        return [self._outputs(row) for row in rows]

    def _outputs(self, row: np.ndarray) -> list[np.ndarray]:
        ends = np.cumsum([math.prod(shape) for shape in self._output_shapes])
        return [part.reshape(shape) for part, shape in zip(np.split(row, ends[:-1]), self._output_shapes)]

    def _serve_all(self) -> None:
        requests = [self._waiting.pop(0) for _ in range(len(self._waiting))]  # other threads may be appending
        try:
            crops = torch.cat([request.crops for request in requests])
            rows = torch.cat([self._run(batch) for batch in crops.split(_BATCH_SIZES[-1])])
        except Exception as error:
            for request in requests:
                request.answer.set_exception(error)
            return
        counts = [len(request.crops) for request in requests]
        for request, own_rows in zip(requests, rows.split(counts)):
            request.answer.set_result(own_rows.numpy())

    def _run(self, crops: Tensor) -> Tensor:
        count = len(crops)
        crops = crops.to(self._dtype)
        if self._graphed:
            batch_size = next(size for size in _BATCH_SIZES if size >= count)
            crops = functional.pad(crops, (0, 0, 0, 0, 0, 0, 0, batch_size - count))
        return self._forward(crops)[:count].to("cpu", copy=True)


def _outputs_as_rows(model: TranslatedModel, crops: Tensor) -> Tensor:
    """(crops, values): all outputs end to end, so that they leave the device in one copy."""
    return torch.cat([output.flatten(1) for output in model(crops)], 1)
