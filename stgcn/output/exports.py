"""Results as files for other programs: CSV, WebVTT and keypoints."""

import html
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from stgcn.datasets.people import usual_place
from stgcn.files import atomic, write_text
from stgcn.text import printable, write_csv
from stgcn.timeline.results import Result

_COLUMNS = ("video", "person", "start", "end", "label", "score", "repetitions")


def write_segments(results: Iterable[Result], path: Path, with_places: bool = False) -> None:
    """A row for each segment; a video with nobody in it has one row with just its name.

    `with_places` adds where each person is, for ids that a reader of the whole video would not find again.
    """
    columns = (*_COLUMNS, "x", "y") if with_places else _COLUMNS
    rows: list[list[object]] = []
    for result in results:
        video = _as_found_from(path.parent, Path(result.source))
        for person in result.people:
            for part in person.segments:
                row: list[object] = [video, person.id, part.start, part.end, part.label, part.score, part.repetitions]
                if with_places:
                    seen = person.skeletons.between(part.start, part.end)
                    place = usual_place(seen if len(seen) else person.skeletons)
                    row += [round(coordinate) for coordinate in place.tolist()]
                rows.append(row)
        if not result.people:
            rows.append([video] + [None] * (len(columns) - 1))
    write_csv(path, columns, rows)


def write_subtitles(result: Result, path: Path) -> None:
    cues = []
    for person, part in result.segments_by_start():
        label = html.escape(printable(part.label), quote=False)
        count = f" x{part.repetitions}" if part.repetitions else ""
        cues.append(f"{_timestamp(part.start)} --> {_timestamp(part.end)}\n#{person.id} {label}{count}\n")
    write_text(path, "\n".join(["WEBVTT\n", *cues]))


def write_keypoints(result: Result, path: Path) -> None:
    """An `.npz` of `id`, `time` and `keypoints` (joints, 3), with a row for each sighting; and the `joints`' names."""
    ids = [np.zeros(0, int)]
    times = [np.zeros(0)]
    poses = [np.zeros((0, len(result.layout), 3), np.float32)]
    for person in result.people:
        ids.append(np.full(len(person.skeletons), person.id))
        times.append(person.skeletons.times)
        poses.append(person.skeletons.keypoints[:, 0])
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(
            file,
            id=np.concatenate(ids),
            time=np.concatenate(times),
            keypoints=np.concatenate(poses),
            joints=result.layout.joints,
        )


def _as_found_from(folder: Path, video: Path) -> str:
    """A table's paths are read from its own folder, so that the two can be moved together."""
    if video.is_absolute():
        return str(video)
    folder = folder.resolve()
    if folder.anchor != Path.cwd().anchor:  # on Windows, no relative path leads to another drive
        return str(video.absolute())
    written = Path(os.path.relpath(video, folder))
    return written.as_posix() if (folder / written).resolve() == video.resolve() else str(video.resolve())


def _timestamp(time: float) -> str:
    minutes, milliseconds = divmod(round(time * 1000), 60_000)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{milliseconds / 1000:06.3f}"
