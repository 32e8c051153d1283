"""The names that people give to the splits: train, val and test."""

import re
from collections.abc import Iterable

_WORDS = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "validate": "val",
    "dev": "val",
    "test": "test",
    "testing": "test",
    "eval": "eval",  # is either of the last two, depending on the others
    "evaluation": "eval",
}
_ANY_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_WHOLE_NAME = re.compile(rf"({_ANY_WORD})(?:[\s_-]*(?:set|split|data|dataset|clips|videos))?")
_PART_OF_A_NAME = re.compile(rf"_?({_ANY_WORD})_?")


def is_split(name: str) -> bool:
    """Whether the whole name is that of a split, as `Training` and `test_set` are."""
    return _WHOLE_NAME.fullmatch(name.strip().lower()) is not None


def splits_named(names: Iterable[str]) -> dict[str, str]:
    """The split that each of a dataset's names stands for, or "" for a name without a split's word in it."""
    splits = {}
    for name in names:
        words = _PART_OF_A_NAME.findall(name.lower())
        splits[name] = _WORDS[words[-1]] if words else ""
    evaluation = "val" if "test" in splits.values() else "test"
    return {name: evaluation if split == "eval" else split for name, split in splits.items()}


def toolkit_splits(names: Iterable[str]) -> dict[str, str]:
    """As `splits_named`. But where there is no test split, the toolkits report on `val`, so that is the test split."""
    splits = splits_named(names)
    if "test" in splits.values():
        return splits
    return {name: "test" if split == "val" else split for name, split in splits.items()}


def protocol_in(name: str) -> str:
    """What is left of a name such as `xsub_train` or `test1` without its split."""
    return _PART_OF_A_NAME.sub("", name.lower())
