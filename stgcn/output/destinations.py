"""Where each video's results go, settled and checked before any work is done."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from stgcn.errors import UsageError
from stgcn.files import PathLike
from stgcn.video.finding import SUFFIXES, find_videos
from stgcn.video.writer import check_video_name


@dataclass(frozen=True)
class Destinations:
    """The files to write for one `video`; None for those that were not asked for."""

    video: Path
    annotated: Path | None
    subtitles: Path | None
    keypoints: Path | None

    @property
    def files(self) -> list[Path]:
        return [file for file in (self.annotated, self.subtitles, self.keypoints) if file]


def destinations(
    inputs: Sequence[Path], save: PathLike | None, vtt: PathLike | None, keypoints: PathLike | None
) -> list[Destinations]:
    """For each video among `inputs`. The others each name a file or, as they must for several videos, a folder."""
    several = len(inputs) > 1 or any(path.is_dir() for path in inputs)

    def place(target: PathLike | None, name: str, suffix: str) -> Path | None:
        if not target:
            return None
        if not _names_a_file(Path(target), suffix):
            return Path(target, name + suffix)
        if several:
            raise UsageError(f"{target}: there are several videos, so give a folder")
        return Path(target)

    found = []
    for video, name in _named_videos(inputs):
        annotated = place(save, name, ".mp4")
        if annotated:
            check_video_name(annotated)
        found.append(Destinations(video, annotated, place(vtt, name, ".vtt"), place(keypoints, name, ".npz")))
    return found


def _names_a_file(target: Path, suffix: str) -> bool:
    if target.is_dir():
        return False
    return target.is_file() or target.suffix.lower() in {suffix, *SUFFIXES}


def _named_videos(inputs: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """Each video, and its path within its folder without the suffix; numbered if that is taken in any case."""
    taken = set()
    for path in inputs:
        for video in find_videos([path]):
            relative = Path(video.name) if video == path else video.relative_to(path)
            stem = name = str(relative.parent / relative.stem)
            number = 1
            while name.casefold() in taken:
                number += 1
                name = f"{stem}-{number}"
            taken.add(name.casefold())
            yield video, name
