"""Looking at a few items in place of all."""

from typing import Any, TypeVar

Items = TypeVar("Items", bound=Any)
"""A list, a range or an array."""


def sample_of(items: Items, most: int) -> Items:
    """At most so many, evenly from all over."""
    return items[:: len(items) // most + 1]
