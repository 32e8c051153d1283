"""Labelling motion capture: a trial's description says what to look for, and kinematics say when it happens."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tools.corpus import finders
from tools.corpus.entries import Action, Kind
from tools.corpus.kinds import KINDS
from tools.corpus.labels import ACTIONS, TABLE
from tools.corpus.motion import Motion
from tools.corpus.trials import Trial, read_trials

_FEWEST_FRAMES = 18
_MEDLEY = "vignettes|walk.*,.*,"  # a trial of many things in a row, which is of no one kind

Found = tuple[Action | None, np.ndarray]
"""A clip, and what it shows, if that is in the table."""


def motions(folder: Path) -> Iterator[Motion]:
    """Every clip that the table's labels and kinds find in the collections in `folder`."""
    for trial in read_trials(folder):
        for number, (action, points) in enumerate(_clips_of(trial)):
            if action and len(points) >= _FEWEST_FRAMES:
                performer = f"{trial.source}{trial.subject}"
                name = f"{trial.source}/{trial.name}/{number}"
                yield Motion(action.name, points, trial.source, performer, name)


def _clips_of(trial: Trial) -> list[Found]:
    if trial.segments:
        return _in_segments(trial)
    return _of_labels(trial) + _of_its_kind(trial)


def _in_segments(trial: Trial) -> list[Found]:
    found: list[Found] = []
    for segment in trial.segments:
        action = next((action for action in ACTIONS if segment.exercise in action.segments), None)
        find = action.segments[segment.exercise] if action else finders.throughout
        part = replace(trial, points=trial.points[segment.start : segment.end])
        found += [(action, clip) for clip in find(part)]
    return found


def _of_labels(trial: Trial) -> list[Found]:
    found: list[Found] = []
    for label in TABLE.values():
        for search in label.mocap:
            if search.covers(trial):
                found += [(label, clip) for clip in search.find(trial)]
    return found


def _of_its_kind(trial: Trial) -> list[Found]:
    kind = _kind_of(trial)
    if kind is None or trial.says(_MEDLEY):
        return []
    return [(kind, clip) for clip in kind.find(trial)]


def _kind_of(trial: Trial) -> Kind | None:
    for kind in KINDS:
        if kind.described_as and trial.described_as(kind.described_as):
            return kind
    return None
