"""Reading the text files that users write."""

import unicodedata
from pathlib import Path
from typing import Any

import yaml

from stgcn.errors import StgcnError
from stgcn.limits import check_limit


def read_text(path: Path) -> str:
    """A text file in whichever encoding its editor chose."""
    from charset_normalizer import from_bytes

    check_limit("bytes", path.stat().st_size, path)
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None:
        raise StgcnError(f"{path}: not a text file; save it as UTF-8")
    return str(text)


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML mapping, its keys in lower case with underscores."""
    typed = unicodedata.normalize("NFKC", read_text(path))
    text = typed.expandtabs(4)
    try:
        if len(text) > 1 << 18 or any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise ValueError("it is too long, or uses aliases (*name), which can expand without end")
        content, tree = yaml.safe_load(text) or {}, yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        hint = " (it has tabs; indent with spaces alone)" if text != typed else ""
        raise StgcnError(f"{path}: not valid YAML{hint}: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise StgcnError(f"{path}: expected lines of 'key: value'")
    written = [_plain_key(key.value) for key, _ in tree.value] if tree and content else []
    if len(set(written)) < len(written):
        raise StgcnError(f"{path}: the key '{max(written, key=written.count)}' is given twice")
    return {_plain_key(key): value for key, value in content.items()}


def _plain_key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")
