"""Choosing where and in what precision to compute, and getting tensors and random numbers there."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from stgcn import cluster
from stgcn.errors import StgcnError, UsageError
from stgcn.proving import cause_of, check_close, give_way, is_named

CPU = torch.device("cpu")
_TYPES = ("cpu", "cuda", "mps")


def choose_device(name: str | None = None) -> torch.device:
    """The named device; by default CUDA, then MPS, then the CPU. Under `torchrun`, `cuda` is this rank's GPU."""
    required = is_named(name)
    device = _parsed(str(name)) if required else _fastest()
    if cluster.size() > 1:
        device = _for_this_rank(device, required)
    return proven_device(device, _arithmetic, required)


def proven_device(device: torch.device, trial: Callable[[torch.device], Tensor], required: bool) -> torch.device:
    """`device` if `trial`, a little of the work to come, gives there what it gives on the CPU; otherwise the CPU.

    A device that is `required` raises a `StgcnError` instead.
    """
    if device == CPU:
        return CPU
    expected = trial(CPU)
    try:
        check_close(trial(device), expected)
    except Exception as error:  # a missing kernel, a full memory and a broken driver each raise their own kind
        return leave_device(device, cause_of(error), required)
    return device


def leave_device(device: torch.device, cause: str, required: bool) -> torch.device:
    """The CPU, after a line that says why `device` failed; or a `StgcnError` if it was `required`."""
    give_way(f"the device {device}", cause, "working on the CPU", required)
    return CPU


def _parsed(name: str) -> torch.device:
    unknown = UsageError(f"unknown device '{name}'; choose from cpu, cuda, cuda:N, mps")
    try:
        device = torch.device(name.lower())
    except RuntimeError:
        raise unknown from None
    if device.type not in _TYPES:
        raise unknown
    if (device.index or 0) >= torch.get_device_module(device).device_count():
        raise StgcnError(f"there is no {name} device on this machine, or this build of torch cannot use it")
    return device


def _fastest() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    if torch.mps.is_available() and cluster.size() == 1:
        return torch.device("mps")
    return CPU


def _for_this_rank(device: torch.device, required: bool) -> torch.device:
    """Under `torchrun`. NCCL refuses two ranks on one GPU, and MPS cannot share gradients at all."""
    if device.type == "cpu":
        return device
    if device.type == "mps":
        raise UsageError("mps cannot be used under torchrun; run without torchrun, or pass --device cpu")

    ranks = cluster.local_size()
    gpus = torch.cuda.device_count()
    if device.index is not None and ranks > 1:
        raise UsageError(f"{device} would put every rank on one GPU; pass --device cuda, which gives each its own")
    if ranks > gpus:
        cause = f"each of the {ranks} ranks on this machine needs its own GPU, and it has {gpus}"
        return leave_device(device, f"{cause}: set --nproc-per-node to {gpus}", required)

    if device.index is None:
        device = torch.device("cuda", cluster.local_rank())
    try:
        torch.cuda.set_device(device)
    except RuntimeError as error:  # this starts CUDA, which a full or broken GPU refuses
        return leave_device(device, cause_of(error), required)
    return device


def _arithmetic(device: torch.device) -> Tensor:
    """A convolution, a matrix product and a plain kernel: on a GPU, each comes from a library of its own."""
    generator = torch.Generator().manual_seed(0)
    picture = torch.randn(1, 8, 16, 16, generator=generator).to(device)
    kernel = torch.randn(8, 8, 3, 3, generator=generator).to(device)
    filtered = functional.conv2d(picture, kernel).relu()
    return filtered @ filtered


def fast_precision(device: torch.device) -> torch.dtype:
    """The narrowest type that the hardware multiplies natively."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.float32


def autocast(device: torch.device, precision: torch.dtype) -> torch.autocast:
    """Compute in `precision` within the block. Casts are not cached, since a CUDA graph would keep stale ones."""
    if precision == torch.float32:
        return torch.autocast(device.type, enabled=False, cache_enabled=False)
    return torch.autocast(device.type, precision, cache_enabled=False)


def send(array: np.ndarray | Tensor, device: torch.device) -> Tensor:
    """To a device, without making the host wait for it."""
    tensor = torch.as_tensor(array)
    if device.type == "cuda" and tensor.is_cpu:
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def generators_restored(device: torch.device = CPU) -> AbstractContextManager[None]:
    """After the block, torch's generators for the CPU and for `device` are as they were before it."""
    accelerators = [] if device.type == "cpu" else [device]
    return torch.random.fork_rng(accelerators, device_type=device.type)


@contextmanager
def seeded(seed: int, device: torch.device = CPU) -> Iterator[None]:
    """Within the block, random numbers on the CPU and on `device` follow from `seed`. The caller's are untouched."""
    with generators_restored(device):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        elif device.type == "mps":
            torch.mps.manual_seed(seed)
        yield
