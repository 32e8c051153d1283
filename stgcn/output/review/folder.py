"""The folder beside a review page: what is called what in it, and which of its files are ours to replace."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from stgcn.errors import InputError
from stgcn.files import PathLike, check_writable

COPY = "copy.mp4"
"""A video's copy, in that video's subfolder."""

_SUFFIX = "_files"
_SUBFOLDER = re.compile(r"video-[0-9a-f]{16}")
_IN_A_SUBFOLDER = re.compile(r"copy\.mp4|poses-\d+\.js")


def folder_of(page: Path) -> Path:
    return page.with_name(page.stem + _SUFFIX)


def subfolder_name(digest: str) -> str:
    """A video's files are named after their content, so an older page stays whole until the new one replaces it."""
    return f"video-{digest[:16]}"


def poses_name(chunk: int) -> str:
    return f"poses-{chunk}.js"


def is_copy(video: Path) -> bool:
    """Whether it is the copy that some review page plays."""
    return video.name == COPY and _SUBFOLDER.fullmatch(video.parent.name) is not None


def check_folder(folder: Path, overwrite: bool, inputs: Iterable[PathLike | None]) -> None:
    """Refuse a folder that cannot be made, or in which something might be destroyed."""
    check_writable(folder / "probe")
    if folder.exists() and not overwrite:
        raise InputError(folder, "already exists; choose another name for the page, or pass --overwrite")
    for path in (Path(given) for given in inputs if given):
        real = path.resolve()
        if is_copy(real) and real.is_relative_to(folder.resolve()):
            raise InputError(path, "is this page's own copy, which would be replaced; give the original video")


def remove_unused(folder: Path, used: Collection[str]) -> None:
    """Remove the copies and poses of an earlier page, in all but the `used` subfolders. Any other file stays."""
    for subfolder in folder.iterdir():
        is_ours = _SUBFOLDER.fullmatch(subfolder.name) and subfolder.is_dir() and not subfolder.is_symlink()
        if not is_ours or subfolder.name in used:
            continue
        for file in subfolder.iterdir():
            if _IN_A_SUBFOLDER.fullmatch(file.name):
                file.unlink()
        with suppress(OSError):  # something of the user's is still in it
            subfolder.rmdir()
