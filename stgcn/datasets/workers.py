"""Reading many items, one clip from each: on all cores, and with a bad file costing only itself."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Protocol, TypeVar

from stgcn.datasets.clips import Clip, Skipped, parsing
from stgcn.errors import InputError, StgcnError, UsageError
from stgcn.parallel import cores, ordered_map

_CHUNK = 32  # items that a process is given at once
_MANY_FILES = 600


class _Named(Protocol):
    @property
    def name(self) -> str: ...


Item = TypeVar("Item", bound=_Named)


def read_each(
    read: Callable[[Item], Clip], items: Sequence[Item], expected: str, many: int = _MANY_FILES
) -> Iterator[Clip | Skipped]:
    """One result for each item, in order. `expected` says what an item should be, for the message about a bad one.

    Up to `many` items are read in this process, which is done with them before others would have started.
    """
    chunks = [items[start : start + _CHUNK] for start in range(0, len(items), _CHUNK)]
    read_chunk = partial(_read_chunk, read, expected)
    if len(items) > many and cores() > 1:
        results: Iterator[list[Clip | Skipped]] = ordered_map(read_chunk, chunks, cores(), processes=True)
    else:
        results = map(read_chunk, chunks)
    for clips in results:
        yield from clips


def _read_chunk(read: Callable[[Item], Clip], expected: str, items: Sequence[Item]) -> list[Clip | Skipped]:
    clips: list[Clip | Skipped] = []
    for item in items:
        try:
            with parsing(item, expected):
                clips.append(read(item))
        except UsageError:
            raise
        except (StgcnError, OSError) as error:
            clips.append(Skipped(item.name, reason_of(error, item), failed=True, file=str(item)))
    return clips


def reason_of(error: Exception, item: object) -> str:
    """Without the item's name. An error about one of its parts keeps that part's."""
    if isinstance(error, InputError) and error.source == str(item):
        return error.reason
    return str(error)
