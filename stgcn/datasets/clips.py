"""What a dataset reader is given, and what it hands to the store."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath

from stgcn.errors import StgcnError
from stgcn.skeleton.sequence import Skeletons

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


@dataclass
class Clip:
    """Clips of one `group`, a performer or a recording, are never divided between training and validation."""

    name: str
    label: str | None
    skeletons: Skeletons
    split: str = ""
    group: str = ""
    weight: float = 1.0


@dataclass(frozen=True)
class Skipped:
    """`failed` marks a file that should have been readable, as against one left out on purpose."""

    name: str
    reason: str
    failed: bool = False


@dataclass
class Dataset:
    """`labels` fixes the order of the classes that it names. `timed` data is footage, where speed has meaning."""

    format: str
    clips: Iterable[Clip | Skipped]
    count: int | None = None
    labels: Sequence[str] = ()
    protocol: str | None = None
    timed: bool = False


def split_named(word: str) -> str | None:
    return _SPLITS.get(word.strip().lower())


def label_and_split(relative: PurePath) -> tuple[str | None, str]:
    """From `[split/]class/.../file`. The class `_unlabelled` is no label."""
    folders = list(relative.parts[:-1])
    split = (split_named(folders[0]) or "") if len(folders) > 1 else ""
    label = folders[bool(split)] if folders else None
    return (None if label and label.lower() in ("_unlabelled", "_unlabeled") else label), split


@contextmanager
def parsing(source: object, expected: str) -> Iterator[None]:
    """Content that breaks a reader's assumptions becomes an error that names the file."""
    try:
        yield
    except (StgcnError, PermissionError):
        raise
    except Exception as error:  # the libraries that parse for us raise every kind
        raise StgcnError(f"{source}: truncated, or not {expected} ({str(error) or type(error).__name__:.80})") from None
