"""Printing the tables that go into the manual."""

from collections.abc import Iterable, Sequence


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """The first row is the header. Each is printed as soon as it is there, since it may have taken minutes."""
    print()
    for number, row in enumerate(rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
        if number == 0:
            print("|---" * len(row) + "|")
