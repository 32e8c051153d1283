"""Motion from real videos, whose label may fit only one of their people, and only for a moment.

So every person's track is cut into overlapping pieces, which share the video's weight. `choosing` then moves that
weight to the pieces that show the action.
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from stgcn.datasets.videos import tracks_or_reason
from stgcn.figure.body import HIPS, SHOULDERS, X, Y, midpoint
from stgcn.parallel import ordered_map, progress
from stgcn.pose.options import PoseOptions
from stgcn.skeleton.sequence import RATE, body_size
from stgcn.tracks.extraction import Extractor
from stgcn.tracks.main_people import prominence
from stgcn.tracks.recording import Tracks
from stgcn.video.finding import find_videos
from tools.corpus.labels import action_of
from tools.corpus.motion import Motion, points_of, skeletons_of
from tools.corpus.views import PLAIN, VIEWS, View

log = logging.getLogger(__name__)

SOURCE = "footage"

# In frames.
_PIECE = round(2.3 * RATE)  # a window, and room to change its pace
_HOP = round(0.6 * RATE)
_SHORTEST = round(0.35 * RATE)

_LEAST_CLAIM = 0.03  # somebody with less of a video's weight is a bystander
_LEAST_FALL = 0.6  # body sizes


@dataclass(frozen=True)
class Video:
    """A file laid out as `footage/SET/SPLIT/CLASS/RECORDING_NUMBER.SUFFIX`, perhaps with more folders in its class."""

    file: Path
    class_folder: Path

    @property
    def dataset(self) -> str:
        return self.class_folder.parents[1].name

    @property
    def action(self) -> str | None:
        return action_of(self.dataset, self.class_folder.name)

    @property
    def name(self) -> str:
        """SET/CLASS/RECORDING_NUMBER"""
        return f"{self.dataset}/{self.file.relative_to(self.class_folder.parent).with_suffix('').as_posix()}"

    @property
    def recording(self) -> str:
        """The clips of a class that were cut from one film or recording have the same."""
        return self.name.rpartition("_")[0] if "_" in self.file.stem[1:] else self.name


def videos_of(data: Path, split: str) -> list[Video]:
    folders = sorted(data.glob(f"footage/*/{split}/*/"))
    return [Video(file, folder) for folder in folders for file in find_videos([folder]) if file.is_file()]


def tracks_in(files: Sequence[Path], view: View = PLAIN) -> list[Tracks]:
    """Through the pose cache. Public sets have some damaged files, which are named, and show nobody."""
    source = view.through(PoseOptions().source(many=True))
    extractor = Extractor(PoseOptions(pose=source), many=True).ready()
    tracks = ordered_map(partial(_tracks_or_nobody, extractor), files, source.workers)
    return list(progress(tracks, total=len(files), desc=f"poses, {view.name}"))


def _tracks_or_nobody(extractor: Extractor, file: Path) -> Tracks:
    tracks = tracks_or_reason(extractor, file)
    if isinstance(tracks, str):
        log.warning(f"{file}: {tracks}")
        return Tracks({}, 0.0, extractor.source.layout)
    return tracks


def people(videos: Sequence[Video]) -> Iterator[Motion]:
    """Each person's whole track in each view of the videos. The more prominent they are, the larger their share."""
    clear = [video for video in videos if video.action]
    for view in VIEWS:
        for video, tracks in zip(clear, tracks_in([video.file for video in clear], view)):
            shown = {id: track for id, track in tracks.people.items() if track.regular_length >= _SHORTEST}
            claims = np.array([prominence(track) for track in shown.values()]) ** 2
            clip = f"{SOURCE}/{video.name}/{view.name}"
            for (id, track), claim in zip(shown.items(), claims / claims.sum()):
                if claim >= _LEAST_CLAIM:
                    share = claim / len(VIEWS)
                    yield Motion(str(video.action), points_of(track), SOURCE, video.recording, f"{clip}#{id}", share)


def pieces_of(person: Motion) -> list[Motion]:
    """Overlapping pieces, which divide the person's share."""
    last_start = max(0, len(person.points) - _PIECE)
    starts = np.linspace(0, last_start, round(last_start / _HOP) + 1).astype(int)
    length = _PIECE if len(starts) > 1 else len(person.points)
    kept = {}
    for start in starts:
        points = person.points[start : start + length]
        is_long_enough = np.isfinite(points).any((1, 2)).sum() >= _SHORTEST
        if is_long_enough and (person.action != "falling" or _goes_down(points)):
            kept[f"{person.name}@{start}"] = points
    return [replace(person, points=points, name=name, share=person.share / len(kept)) for name, points in kept.items()]


def _goes_down(points: np.ndarray) -> bool:
    """Whether the shoulders sink or the torso tips over. In film, the person is often lost before that."""
    shoulders = midpoint(points, SHOULDERS)
    sinking = np.nan_to_num(np.fmax.accumulate(shoulders[:, Y]) - shoulders[:, Y])
    size = body_size(skeletons_of(points).keypoints).max()

    torso = shoulders - midpoint(points, HIPS)  # where it is NaN, it is neither upright nor level
    has_been_upright = np.logical_or.accumulate(torso[:, Y] > np.abs(torso[:, X]))
    is_level = torso[:, Y] < np.abs(torso[:, X])
    return bool(sinking.max() > _LEAST_FALL * size or (has_been_upright & is_level).any())


def clip_of(piece: Motion) -> str:
    """The view of a video that a piece comes from."""
    return piece.name.partition("#")[0]
