"""Reading a live source on a thread of its own, so that a slow consumer skips frames rather than falling behind."""

import threading
from collections.abc import Generator
from contextlib import closing
from typing import Protocol

from stgcn.video.frame import Frame

_WAKE_EVERY = 0.2
"""Seconds. In a wait without a limit, Windows would not notice Ctrl-C."""
_PATIENCE = 1.0
"""Seconds that the source gets to shut down. One that is stuck on the network finishes in the background."""


class Pending(Protocol):
    """A frame that is converted only if it is not dropped."""

    @property
    def frame(self) -> Frame: ...


def newest(source: Generator[Pending, None, None], stop: threading.Event) -> Generator[Frame, None, None]:
    """The newest frame of `source` each time that one is asked for. `stop` is set when no more are wanted."""
    mailbox = _Mailbox()
    thread = threading.Thread(target=_deliver, args=(source, mailbox, stop), daemon=True)
    thread.start()
    try:
        while (pending := mailbox.take()) is not None:
            yield pending.frame
    finally:
        stop.set()
        thread.join(_PATIENCE)


class _Mailbox:
    """Holds one frame, which the next replaces."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._pending: Pending | None = None
        self._is_closed = False
        self._failure: Exception | None = None

    def put(self, pending: Pending) -> None:
        with self._changed:
            self._pending = pending
            self._changed.notify()

    def close(self, failure: Exception | None = None) -> None:
        with self._changed:
            self._is_closed = True
            self._failure = failure
            self._changed.notify()

    def take(self) -> Pending | None:
        """Waits for a frame. After the last one it gives None, or raises what the source raised."""
        with self._changed:
            while self._pending is None and not self._is_closed:
                self._changed.wait(_WAKE_EVERY)
            pending = self._pending
            self._pending = None
        if pending is None and self._failure:
            raise self._failure
        return pending


def _deliver(source: Generator[Pending, None, None], mailbox: _Mailbox, stop: threading.Event) -> None:
    try:
        with closing(source):
            for pending in source:
                mailbox.put(pending)
                if stop.is_set():
                    break
    except Exception as error:
        mailbox.close(error)
    else:
        mailbox.close()
