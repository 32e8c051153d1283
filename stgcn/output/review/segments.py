"""The segments that a page starts with: our prediction, or the rows of a table laid on the people that they mean."""

import math
import os
from bisect import bisect_right
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from stgcn.datasets.clips import NO_ID
from stgcn.datasets.excerpts import people_meant
from stgcn.datasets.table import Excerpt
from stgcn.labels import UNKNOWN, label_key
from stgcn.timeline.results import Result, Segment
from stgcn.tracks.recording import Tracks


def predicted_segments(result: Result) -> list[dict[str, Any]]:
    return [
        {"person": person.id, "start": part.start, "end": part.end, "label": part.label, "score": part.score}
        for person, part in result.segments_by_start()
        if part.end > part.start
    ]


def given_segments(
    excerpts: Sequence[Excerpt], tracks: Tracks, result: Result, labels: Collection[str]
) -> list[dict[str, Any]]:
    """Each keeps its row as `given`, which is what is saved until it is moved. `labels` are those of the weights."""
    known = {label_key(label) for label in (*labels, UNKNOWN)}
    predictions = {person.id: person.segments for person in result.people}
    in_order = sorted(excerpts, key=lambda excerpt: excerpt.start)

    segments = []
    for excerpt, (person, _) in zip(in_order, people_meant(in_order, tracks)):
        can_be_scored = person != NO_ID and label_key(excerpt.label or "") in known
        segments.append(
            {
                "person": person,
                "start": excerpt.start,
                "end": min(excerpt.end, result.duration),
                "label": excerpt.label or "",
                "score": _agreement(excerpt, predictions[person]) if can_be_scored else None,
                "split": excerpt.split,
                "subject": excerpt.subject,
                "given": _who_and_when(excerpt),
            }
        )
    return segments


def table_row(excerpt: Excerpt) -> dict[str, Any]:
    """The cells that say the same from any folder; None for an empty one."""
    described = {"label": excerpt.label, "split": excerpt.split, "subject": excerpt.subject}
    return {"video": table_path(excerpt.file), **described, **_who_and_when(excerpt)}


def table_path(video: Path) -> str:
    """Absolute, since the browser chooses where a table goes. Links stay, as a folder's name may give a split."""
    absolute = Path(os.path.normpath(video.absolute()))
    return str(absolute if absolute.resolve() == video.resolve() else video.resolve())


def _who_and_when(excerpt: Excerpt) -> dict[str, Any]:
    end = excerpt.end if excerpt.end < math.inf else None
    is_whole_video = not excerpt.start and end is None
    x, y = (_cell(coordinate) for coordinate in excerpt.place or (None, None))
    return {"person": excerpt.person, "start": None if is_whole_video else excerpt.start, "end": end, "x": x, "y": y}


def _cell(number: float | None) -> float | str | None:
    """JSON has no infinity, which a table may have."""
    return number if number is None or math.isfinite(number) else str(number)


def _agreement(excerpt: Excerpt, predicted: list[Segment]) -> float | None:
    """The prediction's mean score over the row, counted as 0 wherever it has another label."""
    key = label_key(excerpt.label or "")
    seconds = 0.0
    weighted_score = 0.0
    for index in range(bisect_right(predicted, excerpt.start, key=lambda part: part.end), len(predicted)):
        part = predicted[index]
        if part.start >= excerpt.end:
            break
        shared = min(part.end, excerpt.end) - max(part.start, excerpt.start)
        seconds += shared
        if label_key(part.label) == key:
            weighted_score += shared * part.score
    return round(weighted_score / seconds, 4) if seconds else None
