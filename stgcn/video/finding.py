"""Finding the videos in folders."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from stgcn.files import PathLike, visible_files

SUFFIXES = frozenset(
    f".{name}" for name in ("3gp asf avi flv gif m2ts m4v mkv mov mp4 mpeg mpg mts ogv ts webm wmv").split()
)


def find_videos(paths: Iterable[PathLike]) -> Iterator[Path]:
    """Files as they are given, and for a folder the videos below it. A folder with none is given as it is."""
    for path in map(Path, paths):
        videos = []
        if path.is_dir():
            videos = [file for file in visible_files(path) if file.suffix.lower() in SUFFIXES]
        yield from videos or [path]
