"""This process's place among those that `torchrun` started; alone, it is rank 0 of 1. Imports nothing of ours."""

import atexit
import os
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

T = TypeVar("T")


def rank() -> int:
    return int(os.environ.get("RANK", 0)) if size() > 1 else 0


def local_rank() -> int:
    return int(os.environ.get("LOCAL_RANK", 0)) if size() > 1 else 0


def size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "MASTER_ADDR" in os.environ else 1


def join() -> None:
    from torch import distributed

    if not distributed.is_initialized():
        backend = "cpu:gloo,cuda:nccl" if distributed.is_nccl_available() else "gloo"
        distributed.init_process_group(backend, timeout=timedelta(hours=24))  # others wait while rank 0 preprocesses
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
    try:
        outcome: tuple[Any, Exception | None] = function() if rank() == 0 else None, None
    except Exception as error:
        outcome = None, error
    value, failure = gather(outcome)[0]
    if failure:
        raise failure
    return value
