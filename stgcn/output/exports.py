"""A video's results as files: the annotated video, CSV, WebVTT and keypoints."""

import html
import math
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np

from stgcn.files import atomic, write_text
from stgcn.output.drawing import annotated
from stgcn.parallel import ahead, progress
from stgcn.recognition.results import Result, Sighting
from stgcn.skeleton.layout import get_layout
from stgcn.text import printable, write_csv
from stgcn.video.reader import Frame, Video
from stgcn.video.writer import video_writer


def write_video(result: Result, path: Path, start: float = 0.0, end: float = math.inf) -> None:
    with (
        Video.file(result.source) as video,
        video_writer(path, video.fps) as write,
        closing(ahead(picture.frame for picture in video.pictures(start, end))) as frames,
    ):
        for frame in progress(frames, total=round((min(end, result.duration) - start) * video.fps), desc="saving"):
            write(Frame(frame.time, annotated(frame, _sightings(result, frame.time))))


def _sightings(result: Result, time: float) -> list[Sighting]:
    found = []
    for person in result.people:
        if segment := person.segment_at(time):
            keypoints = person.skeletons.at(np.array([min(time, person.skeletons.times[-1])])).keypoints[0, 0]
            found.append(Sighting(person.id, segment.label, segment.score, {}, keypoints))
    return found


def write_segments(results: Iterable[Result], path: Path) -> None:
    """A row for each segment; a video with nobody in it has one row with just its name."""
    rows: list[tuple[object, ...]] = []
    for result in results:
        rows += [
            (result.source, person.id, part.start, part.end, part.label, part.score, part.repetitions)
            for person in result.people
            for part in person.segments
        ] or [(result.source, *[None] * 6)]
    write_csv(path, ("video", "person", "start", "end", "label", "score", "repetitions"), rows)


def write_subtitles(result: Result, path: Path) -> None:
    def stamp(time: float) -> str:
        minutes, milliseconds = divmod(round(time * 1000), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"

    cues = []
    for id, part in sorted(((p.id, part) for p in result.people for part in p.segments), key=lambda cue: cue[1].start):
        count = f" x{part.repetitions}" if part.repetitions else ""
        cues.append(
            f"{stamp(part.start)} --> {stamp(part.end)}\n#{id} {html.escape(printable(part.label), False)}{count}\n"
        )
    write_text(path, "\n".join(["WEBVTT\n", *cues]))


def write_keypoints(result: Result, path: Path) -> None:
    """An `.npz` of `id`, `time` and `keypoints` (33, 3), with a row for each sighting; and the `joints`' names."""
    tracks = [person.skeletons for person in result.people]
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(
            file,
            id=np.repeat([person.id for person in result.people], [*map(len, tracks)]).astype(int)
            if tracks
            else np.zeros(0, int),
            time=np.concatenate([np.zeros(0), *(track.times for track in tracks)]),
            keypoints=np.concatenate([np.zeros((0, 33, 3), np.float32), *(track.keypoints[:, 0] for track in tracks)]),
            joints=get_layout("blazepose33").joints,
        )
