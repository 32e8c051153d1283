"""The cache of videos' tracks, by the video's content and by everything that decides its poses."""

import hashlib
import zipfile
from functools import cache
from pathlib import Path

import numpy as np

from stgcn.errors import InputError
from stgcn.files import atomic, cache_folder, sha256
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.tracks.extraction import Extractor
from stgcn.tracks.recording import Tracks

_FOLDERS_THAT_MAKE_TRACKS = ("skeleton", "video", "pose", "tracks")


def cached_tracks(extractor: Extractor, video: Path) -> Tracks:
    """The tracks of a whole video, extracted only if the cache lacks them or has them damaged."""
    if not video.is_file():
        raise InputError(video, "no such file")
    settings = f"{_code_fingerprint()} {extractor.source.fingerprint} {extractor.people}"
    file = cache_folder("poses") / hashlib.sha256(settings.encode()).hexdigest()[:16] / f"{sha256(video)}.npz"
    try:
        return _load(file, extractor.source.layout)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        tracks = extractor.extract(video)
    _save(tracks, file)
    return tracks


@cache
def _code_fingerprint() -> str:
    """A hash of our own code from video to tracks, so that no change to it can be served older poses."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for folder in _FOLDERS_THAT_MAKE_TRACKS:
        for file in sorted((package / folder).glob("*.*")):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _load(file: Path, layout: Layout) -> Tracks:
    with file.open("rb") as stream, np.load(stream) as saved:
        people = {id: Skeletons(saved[f"keypoints{id}"], saved[f"times{id}"], layout) for id in saved["ids"].tolist()}
        return Tracks(people, float(saved["duration"]), layout)


def _save(tracks: Tracks, file: Path) -> None:
    arrays = {"ids": np.array(list(tracks.people)), "duration": np.array(tracks.duration)}
    for id, track in tracks.people.items():
        arrays[f"keypoints{id}"] = track.keypoints
        arrays[f"times{id}"] = track.times
    with atomic(file, shared=True) as partial:
        np.savez(partial, allow_pickle=False, **arrays)
