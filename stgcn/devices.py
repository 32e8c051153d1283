"""Choosing where and in what precision to compute, and replaying work as CUDA graphs."""

import numpy as np
import torch
from torch import Tensor

from stgcn import cluster
from stgcn.errors import StgcnError, UsageError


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


def autocast(device: torch.device, precision: torch.dtype) -> torch.autocast:
    enabled = precision != torch.float32
    return torch.autocast(device.type, precision if enabled else None, enabled, cache_enabled=False)


def send(array: np.ndarray | Tensor, device: torch.device) -> Tensor:
    """To a device, without making the host wait for it."""
    tensor = torch.as_tensor(array)
    if device.type == "cuda" and tensor.is_cpu:
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)
