"""The user's lists of clips: those to leave out, and those of each split."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from stgcn.datasets.clips import Clip, Notes, Skipped
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.splits import is_split, splits_named
from stgcn.errors import InputError
from stgcn.files import is_hidden
from stgcn.text import some
from stgcn.text_files import ENCODING_ADVICE, read_text

# Of clips' files. Any other ending, as in `take.a1`, is part of the name. Asking `stgcn.video` would import OpenCV.
_TYPES = "3gp|asf|avi|flv|gif|m2ts|m4v|mkv|mov|mp4|mpeg|mpg|mts|ogv|ts|webm|wmv|npy|npz|pkl|skeleton|json|mat|txt"
_FILE_TYPE = re.compile(rf"\.({_TYPES})$")
_NUMBER = r"\d+(?:\.\d*)?(?:e[+-]\d+)?"
_EXCERPT = re.compile(rf"(.*?)(@{_NUMBER}-(?:{_NUMBER})?)?(#\d+)?", re.DOTALL)  # as `Excerpt.name` writes them
_WITH_A_LABEL = re.compile(rf"(.*\.(?:{_TYPES}))[\s,;]+[^.]+", re.IGNORECASE)  # as in MMAction2's lists


class _ClipList:
    """A file with one name a line, which remembers the names that were looked for and found."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        if not path.is_file():
            raise InputError(path, "no such file")
        self.path = path
        lines = [line.strip().strip('",;') for line in read_text(path, encoding, ENCODING_ADVICE).splitlines()]
        self._lines = {_line_key(line): line for line in lines if line}
        self._found: set[str] = set()

    def has(self, key: str) -> bool:
        if key not in self._lines:
            return False
        self._found.add(key)
        return True

    def unmatched(self) -> list[str]:
        return [line for key, line in self._lines.items() if key not in self._found]


class Selection:
    """Reads the lists at once, so that a fault in them is found before any work."""

    def __init__(self, options: ReadOptions) -> None:
        self._excluded = _ClipList(Path(options.exclude), options.encoding) if options.exclude else None
        self._split_lists: list[tuple[str, _ClipList]] = []
        self._other_files: list[str] = []
        if options.splits:
            self._read_split_lists(Path(options.splits), options.encoding)

    def applied(self, clips: Iterable[Clip | Skipped], notes: Notes) -> Iterator[Clip | Skipped]:
        lists = [names for _, names in self._split_lists]
        if self._excluded:
            lists.append(self._excluded)
        if not lists:
            yield from clips
            return
        for clip in clips:
            yield from self._placed(clip)

        if self._split_lists:
            files = [f"{names.path.name} ({split})" for split, names in self._split_lists]
            notes.used.append(f"Splits from these lists, in place of any others: {some(files)}")
        if self._other_files:
            notes.left_out.append(f"files among the split lists that name no split: {some(self._other_files)}")
        for names in lists:
            if unmatched := names.unmatched():
                notes.left_out.append(f"lines of {names.path.name} that name no clip: {some(unmatched)}")

    def _read_split_lists(self, folder: Path, encoding: str | None) -> None:
        files = [file for file in sorted(folder.glob("*")) if file.is_file() and not is_hidden(file.name)]
        splits = splits_named(file.stem for file in files if is_split(file.stem))
        if not splits:
            raise InputError(folder, "expected a folder with train.txt, val.txt or test.txt")
        self._split_lists = [(splits[file.stem], _ClipList(file, encoding)) for file in files if file.stem in splits]
        self._other_files = [file.name for file in files if file.stem not in splits]

    def _placed(self, clip: Clip | Skipped) -> list[Clip | Skipped]:
        keys = _keys(clip)
        excluding = [key for key in keys if self._excluded and self._excluded.has(key)]
        splits_by_key = [[split for split, names in self._split_lists if names.has(key)] for key in keys]
        if excluding:
            return [Skipped(clip.name, "excluded", stretch=clip.stretch)]
        if isinstance(clip, Skipped) or not self._split_lists:
            return [clip]
        splits = next(filter(None, splits_by_key), None)  # the most exact name decides
        if splits is None:
            return [Skipped(clip.name, "in no split list", stretch=clip.stretch)]
        return [replace(clip, split=split) for split in dict.fromkeys(splits)]


def name_key(name: str) -> str:
    """A name without letter case or file type."""
    plain = unicodedata.normalize("NFC", name).casefold().replace("\\", "/").removeprefix("./")
    return _FILE_TYPE.sub("", plain)


def _line_key(line: str) -> str:
    with_a_label = _WITH_A_LABEL.fullmatch(line)
    recording, stretch, person = _parts(with_a_label[1] if with_a_label else line)
    return name_key(recording) + stretch + person


def _parts(name: str) -> tuple[str, str, str]:
    """The recording, the stretch with its times in their shortest form, and the person."""
    match = _EXCERPT.fullmatch(name)
    assert match
    recording, stretch, person = match.groups("")
    return recording, re.sub(_NUMBER, lambda time: f"{float(time[0]):g}", stretch), person


def _keys(clip: Clip | Skipped) -> list[str]:
    """All that a list may call a clip, the most exact first: with or without its stretch, and its folders."""
    recording, stretch, person = _parts(clip.name)
    paths = endings(recording)
    if clip.file:
        paths += endings(os.path.abspath(clip.file).replace(os.sep, "/"))  # noqa: PTH100 - links are not followed
    paths.sort(key=lambda path: -path.count("/"))
    suffixes = [suffix for suffix in (stretch + person, stretch, person) if suffix] + [""]
    return [name_key(path) + suffix for suffix in suffixes for path in paths]


def endings(path: str) -> list[str]:
    """a/b/c, b/c and c."""
    parts = path.rstrip("/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
