"""The cache of videos' tracks, by the video's content and by everything that decides its poses."""

import hashlib
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from stgcn.errors import InputError
from stgcn.files import PathLike, atomic, cache_folder, is_hidden, sha256
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.tracks.extraction import Extractor
from stgcn.tracks.recording import Tracks
from stgcn.tracks.timing import WHOLE, Timing

_FOLDERS_THAT_MAKE_TRACKS = ("skeleton", "video", "pose", "tracks")


def cached_tracks(extractor: Extractor, video: Path) -> Tracks:
    """The tracks of a whole video, extracted and added to the cache if it lacks them or has them damaged."""
    if not video.is_file():
        raise InputError(video, "no such file")
    file = _file(extractor, video)
    tracks = _load(file, extractor.source.layout)
    if tracks is None:
        tracks = extractor.extract(video)
        _save(tracks, file)
    return tracks


def cached_or_extracted(
    extractor: Extractor, video: PathLike, timing: Timing, on_progress: Callable[[float], None] | None = None
) -> Tracks:
    """As `Extractor.extract`, unless the cache has them. Nothing is added: labelling a video leaves no trace of it."""
    with suppress(OSError):  # extracting will say what is wrong with the video
        may_be_cached = timing == WHOLE and Path(video).is_file() and _folder(extractor).is_dir()
        if may_be_cached and (tracks := _load(_file(extractor, Path(video)), extractor.source.layout)):
            return tracks
    return extractor.extract(video, timing, on_progress)


def _folder(extractor: Extractor) -> Path:
    settings = f"{_code_fingerprint()} {extractor.source.fingerprint} {extractor.people}"
    return cache_folder("poses") / hashlib.sha256(settings.encode()).hexdigest()[:16]


def _file(extractor: Extractor, video: Path) -> Path:
    return _folder(extractor) / f"{sha256(video)}.npz"


@cache
def _code_fingerprint() -> str:
    """A hash of our own code from video to tracks, so that no change to it can be served older poses."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for folder in _FOLDERS_THAT_MAKE_TRACKS:
        for file in sorted((package / folder).glob("*.*")):
            if not is_hidden(file.name):
                digest.update(file.read_bytes())
    return digest.hexdigest()


def _load(file: Path, layout: Layout) -> Tracks | None:
    """None if the file is missing or damaged."""
    try:
        with file.open("rb") as stream, np.load(stream) as saved:
            ids = saved["ids"].tolist()
            people = {id: Skeletons(saved[f"keypoints{id}"], saved[f"times{id}"], layout) for id in ids}
            return Tracks(people, float(saved["duration"]), layout)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None


def _save(tracks: Tracks, file: Path) -> None:
    arrays = {"ids": np.array(list(tracks.people)), "duration": np.array(tracks.duration)}
    for id, track in tracks.people.items():
        arrays[f"keypoints{id}"] = track.keypoints
        arrays[f"times{id}"] = track.times
    with atomic(file, shared=True) as partial:
        np.savez(partial, allow_pickle=False, **arrays)
