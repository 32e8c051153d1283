"""Overlapping work across threads and processes, and showing how far it is. Imports nothing of ours."""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def progress(items: Iterable[Any] | None = None, *, show: bool = True, **options: Any) -> "tqdm[Any]":
    """A progress bar on stderr, drawn only on a terminal."""
    return tqdm(items, disable=None if show else True, leave=False, dynamic_ncols=True, **options)


def ordered_map(
    function: Callable[[T], R], items: Iterable[T], workers: int, processes: bool = False
) -> Generator[R, None, None]:
    """A parallel `map` that starts at once, and runs only a little ahead of its consumer, so memory stays flat."""
    pool: Executor = ThreadPoolExecutor(workers)
    if processes:
        import loky  # needs neither fork nor a __main__ guard in the user's script

        pool = loky.ProcessPoolExecutor(workers)
    futures = (pool.submit(function, item) for item in items)
    pending = deque(islice(futures, 4 * workers))

    def results() -> Generator[R, None, None]:
        try:
            while pending:
                pending.extend(islice(futures, 1))
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()
            pool.shutdown(wait=processes)

    return results()


def ahead(items: Iterable[T], depth: int = 4) -> Generator[T, None, None]:
    """`items`, produced by another thread while the caller works on the previous ones."""
    ready: queue.Queue[tuple[T] | BaseException | None] = queue.Queue(depth)
    stop = threading.Event()

    def produce() -> None:
        try:
            for item in items:
                ready.put((item,))
                if stop.is_set():
                    return
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        while (entry := ready.get()) is not None:
            if isinstance(entry, BaseException):
                raise entry
            yield entry[0]
    finally:
        stop.set()
        while thread.is_alive():
            while not ready.empty():
                ready.get()
            thread.join(0.005)
