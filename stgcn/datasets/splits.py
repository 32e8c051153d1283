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
_HELD_OUT = re.compile(r"\b(tests?|testing|tst|te|val|validation|eval|evaluation|h[eo]ld ?out|unseen)(set|list)?\b")
_FILLING = set(
    "set sets split data dataset clip clips video videos vids file files sample samples example examples case cases "
    "my our new old extra final public private only for".split()
)


def is_split(name: str) -> bool:
    """Whether the whole name is that of a split, as `Training` and `test_set` are."""
    return _WHOLE_NAME.fullmatch(name.strip().lower()) is not None


def split_word_in(name: str) -> str:
    """The one word for a split in a file's name, as in `train_labels` and `testlist01`, or ""."""
    words = [word.removesuffix("list") for word in _spaced(name).split()]
    found = list(filter(is_split, words))
    return found[0] if len(found) == 1 else ""


def mentions_holding_out(name: str) -> bool:
    """Whether a name has a word for clips that are kept from training, as `test drive` has."""
    return _HELD_OUT.search(_spaced(name)) is not None


def suggests_holding_out(name: str) -> bool:
    """Whether it says little else, as `holdout`, `test_a` and `PublicTest` do."""
    other_words = _HELD_OUT.sub("", _spaced(name)).split()
    return mentions_holding_out(name) and all(len(word) == 1 or word in _FILLING for word in other_words)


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


def _spaced(name: str) -> str:
    """Its words in lower case, with no digits or punctuation."""
    return re.sub(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
