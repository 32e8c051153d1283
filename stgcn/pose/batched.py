"""The pose models in torch, for a GPU: crops are cut on the device, and batched across people and videos."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stgcn.cuda_graphs import CudaGraphRunner
from stgcn.devices import choose_device
from stgcn.pose.blazepose import DETECTOR_SIZE, LANDMARK_SIZE, Pose, Square, decode_detections, decode_pose
from stgcn.pose.models import PoseModels
from stgcn.pose.translation import Translated

T = TypeVar("T")
_BATCHES = (4, 16, 64)  # on CUDA a batch is padded to one of these, each a captured graph


class _Batcher:
    """Whichever thread gets the model runs every crop that is waiting, so batches grow with the load."""

    def __init__(self, network: Translated, size: int, device: torch.device) -> None:
        self._cuda = device.type == "cuda"
        self._dtype = torch.float16 if self._cuda else torch.float32
        network = network.to(device, self._dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._shapes = [
            output.shape[1:] for output in network(torch.zeros(1, 3, size, size, dtype=self._dtype, device=device))
        ]
        self._forward = CudaGraphRunner(lambda crops: torch.cat([output.flatten(1) for output in network(crops)], 1))
        self._waiting: list[tuple[Tensor, Future[np.ndarray]]] = []
        self._running = threading.Lock()
        for batch in _BATCHES * 4 if self._cuda else ():  # capture now, while no other thread uses the device
            self._run(torch.zeros(batch, 3, size, size, device=device))

    def __call__(self, crops: Tensor) -> list[list[np.ndarray]]:
        """The model's outputs for each crop."""
        mine: Future[np.ndarray] = Future()
        self._waiting.append((crops, mine))
        with self._running:
            if not mine.done():
                self._serve([self._waiting.pop(0) for _ in range(len(self._waiting))])
        ends = np.cumsum([math.prod(shape) for shape in self._shapes])[:-1]
        rows = mine.result().astype(np.float32, copy=False)
        return [[part.reshape(shape) for part, shape in zip(np.split(row, ends), self._shapes)] for row in rows]

    def _serve(self, requests: list[tuple[Tensor, Future[np.ndarray]]]) -> None:
        try:
            rows = torch.cat(
                [self._run(batch) for batch in torch.cat([crops for crops, _ in requests]).split(_BATCHES[-1])]
            )
        except Exception as error:
            for _, future in requests:
                future.set_exception(error)
        else:
            for (_, future), part in zip(requests, rows.split([len(crops) for crops, _ in requests])):
                future.set_result(part.numpy())

    def _run(self, crops: Tensor) -> Tensor:
        padding = next(size for size in _BATCHES if size >= len(crops)) - len(crops) if self._cuda else 0
        return self._forward(functional.pad(crops.to(self._dtype), (0, 0, 0, 0, 0, 0, 0, padding)))[: len(crops)].cpu()


class TorchRuntime:
    """Shared by any number of threads, each following its own video."""

    def __init__(self, models: PoseModels, device: str | None) -> None:
        self._device = choose_device(device)
        self._detector = _Batcher(Translated(models, "detector"), DETECTOR_SIZE, self._device)
        self._landmarks = _Batcher(Translated(models, "landmarks"), LANDMARK_SIZE, self._device)
        self._grids = {
            size: torch.tensor(
                np.dstack([*np.indices((size, size))[::-1], np.ones((size, size))]), dtype=torch.float32
            ).to(self._device)
            for size in (DETECTOR_SIZE, LANDMARK_SIZE)
        }
        self._uploaded = threading.local()

    def _crops(self, image: np.ndarray, squares: Sequence[Square], size: int, border: str) -> Tensor:
        if getattr(self._uploaded, "image", None) is not image:
            self._uploaded.image = image
            self._uploaded.pixels = torch.tensor(image, device=self._device).permute(2, 0, 1)[None] / 255
        height, width = image.shape[:2]
        to_unit = np.array([[2 / width, 0], [0, 2 / height]])
        maps = to_unit @ np.array([square.to_image(size) for square in squares])
        maps[:, :, 2] += 1 / width - 1, 1 / height - 1
        grid = self._grids[size] @ torch.tensor(
            maps.transpose(0, 2, 1)[:, None], dtype=torch.float32, device=self._device
        )
        pixels = self._uploaded.pixels.expand(len(squares), -1, -1, -1)
        return functional.grid_sample(pixels, grid, padding_mode=border, align_corners=False)

    def detect(self, image: np.ndarray, squares: Sequence[Square]) -> list[list[tuple[float, Square]]]:
        return _decoded(
            decode_detections,
            squares,
            lambda: self._detector(2 * self._crops(image, squares, DETECTOR_SIZE, "zeros") - 1),
        )

    def landmarks(self, image: np.ndarray, squares: Sequence[Square]) -> list[Pose]:
        return _decoded(
            decode_pose, squares, lambda: self._landmarks(self._crops(image, squares, LANDMARK_SIZE, "border"))
        )


def _decoded(decode: Callable[..., T], squares: Sequence[Square], run: Callable[[], list[list[np.ndarray]]]) -> list[T]:
    return [decode(square, *outputs) for square, outputs in zip(squares, run())] if squares else []
