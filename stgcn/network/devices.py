"""Choosing where and in what precision to compute, and replaying work as CUDA graphs."""

import ctypes
import platform
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from stgcn import cluster
from stgcn.errors import StgcnError, UsageError
from stgcn.windows.bank import send


def choose_device(name: str | None = None) -> torch.device:
    """The named device; by default CUDA, then MPS, then the CPU. Under `torchrun`, `cuda` is this rank's GPU."""
    if name in (None, "auto"):
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"
    if name == "cuda" and cluster.size() > 1 and torch.cuda.is_available():
        name = f"cuda:{cluster.local_rank()}"
        torch.cuda.set_device(name)
    try:
        device = torch.device(str(name).lower())
        count = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": int(torch.mps.is_available())}[device.type]
    except (RuntimeError, KeyError):
        raise UsageError(f"unknown device '{name}'; choose from cpu, cuda, cuda:N, mps") from None
    if (device.index or 0) >= count:
        raise StgcnError(f"there is no {name} device on this machine, or this build of torch cannot use it")
    return device


def fast_precision(device: torch.device) -> torch.dtype:
    """The narrowest type that the hardware multiplies natively."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else torch.float32


def keep_freed_memory() -> None:
    """Stop glibc handing each step's tensors back to the system and faulting them in again: a quarter of the time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)


def autocast(device: torch.device, precision: torch.dtype) -> torch.autocast:
    enabled = precision != torch.float32
    return torch.autocast(device.type, precision if enabled else None, enabled, cache_enabled=False)


def present_bodies(counts: np.ndarray, people: int, device: torch.device) -> Tensor:
    """The indices into clips x people worth computing, for clips with `counts` people.

    Some absent ones round their number up, so that kernels and CUDA graphs are made for only a few shapes.
    """
    absent = (np.arange(people) >= counts[:, None]).ravel()
    present, step = np.count_nonzero(~absent), max(1, len(counts) // 16)
    return send(np.argsort(absent, kind="stable")[: present + -present % step], device)


class Replay:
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
