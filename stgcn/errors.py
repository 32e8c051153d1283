"""The errors that users are meant to read. Code tells them apart by their type, never by their text."""

import inspect
from collections.abc import Callable, Iterable
from difflib import get_close_matches


class StgcnError(Exception):
    """An input or the machine is at fault; the message names which, and what to do."""


class UsageError(StgcnError):
    """An option has a value that can never work."""


class InputError(StgcnError):
    """One input is at fault, so work on the others can go on. `source` names it, and `reason` says what is wrong."""

    def __init__(self, source: object, reason: str) -> None:
        self.source = str(source)
        self.reason = reason
        super().__init__(self.source, reason)

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}"


class WriteError(StgcnError):
    """A file cannot be written: the disk is full, or the place is closed to us."""


def nearest(word: str, known: Iterable[str]) -> str:
    """A hint for a message that refuses `word`: the closest known word, or all of them."""
    words = list(known)
    close = get_close_matches(word.lower(), words, n=1)
    if close:
        return f"did you mean '{close[0]}'?"
    return f"choose from {', '.join(words)}"


def check_keywords(given: Iterable[str], known: Iterable[str], function: Callable[..., object] | None = None) -> None:
    """Refuse a keyword that came through a `**` which takes those `known`. The hint may be one of `function`'s own."""
    names = list(known)
    for keyword in given:
        if keyword not in names:
            own = inspect.getfullargspec(function).kwonlyargs if function else []
            raise UsageError(f"there is no option '{keyword}'; {nearest(keyword, dict.fromkeys(names + own))}")
