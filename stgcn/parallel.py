"""Overlapping work across threads and processes, and showing how far it is. Imports only `cluster`."""

import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from tqdm import tqdm

from stgcn import cluster

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")

_QUEUED_FOR_EACH_WORKER = 4  # enough that none waits behind one slow item


def cores() -> int:
    """This process's share of the cores: those that it may run on and its container pays for, among the ranks here."""
    import loky

    return max(1, loky.cpu_count() // cluster.local_size())


def progress(items: Iterable[Any] | None = None, *, show: bool = True, **options: Any) -> "tqdm[Any]":
    """A progress bar on stderr, drawn only on a terminal. `options` are tqdm's."""
    return tqdm(items, disable=None if show else True, leave=False, dynamic_ncols=True, **options)


def ordered_map(
    function: Callable[[T], R], items: Iterable[T], workers: int, processes: bool = False
) -> Generator[R, None, None]:
    """A parallel `map` that starts at once, and runs only a little ahead of its consumer, so memory stays flat.

    The `workers` are threads, or with `processes` other processes, which never outlive this one.
    """
    cleanup = ExitStack()
    pool = cleanup.enter_context(_process_pool(workers) if processes else _thread_pool(workers))
    unsubmitted = (pool.submit(function, item) for item in items)
    pending = deque(islice(unsubmitted, _QUEUED_FOR_EACH_WORKER * workers))
    return _results(pending, unsubmitted, cleanup)


def _results(
    pending: deque[Future[R]], unsubmitted: Iterator[Future[R]], cleanup: AbstractContextManager[object]
) -> Generator[R, None, None]:
    with cleanup:
        try:
            while pending:
                pending.extend(islice(unsubmitted, 1))
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


@contextmanager
def _thread_pool(workers: int) -> Iterator[Executor]:
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False)  # an interrupt must not wait for the items in hand


@contextmanager
def _process_pool(workers: int) -> Iterator[Executor]:
    from multiprocessing import Pipe

    import loky  # needs neither fork nor a __main__ guard in the user's script

    # Nothing is ever sent. However this process ends, the system closes its end, and the workers see that.
    workers_end, own_end = Pipe(duplex=False)
    pool = loky.ProcessPoolExecutor(workers, initializer=_exit_with_parent, initargs=(workers_end,))
    with own_end, workers_end, pool:
        yield pool


def _exit_with_parent(pipe: "Connection") -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            pipe.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@dataclass(frozen=True)
class _End:
    """Follows the last item, with the error that cut the items short if there was one."""

    error: BaseException | None = None


def ahead(items: Iterable[T], depth: int = 4) -> Generator[T, None, None]:
    """`items`, up to `depth` of which another thread produces while the caller works on the previous ones."""
    ready: queue.Queue[T | _End] = queue.Queue(depth)
    stop = threading.Event()

    def produce() -> None:
        try:
            for item in items:
                ready.put(item)
                if stop.is_set():
                    return
            ready.put(_End())
        except BaseException as error:
            ready.put(_End(error))

    producer = threading.Thread(target=produce, daemon=True)
    producer.start()
    try:
        while not isinstance(entry := ready.get(), _End):
            yield entry
        if entry.error is not None:
            raise entry.error
    finally:
        stop.set()
        while producer.is_alive():  # it may be waiting for room in the queue
            while not ready.empty():
                ready.get()
            producer.join(0.005)
