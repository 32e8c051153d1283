"""The files of a dataset, whether it is a folder, zip files or a tar archive."""

import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from stgcn.datasets.clips import parsing
from stgcn.errors import InputError
from stgcn.files import is_hidden, visible_files
from stgcn.limits import check_limit

_TAR = re.compile(r"\.(tar(\.\w+)?|tgz)$", re.IGNORECASE)
_SMALL_ARCHIVE = 1 << 18  # bytes; a smaller one may unpack to as much as one of this size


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

    @property
    def size(self) -> int:
        """In bytes, unpacked."""
        if self.zipped:
            return open_zip(self.file).getinfo(self.name).file_size
        return self.file.stat().st_size

    def open(self) -> IO[bytes]:
        if self.zipped:
            return open_zip(self.file).open(self.name)
        return self.file.open("rb")

    def read(self) -> bytes:
        size = self.size
        check_limit("bytes", size, self)
        with self.open() as file:
            return file.read(size)


@dataclass(frozen=True)
class Listing:
    source: Path
    """What the user gave."""
    entries: list[Entry]

    def matching(self, pattern: str) -> list[Entry]:
        """The entries whose own name, without its folders, is `pattern`."""
        wanted = re.compile(pattern, re.IGNORECASE)
        return [entry for entry in self.entries if wanted.fullmatch(entry.name.rpartition("/")[2])]

    def only(self, pattern: str, what: str) -> Entry | None:
        """The entry that matches, for a format that has everything in one file."""
        found = self.matching(pattern)
        if len(found) > 1:
            raise InputError(self.source, f"there are several {what} ({found[0].name}, {found[1].name}): give just one")
        return found[0] if found else None


@contextmanager
def listed(source: Path) -> Iterator[Listing]:
    """Zips are read in place. A tar archive, which cannot be, is unpacked for as long as the block lasts."""
    if not source.exists():
        raise InputError(source, "no such file or folder")
    with TemporaryDirectory() as scratch:
        try:
            if source.is_dir():
                entries = _entries(visible_files(source), source)
            elif _TAR.search(source.name):
                _unpack(source, Path(scratch))
                entries = _entries(visible_files(Path(scratch)), Path(scratch))
            else:
                entries = _entries([source], source.parent)
            yield Listing(source, entries)
        finally:
            _open_zip.cache_clear()  # which closes them: Windows cannot delete an open file


def open_zip(path: Path) -> zipfile.ZipFile:
    """Kept open, since reading its directory again for each member would take longer than the member."""
    return _open_zip(path, path.stat().st_mtime_ns)


@lru_cache(4)
def _open_zip(path: Path, modified: int) -> zipfile.ZipFile:
    with parsing(path, "a zip file"):
        archive = zipfile.ZipFile(path)
    _check_growth(sum(member.file_size for member in archive.infolist()), path)
    return archive


def _entries(files: Iterable[Path], root: Path) -> list[Entry]:
    entries = []
    for file in files:
        name = file.relative_to(root).as_posix()
        if file.suffix.lower() == ".zip" and "/" not in name:
            members = [member for member in open_zip(file).namelist() if not member.endswith("/")]
            entries += [Entry(member, file, zipped=True) for member in sorted(members) if not is_hidden(member)]
        else:
            entries.append(Entry(name, file))
    return entries


def _unpack(source: Path, scratch: Path) -> None:
    unpacked = 0
    with parsing(source, "a tar archive"), tarfile.open(source, "r|*") as archive:
        for member in archive:
            unpacked += member.size + tarfile.BLOCKSIZE
            check_limit("bytes", member.size, source)
            _check_growth(unpacked, source)
            try:
                archive.extract(member, scratch, set_attrs=False, filter="data")
            except tarfile.FilterError as error:
                raise InputError(source, f"refused: {error}") from None


def _check_growth(unpacked: int, archive: Path) -> None:
    check_limit("times its packed size", unpacked // max(archive.stat().st_size, _SMALL_ARCHIVE), archive)
