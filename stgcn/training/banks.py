"""A store's clips as a bank, which is a view of the store's file."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from stgcn.datasets.store import Store
from stgcn.errors import StgcnError
from stgcn.skeleton.layout import Layout
from stgcn.windows.bank import Bank


def bank_of(store: Store, layout: Layout) -> Bank:
    """One that gives windows with the joints of `layout`."""
    return Bank.packed(store.rows, store.frames, store.people).converted(store.layout, layout)


@contextmanager
def banks_freed_on_error() -> Iterator[None]:
    """An error holds the variables of the calls that it ended; a bank among them would keep its file mapped.

    Windows could then not delete a store that was only meant to last for those calls.
    """
    try:
        yield
    except (StgcnError, KeyboardInterrupt) as raised:
        error: BaseException | None = raised
        while error is not None:
            traceback.clear_frames(error.__traceback__)
            error = error.__context__
        raise
