"""The files of a dataset, whether it is a folder, zip files or a tar archive."""

import re
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, TypeVar

from stgcn.datasets.clips import Clip, Skipped, parsing
from stgcn.errors import StgcnError
from stgcn.files import is_hidden, visible_files
from stgcn.limits import check_limit
from stgcn.parallel import cores, ordered_map

T = TypeVar("T")
_CHUNK = 32


@dataclass(frozen=True, slots=True)
class Entry:
    """`name` is its path within the dataset. It is `file` itself, or a member of that zip."""

    name: str
    file: Path
    zipped: bool = False

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    def __str__(self) -> str:
        return f"{self.file}/{self.name}" if self.zipped else str(self.file)

    def open(self) -> IO[bytes]:
        return open_zip(self.file).open(self.name) if self.zipped else self.file.open("rb")

    def read(self) -> bytes:
        size = open_zip(self.file).getinfo(self.name).file_size if self.zipped else self.file.stat().st_size
        check_limit("bytes", size, self)
        with self.open() as file:
            return file.read(size)


@lru_cache(4)
def _open_zip(path: Path, modified: int) -> zipfile.ZipFile:
    with parsing(path, "a zip file"):
        archive = zipfile.ZipFile(path)
    unpacked = sum(member.file_size for member in archive.infolist())
    check_limit("times its packed size", unpacked // max(path.stat().st_size, 1 << 18), path)
    return archive


def open_zip(path: Path) -> zipfile.ZipFile:
    return _open_zip(path, path.stat().st_mtime_ns)


def list_entries(source: Path, scratch: Path) -> list[Entry]:
    """Zips are read in place. A tar archive, which cannot be, is unpacked into `scratch`."""
    if not source.exists():
        raise StgcnError(f"{source}: no such file or folder")
    if source.is_file() and re.search(r"\.(tar(\.\w+)?|tgz)$", source.name, re.IGNORECASE):
        source = _unpack(source, scratch)
    entries = []
    for file in visible_files(source) if source.is_dir() else [source]:
        name = file.relative_to(source).as_posix() if source.is_dir() else file.name
        if file.suffix.lower() == ".zip" and "/" not in name:
            names = sorted(name for name in open_zip(file).namelist() if not name.endswith("/") and not is_hidden(name))
            entries += [Entry(name, file, zipped=True) for name in names]
        else:
            entries.append(Entry(name, file))
    return entries


def _unpack(source: Path, scratch: Path) -> Path:
    total = 0
    with parsing(source, "a tar archive"), tarfile.open(source, "r|*") as archive:
        for member in archive:
            total += member.size + 512
            check_limit("bytes", member.size, source)
            check_limit("times its packed size", total // max(source.stat().st_size, 1 << 18), source)
            target = scratch / member.name
            if member.isfile() and target.resolve().is_relative_to(scratch.resolve()):
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    shutil.copyfileobj(archive.extractfile(member), file)  # type: ignore[arg-type]
    return scratch


def matching(entries: Sequence[Entry], pattern: str) -> list[Entry]:
    """Those whose name ends in `pattern`, from the start of a file or folder name."""
    wanted = re.compile(f"(?:^|/)(?:{pattern})$", re.IGNORECASE)
    return [entry for entry in entries if wanted.search(entry.name)]


def numbers(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"[0-9]+", text)]


def read_each(read: Callable[[T], Clip], items: Sequence[T], expected: str) -> Iterator[Clip | Skipped]:
    """One clip from each item, on all cores where there are enough to repay starting the processes."""
    chunks = [items[i : i + _CHUNK] for i in range(0, len(items), _CHUNK)]
    work = partial(_read_chunk, read, expected)
    for clips in ordered_map(work, chunks, cores(), processes=True) if len(items) > 600 else map(work, chunks):
        yield from clips


def _read_chunk(read: Callable[[T], Clip], expected: str, items: Sequence[T]) -> list[Clip | Skipped]:
    clips: list[Clip | Skipped] = []
    for item in items:
        try:
            with parsing(item, expected):
                clips.append(read(item))
        except (StgcnError, OSError) as error:
            clips.append(Skipped(getattr(item, "name", str(item)), str(error).removeprefix(f"{item}: "), True))
    return clips
