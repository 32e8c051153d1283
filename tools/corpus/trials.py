"""Reading the motion capture collections, one trial at a time."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from stgcn.figure.body import HEAD
from stgcn.skeleton.catalogue import get_layout
from tools.corpus.kinematics import Kinematics

COLLECTIONS = ("cmu", "hdm05", "accad")
_BROKEN = ("20_10", "28_01", "87_04", "111_06", "144_01", "144_02")
_FEWEST_FRAMES = 16
_HEAD_TO_FACE = 0.04  # metres: BlazePose's head is nearer the face than motion capture's


@dataclass(frozen=True)
class Segment:
    """The frames in which one exercise of a routine is done."""

    exercise: str
    start: int
    end: int


@dataclass(frozen=True)
class Trial:
    """One take of motion capture."""

    source: str
    name: str
    subject: str
    points: np.ndarray
    """(frames, 13, 3), in metres."""
    description: str
    """The collection's own words, in lower case."""
    category: str
    """From `trial_labels.csv`, which lists the trials that show a single action."""
    segments: list[Segment]
    """From `mocap6_segments.csv`, which divides six exercise routines."""

    @cached_property
    def body(self) -> Kinematics:
        return Kinematics(self.points)

    def says(self, pattern: str) -> bool:
        """Whether the regular expression is found in the description or the category."""
        return bool(re.search(pattern, f"{self.description} | {self.category}"))

    def described_as(self, pattern: str) -> bool:
        """Whether it is found in the description alone."""
        return bool(re.search(pattern, self.description))


def read_trials(folder: Path) -> Iterator[Trial]:
    """The usable trials of every collection in `folder`."""
    categories = {row["trial"]: row["label"] for row in _rows(folder / "trial_labels.csv")}
    segments: dict[str, list[Segment]] = {}
    for row in _rows(folder / "mocap6_segments.csv"):
        segment = Segment(row["label"], int(row["start_frame"]), int(row["end_frame"]))
        segments.setdefault(row["trial"], []).append(segment)

    for source in COLLECTIONS:
        arrays = dict(np.load(folder / f"{source}.npz"))
        takes = np.split(_world_points(arrays), arrays["offsets"][1:-1])
        for index, name in enumerate(arrays["trial"].tolist()):
            if name in _BROKEN or len(takes[index]) < _FEWEST_FRAMES:
                continue
            yield Trial(
                source=source,
                name=name,
                subject=str(arrays["subject"][index]),
                points=takes[index],
                description=str(arrays["description"][index]).lower(),
                category=categories.get(name, ""),
                segments=segments.get(name, []),
            )


def _world_points(arrays: dict[str, np.ndarray]) -> np.ndarray:
    """(frames, 13, 3): a collection's trials, end to end. It stores joints relative to the root."""
    joint_names = arrays["joint_names"].tolist()
    columns = [joint_names.index(joint) for joint in get_layout("body13").joints]
    points = arrays["joints"][:, columns].astype(np.float32) + arrays["root"][:, None]
    forwards = arrays["head_axes"][:, 0]
    points[:, HEAD] += _HEAD_TO_FACE * forwards
    return points


def _rows(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text(encoding="utf-8").splitlines()))
