"""Where our files live, and how they are read and written safely. Imports only `errors` and `limits`."""

import hashlib
import os
import shutil
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
import yaml

from stgcn.errors import StgcnError
from stgcn.limits import check_limit

PathLike = str | os.PathLike[str]


def bundled(folder: str) -> Path:
    """`configs` or `weights`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("STGCN_CACHE") or platformdirs.user_cache_dir("stgcn")) / name


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_hidden(path: PathLike) -> bool:
    """Whether a relative path is the operating system's litter, or lies in some."""
    return any(part.startswith(".") or part == "__MACOSX" for part in Path(path).parts)


def visible_files(folder: Path) -> list[Path]:
    """Every file below `folder`, linked folders included, sorted."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent).resolve()
        folders[:] = [f for f in folders if not is_hidden(f) and not here.is_relative_to((here / f).resolve())]
        found += [Path(parent, name) for name in names if not is_hidden(name)]
    return sorted(found)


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


def check_new(path: PathLike, overwrite: bool = False, inputs: tuple[PathLike | None, ...] = ()) -> Path:
    """Refuse an output that would destroy something. Called before the work, so that none is wasted."""
    path = Path(path)
    if path.exists():
        if any(source and Path(source).exists() and path.samefile(source) for source in inputs):
            raise StgcnError(f"{path}: is an input, and is never overwritten; choose another name")
        if path.is_dir():
            raise StgcnError(f"{path}: is a folder; give a file name")
        if not overwrite:
            raise StgcnError(f"{path}: already exists; choose another name, or pass --overwrite")
    return path


def unused(path: Path) -> Path:
    """`path`, or the first of `name-2`, `name-3`... that is free."""
    candidate, number = path, 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate


@contextmanager
def atomic(path: Path, shared: bool = False) -> Iterator[Path]:
    """A hidden name to write a file or folder to; it becomes `path` only once whole.

    What killed runs left on their way to `path` is then removed, unless other writers may be at it too (`shared`).
    """
    prefix = f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:12]}.partial."
    partial = path.with_name(prefix + uuid.uuid4().hex[:8] + path.suffix[:12])
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        partial.replace(path)
        for leftover in () if shared else path.parent.glob(f"{prefix}*"):
            _remove(leftover)
    except OSError as error:
        if error.filename and ".partial" not in str(error.filename) and Path(error.filename) not in path.parents:
            raise  # about something that was being read
        raise StgcnError(f"{path}: cannot be written: {error.strerror or error}") from None
    finally:
        _remove(partial)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding=encoding, errors="replace", newline="")
