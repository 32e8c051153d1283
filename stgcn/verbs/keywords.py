"""Refusing a keyword that a verb does not have."""

import inspect
from collections.abc import Callable, Iterable

from stgcn.errors import UsageError, nearest


def check_keywords(verb: Callable[..., object], given: Iterable[str], known: Iterable[str]) -> None:
    """`given` came through the verb's `**`, which takes those `known`. The hint may be any of its arguments."""
    parameters = inspect.signature(verb).parameters.values()
    named = [parameter.name for parameter in parameters if parameter.kind is not parameter.VAR_KEYWORD]
    keywords = dict.fromkeys([*named, *known])
    for keyword in given:
        if keyword not in keywords:
            raise UsageError(f"{verb.__name__} has no option '{keyword}'; {nearest(keyword, keywords)}")
