"""Where our files live, and how they are written safely."""

import hashlib
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from stgcn.errors import InputError, UsageError, WriteError

PathLike = str | os.PathLike[str]


def paths_of(given: PathLike | Iterable[PathLike], refusal: str) -> list[Path]:
    """One path or several, as a list. Anything else is refused with these words."""
    try:
        return [Path(given)] if isinstance(given, str | os.PathLike) else [Path(path) for path in given]
    except TypeError:
        raise UsageError(refusal) from None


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
        folders[:] = [name for name in folders if not is_hidden(name) and not _leads_back(here, name)]
        found += [Path(parent, name) for name in names if not is_hidden(name)]
    return sorted(found)


def _leads_back(folder: Path, name: str) -> bool:
    """Whether `name` is a link to `folder` or above it, which would be walked for ever."""
    return folder.is_relative_to((folder / name).resolve())


def check_new(path: PathLike, overwrite: bool = False, inputs: Iterable[PathLike | None] = ()) -> Path:
    """Refuse an output file that would destroy something, or cannot be made. Called first, so no work is wasted."""
    path = Path(path)
    if os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        if any(source and Path(source).exists() and path.samefile(source) for source in inputs):
            raise InputError(path, "is an input, and is never overwritten; choose another name")
        if path.is_dir():
            raise InputError(path, "is a folder; give a file name")
        if not overwrite:
            raise InputError(path, "already exists; choose another name, or pass --overwrite")
    check_writable(path)
    return path


def check_writable(path: Path) -> None:
    """Refuse a file or folder that cannot be made, by making its like in a hidden folder. Nothing is left behind."""
    target = path.resolve()
    existing = next(folder for folder in target.parents if os.path.exists(folder))  # noqa: PTH110
    try:
        with tempfile.TemporaryDirectory(prefix=".", dir=existing) as probe:
            (probe / target.relative_to(existing)).mkdir(parents=True)
    except OSError as error:
        raise _cannot_write(path, error) from None


def unused(path: Path) -> Path:
    """`path`, or the first of `name-2`, `name-3`... that is free."""
    candidate = path
    number = 1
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
        if not shared:
            for leftover in path.parent.glob(f"{prefix}*"):
                _remove(leftover)
    except OSError as error:
        if _is_about_an_input(error, partial):
            raise
        raise _cannot_write(path, error) from None
    finally:
        _remove(partial)


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding=encoding, errors="replace", newline="")


def _is_about_an_input(error: OSError, partial: Path) -> bool:
    """Whether the error names a file that is neither what was being written, nor a folder above it."""
    if not error.filename:
        return False
    named = Path(os.fsdecode(error.filename))
    return partial.name not in named.parts and named not in partial.parents


def _cannot_write(path: Path, error: OSError) -> WriteError:
    return WriteError(f"{path}: cannot be written: {error.strerror or error}")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()
