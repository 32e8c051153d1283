"""This process's place among those that `torchrun` started; alone, it is rank 0 of 1. Imports nothing of ours."""

import atexit
import os
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

T = TypeVar("T")

_LONGEST_WAIT = timedelta(hours=24)  # the other ranks wait while the first reads a whole dataset


def size() -> int:
    """How many ranks there are, on all machines."""
    if "MASTER_ADDR" not in os.environ:  # other launchers set WORLD_SIZE too, for processes that never meet
        return 1
    return int(os.environ.get("WORLD_SIZE", 1))


def rank() -> int:
    return _from_torchrun("RANK", alone=0)


def local_size() -> int:
    """How many ranks there are on this machine."""
    return _from_torchrun("LOCAL_WORLD_SIZE", alone=local_rank() + 1)


def local_rank() -> int:
    """This process's place among the ranks on its machine."""
    return _from_torchrun("LOCAL_RANK", alone=0)


def _from_torchrun(variable: str, alone: int) -> int:
    if size() == 1:
        return alone
    return int(os.environ.get(variable, alone))


def join() -> None:
    """Meet the other ranks, unless that is done already."""
    import torch
    from torch import distributed

    if distributed.is_initialized():
        return
    # `is_nccl_available` says only that NCCL was compiled in, and starting it fails where there is no GPU.
    nccl_can_start = distributed.is_nccl_available() and torch.cuda.is_available()
    backend = "cpu:gloo,cuda:nccl" if nccl_can_start else "gloo"
    distributed.init_process_group(backend, timeout=_LONGEST_WAIT)
    atexit.register(distributed.destroy_process_group)


def gather(value: T) -> list[T]:
    """Every rank's value, in order. It also makes the ranks wait for each other."""
    if size() == 1:
        return [value]
    from torch import distributed

    join()
    values: list[Any] = [None] * size()
    distributed.all_gather_object(values, value)
    return values


def on_first(function: Callable[[], T]) -> T:
    """Run on rank 0 alone; every rank gets its result, or its error."""
    if size() == 1:
        return function()
    result: Any = None
    failure = None
    if rank() == 0:
        try:
            result = function()
        except Exception as error:
            failure = error
    result, failure = gather((result, failure))[0]
    if failure is not None:
        raise failure
    return result
