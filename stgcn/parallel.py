"""Overlapping work across threads and processes, and showing how far it is. Imports nothing of ours."""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def progress(items: Iterable[T] | None = None, *, show: bool = True, **options: Any) -> "tqdm[T]":
    """A progress bar on stderr, drawn only on a terminal."""
    return tqdm(items, disable=None if show else True, leave=False, dynamic_ncols=True, **options)  # type: ignore[arg-type]


def ordered_map(
    function: Callable[[T], R], items: Iterable[T], workers: int, processes: bool = False
) -> Generator[R, None, None]:
    """A parallel `map` that runs only a little ahead of its consumer, so memory stays flat."""
    pool: Executor = ThreadPoolExecutor(workers)
    if processes:
        import loky  # needs neither fork nor a __main__ guard in the user's script

        pool = loky.ProcessPoolExecutor(workers)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 4 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
        pool.shutdown(wait=processes)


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
