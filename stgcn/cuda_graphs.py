"""Replaying work as CUDA graphs."""

from collections.abc import Callable

import torch
from torch import Tensor


class CudaGraphRunner:
    """Calls `function`; on CUDA, from its fourth call with the same shapes, by replaying a captured graph.

    The function must not make the host wait for the device. Its result is valid until the next call.
    """

    _WARM_UP = 3

    def __init__(self, function: Callable[..., Tensor], enabled: bool = True) -> None:
        self._function, self._enabled = function, enabled
        self._calls: dict[tuple[torch.Size, ...], int] = {}
        self._graphs: dict[tuple[torch.Size, ...], tuple[torch.cuda.CUDAGraph, list[Tensor], Tensor]] = {}

    def __call__(self, *inputs: Tensor) -> Tensor:
        if not (self._enabled and inputs[0].is_cuda):
            return self._function(*inputs)
        shapes = tuple(tensor.shape for tensor in inputs)
        self._calls[shapes] = self._calls.get(shapes, 0) + 1
        with torch.cuda.device(inputs[0].device):
            if self._calls[shapes] <= self._WARM_UP:
                return self._warm_up(inputs)
            if shapes not in self._graphs:
                graph, held = torch.cuda.CUDAGraph(), [tensor.clone() for tensor in inputs]
                pool = next((other.pool() for other, _, _ in self._graphs.values()), None)
                with torch.cuda.graph(graph, pool=pool, capture_error_mode="thread_local"):
                    self._graphs[shapes] = graph, held, self._function(*held)
            graph, held, result = self._graphs[shapes]
            for target, tensor in zip(held, inputs):
                target.copy_(tensor)
            graph.replay()
        return result

    def _warm_up(self, inputs: tuple[Tensor, ...]) -> Tensor:
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            result = self._function(*inputs)
        torch.cuda.current_stream().wait_stream(side)
        return result
