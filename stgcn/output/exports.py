"""Results as files for other programs: CSV, WebVTT, keypoints and embeddings."""

import html
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from stgcn.datasets.people import usual_place
from stgcn.files import atomic, write_text
from stgcn.text import printable, write_csv
from stgcn.timeline.results import Result, Total

_COLUMNS = ("video", "person", "start", "end", "label", "score", "repetitions")
_SUMMARY_COLUMNS = ("video", "person", *Total._fields)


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
    joints = np.array(result.layout.joints)
    _write_arrays(
        path, id=np.concatenate(ids), time=np.concatenate(times), keypoints=np.concatenate(poses), joints=joints
    )


def write_embeddings(results: Sequence[Result], path: Path, width: int) -> None:
    """An `.npz` of `people` and `segments`, each (rows, `width`), beside arrays that say what each row is of."""
    people = [(result, person) for result in results for person in result.people]
    segments = [(result, person, part) for result, person in people for part in person.segments]
    _write_arrays(
        path,
        people=np.array([person.embedding for _, person in people], np.float32).reshape(-1, width),
        people_video=np.array([result.source for result, _ in people], str),
        people_id=np.array([person.id for _, person in people], int),
        people_label=np.array([person.label for _, person in people], str),
        segments=np.array([part.embedding for *_, part in segments], np.float32).reshape(-1, width),
        segments_video=np.array([result.source for result, *_ in segments], str),
        segments_id=np.array([person.id for _, person, _ in segments], int),
        segments_label=np.array([part.label for *_, part in segments], str),
        segments_start=np.array([part.start for *_, part in segments], float),
        segments_end=np.array([part.end for *_, part in segments], float),
    )


def write_summary(results: Iterable[Result], path: Path) -> None:
    """A row for each video, person and action; a video with nobody in it has one row with just its name."""
    rows: list[Sequence[object]] = []
    for result in results:
        video = _as_found_from(path.parent, Path(result.source))
        rows += [(video, person.id, *total) for person in result.people for total in person.totals()]
        if not result.people:
            rows.append([video] + [None] * (len(_SUMMARY_COLUMNS) - 1))
    write_csv(path, _SUMMARY_COLUMNS, rows)


def _write_arrays(path: Path, **arrays: np.ndarray) -> None:
    with atomic(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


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
