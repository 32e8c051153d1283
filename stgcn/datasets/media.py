"""Finding the video that an annotation file names, though the path was written on another computer.

`stgcn.video` is imported only where it is used, since datasets of keypoints must load without the video libraries.
"""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path, PurePosixPath

from stgcn.errors import InputError
from stgcn.files import visible_files
from stgcn.text import printable

_KEYPOINTS = ".npy"  # which may stand in for a video
_MOST_PARTS = 8  # of a path's end, that are compared


class MediaFinder:
    """Tries a path as it is written, then below the annotation file, then in the dataset, whose folder is `root`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._indexes: dict[Path, dict[str, list[Path]]] = {}
        self._folders_meant: dict[Path, str] = {}

    def find(self, spellings: Sequence[str], annotations: Path) -> Path | None:
        """The file that `annotations` names in any of these ways, or else the same recording in another file type."""
        paths = [as_path(spelling) for spelling in spellings if as_path(spelling).name]
        for search in (self._as_written, self._by_name, self._next_door, self._by_stem):
            for path in paths:
                if found := search(path, annotations):
                    self._claim(found, path, annotations)
                    return found
        return None

    def find_stem(self, stem: str, annotations: Path) -> Path | None:
        """The video that is called `stem`, of any file type."""
        path = as_path(f"{stem}.any")
        found = self._by_stem(path, annotations)
        if found:
            self._claim(found, path, annotations)
        return found

    def name(self, file: Path, annotations: Path) -> str:
        """As a table in the place of `annotations` would name the file."""
        if file.is_relative_to(self._root):
            file = Path(os.path.relpath(file, annotations.parent))
        return file.as_posix()

    def _claim(self, file: Path, path: PurePosixPath, annotations: Path) -> None:
        """Cameras reuse names, so one file cannot be both `day1/0001.mp4` and `day2/0001.mp4`."""
        folder = Path(os.path.normpath(annotations.absolute().parent / path)).parent.name
        other = self._folders_meant.setdefault(file, folder)
        if _key(folder) != _key(other):
            reason = f"{self.name(file, annotations)} would be the video of two folders, '{other}' and '{folder}'"
            advice = "keep each video in a folder of that name or, if they are one, correct the path"
            raise InputError(annotations, printable(f"{reason}; {advice}"))

    def _as_written(self, path: PurePosixPath, annotations: Path) -> Path | None:
        file = annotations.parent / path
        if not _is_file(file):
            return None
        if path.is_absolute() and file.is_relative_to(self._root.resolve()):
            return self._root / file.relative_to(self._root.resolve())
        return file

    def _next_door(self, path: PurePosixPath, annotations: Path) -> Path | None:
        """For a folder of annotations that lies in the folder of videos, or beside it."""
        parts = [part for part in path.parts[-_MOST_PARTS:] if part not in (path.anchor, "..")]
        longest_first = (annotations.parent.joinpath("..", *parts[first:]) for first in range(len(parts)))
        return next(filter(_is_file, longest_first), None)

    def _by_name(self, path: PurePosixPath, annotations: Path) -> Path | None:
        return self._search(path, annotations, {path.suffix.lower()})

    def _by_stem(self, path: PurePosixPath, annotations: Path) -> Path | None:
        return self._search(path, annotations, _video_suffixes()) or self._search(path, annotations, {_KEYPOINTS})

    def _search(self, path: PurePosixPath, annotations: Path, suffixes: set[str]) -> Path | None:
        """Of the files with that stem and one of `suffixes`, the one whose folders are most like the path's."""
        for folder in (annotations.parent, self._root):
            namesakes = self._index(folder).get(_key(path.stem), [])
            likeness = {
                file: (_shared_folders(file, path), file.parent == annotations.parent)
                for file in namesakes
                if file.suffix.lower() in suffixes
            }
            if not likeness:
                continue
            most = max(likeness.values())
            best, *rivals = [file for file in likeness if likeness[file] == most]
            if rivals:
                both = f"{self.name(best, annotations)} or {self.name(rivals[0], annotations)}"
                raise InputError(annotations, f"its video could be {both}; put the right one alone beside it")
            return best
        return None

    def _index(self, folder: Path) -> dict[str, list[Path]]:
        """The files below `folder`, by their stems."""
        if folder not in self._indexes:
            self._indexes[folder] = defaultdict(list)
            for file in visible_files(folder):
                self._indexes[folder][_key(file.stem)].append(file)
        return self._indexes[folder]


def as_path(written: str) -> PurePosixPath:
    """A path from any operating system."""
    return PurePosixPath(written.replace("\\", "/"))


def is_video(written: str) -> bool:
    return as_path(written).suffix.lower() in _video_suffixes()


def length_of(file: Path) -> float | None:
    """In seconds, if it is a video that opens and states one."""
    from stgcn.video.reader import Video

    if not _is_file(file):
        return None
    try:
        with Video.file(file) as video:
            return video.duration or None
    except (InputError, OSError):
        return None


def _video_suffixes() -> set[str]:
    from stgcn.video.finding import SUFFIXES

    return set(SUFFIXES)


def _shared_folders(file: Path, path: PurePosixPath) -> int:
    """How many folders the two have in common, counted up from the file."""
    upwards = zip(reversed(file.parent.parts), reversed(path.parent.parts))
    return len(list(takewhile(lambda names: _key(names[0]) == _key(names[1]), upwards)))


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises on a name that is too long


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
