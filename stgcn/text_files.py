"""Reading the text files that users write."""

import json
import unicodedata
from pathlib import Path
from typing import Any

import yaml

from stgcn.errors import InputError, UsageError
from stgcn.limits import check_limit

ENCODING_ADVICE = "save it as UTF-8, or name its encoding with --encoding, such as cp1252 (Western), cp1251 or gbk"
"""For a file that is read by a command with that option."""
_LONGEST_YAML = 1 << 18  # characters
_DEEPEST_YAML = 20  # the parser's time grows with the square of the nesting


def read_text(path: Path, encoding: str | None = None, advice: str = "save it as UTF-8") -> str:
    """A file in `encoding`, or by default in any form of Unicode. `advice` ends the message about one that is not.

    Older encodings are never guessed: a few labels are too little to tell them apart, and give wrong letters.
    """
    check_limit("bytes", path.stat().st_size, path)
    try:
        return _decoded(path.read_bytes(), encoding, "strict")
    except UnicodeError:
        raise InputError(path, f"not text in {encoding or 'UTF-8 or UTF-16'}; {advice}") from None


def glimpse(beginning: bytes, encoding: str | None = None) -> str:
    """Enough of a file's text to recognise it by. What cannot be decoded is marked, and not refused."""
    return _decoded(beginning, encoding, "replace")


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML mapping, its keys in lower case with underscores."""
    typed = unicodedata.normalize("NFKC", read_text(path))
    text = typed.expandtabs(4)
    try:
        _check_size(text)
        _check_keys(yaml.compose(text, yaml.SafeLoader), path)
        content = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError) as error:
        hint = " (it has tabs; indent with spaces alone)" if text != typed else ""
        raise InputError(path, f"not valid YAML{hint}: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise InputError(path, "expected lines of 'key: value'")
    return {_plain_key(key): value for key, value in content.items()}


def _decoded(content: bytes, encoding: str | None, errors: str) -> str:
    try:
        text = content.decode(encoding or json.detect_encoding(content), errors)  # which tells the UTFs apart
    except LookupError:
        raise UsageError(f"there is no text encoding '{encoding}'; try cp1252, cp1251, gbk or shift_jis") from None
    return text.removeprefix("\N{BYTE ORDER MARK}")


def _check_size(text: str) -> None:
    """Raise a ValueError for YAML that would take long to load, before it has."""
    if len(text) > _LONGEST_YAML:
        raise ValueError("it is too long")
    depth = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.AliasEvent):
            raise ValueError("it uses aliases (*name), which can expand without end")
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > _DEEPEST_YAML:
            raise ValueError(f"it is nested more than {_DEEPEST_YAML} deep")


def _check_keys(node: yaml.Node | None, path: Path) -> None:
    """Refuse a key that a mapping has twice, since loading would drop the first."""
    if not isinstance(node, yaml.MappingNode):
        return
    seen = set()
    for key_node, value_node in node.value:
        key = _plain_key(key_node.value)
        if key in seen:
            raise InputError(path, f"the key '{key:.60}' is given twice")
        seen.add(key)
        _check_keys(value_node, path)


def _plain_key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")
