"""A video's results as files: the annotated video, CSV, WebVTT and keypoints."""

import html
import math
from collections import deque
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np

from stgcn.files import atomic, write_text
from stgcn.output.drawing import annotated
from stgcn.parallel import ahead, progress
from stgcn.skeleton.catalogue import get_layout
from stgcn.text import printable, write_csv
from stgcn.timeline.results import Person, Result, Segment, Sighting
from stgcn.video.reader import Frame, Video
from stgcn.video.writer import video_writer


def write_video(result: Result, path: Path, start: float = 0.0, end: float = math.inf) -> None:
    with (
        Video.file(result.source) as video,
        video_writer(path, video.fps) as write,
        closing(ahead(picture.frame for picture in video.pictures(start, end))) as frames,
    ):
        waiting = deque(_in_order(result))
        current: list[tuple[Person, Segment]] = []
        for frame in progress(frames, total=round((min(end, result.duration) - start) * video.fps), desc="saving"):
            while waiting and waiting[0][1].start <= frame.time + 1e-3:
                current.append(waiting.popleft())
            current = [(person, part) for person, part in current if frame.time + 1e-3 < part.end]
            write(Frame(frame.time, annotated(frame, [_sighting(*pair, frame.time) for pair in current])))


def _in_order(result: Result) -> list[tuple[Person, Segment]]:
    return sorted(((one, part) for one in result.people for part in one.segments), key=lambda pair: pair[1].start)


def _sighting(person: Person, segment: Segment, time: float) -> Sighting:
    keypoints = person.skeletons.at(np.array([min(time, person.skeletons.times[-1])])).keypoints[0, 0]
    return Sighting(person.id, segment.label, segment.score, {}, keypoints)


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
    for person, part in _in_order(result):
        count = f" x{part.repetitions}" if part.repetitions else ""
        label = html.escape(printable(part.label), quote=False)
        cues.append(f"{stamp(part.start)} --> {stamp(part.end)}\n#{person.id} {label}{count}\n")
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
