"""The errors that users are meant to read. Imports nothing of ours."""

from collections.abc import Iterable
from difflib import get_close_matches


class StgcnError(Exception):
    """An input or the machine is at fault; the message names which, and what to do."""


class UsageError(StgcnError):
    """An option has a value that can never work."""


def nearest(word: str, known: Iterable[str]) -> str:
    """A hint for a message that refuses `word`: the closest known word, or all of them."""
    words = list(known)
    close = get_close_matches(word.lower(), words, n=1)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(words)}"
