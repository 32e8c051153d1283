"""The record, kept in the weights, of which clips they were trained on. It holds nothing of a clip but a short hash."""

import base64
import hashlib
from collections.abc import Iterable

import numpy as np

# Among 100,000 recorded clips, 42 bits take one other clip in 40 million for one of them.
_LETTERS = 7


def recorded(digests: Iterable[str], earlier: str | None = None) -> str:
    """A record of the clips with these digests of a store, and of those in an `earlier` record."""
    return "".join(sorted(_marks_in(earlier or "") | set(map(_mark, digests))))


def are_in(record: str, digests: Iterable[str]) -> np.ndarray:
    marks = _marks_in(record)
    return np.array([_mark(digest) in marks for digest in digests], bool)


def _mark(digest: str) -> str:
    return base64.b64encode(hashlib.sha256(digest.encode()).digest()).decode()[:_LETTERS]


def _marks_in(record: str) -> set[str]:
    return {record[start : start + _LETTERS] for start in range(0, len(record), _LETTERS)}
