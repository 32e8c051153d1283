"""The one store: every clip's rows in one memory-mapped file, with no padding, and a JSON index beside it."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stgcn.datasets.clips import Dataset, Skipped, parsing
from stgcn.datasets.packing import pack
from stgcn.datasets.recordings import StoredRecording, read_recordings
from stgcn.datasets.rows import DTYPE
from stgcn.errors import InputError, WriteError
from stgcn.files import PathLike, atomic
from stgcn.skeleton.layout import Layout, from_version_1
from stgcn.skeleton.sequence import RATE, Skeletons
from stgcn.tracks.recording import Tracks

FORMAT_VERSION = 2
INDEX = "stgcn-dataset.json"
_ROWS = "keypoints.f32"
_INCOMING = "stgcn-incoming"
"""Two files cannot be replaced in one step. So a new store first appears whole in this subfolder, and from then on a
file that is still there counts in place of the one outside."""
_COLUMNS = {
    "names": object,
    "targets": np.int64,
    "splits": object,
    "groups": object,
    "frames": np.int64,
    "people": np.int64,
    "weights": np.float64,
    "digests": object,
}


@dataclass(frozen=True, eq=False)
class Store:
    """The arrays from `names` on have an entry for each clip."""

    path: Path
    format: str
    protocol: str | None
    timed: bool
    layout: Layout
    labels: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    used: tuple[str, ...]
    """How the source was read, in lines for the user."""
    inferred: tuple[str, ...]
    """More such lines, on what was worked out to be other than the plain default."""
    left_out: tuple[str, ...]
    """What the source has and the store lacks, besides the `skipped` clips."""
    has_neighbours: bool
    partly_labelled: bool
    """These two are as in `Dataset`."""
    recordings: tuple[StoredRecording, ...]
    rows: np.ndarray
    """(rows, joints, channels): clip after clip and then track after track; frame after frame; person after person."""
    names: np.ndarray
    targets: np.ndarray
    """An index into `labels`, or -1 for a clip with none."""
    splits: np.ndarray
    groups: np.ndarray
    frames: np.ndarray
    """0 for a video in which nobody was found."""
    people: np.ndarray
    weights: np.ndarray
    digests: np.ndarray

    @staticmethod
    def is_at(path: Path) -> bool:
        return _current(path, INDEX).is_file()

    @classmethod
    def open(cls, path: PathLike) -> "Store":
        folder = Path(path)
        with parsing(folder, "a preprocessed dataset"):
            index = _migrated(json.loads(_current(folder, INDEX).read_bytes()), folder)
            layout = Layout.from_dict("layout", index["layout"])
            labels = tuple(map(str, index["labels"]))
            columns = {name: np.array(index["clips"][name], kind) for name, kind in _COLUMNS.items()}
            _check_columns(columns, len(labels))
            if index["dims"] not in (2, 3):
                raise ValueError("it is neither 2D nor 3D")
            clip_rows = int(columns["frames"] @ columns["people"])
            recordings, row_count = read_recordings(index.get("recordings", []), len(columns["names"]), clip_rows)
            shape = (row_count, len(layout), index["dims"] + 1)
            return cls(
                path=folder,
                format=index["format"],
                protocol=index["protocol"],
                timed=index["timed"],
                layout=layout,
                labels=labels,
                skipped=tuple(Skipped(*entry) for entry in index["skipped"]),
                used=tuple(map(str, index.get("used", ()))),
                inferred=tuple(map(str, index.get("inferred", ()))),
                left_out=tuple(map(str, index.get("left_out", ()))),
                has_neighbours=bool(index.get("has_neighbours")),
                partly_labelled=bool(index.get("partly_labelled")),
                recordings=tuple(recordings),
                rows=_mapped(_current(folder, _ROWS), shape),
                **columns,
            )

    def close(self) -> None:
        """Let go of the rows, which are unmapped once no view of them is left. Windows cannot delete a mapped file."""
        object.__setattr__(self, "rows", np.empty((0, *self.rows.shape[1:]), DTYPE))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def dims(self) -> int:
        return self.rows.shape[-1] - 1

    @property
    def unreadable(self) -> tuple[str, ...]:
        return tuple(skipped.name for skipped in self.skipped if skipped.failed)

    def skeletons(self, clip: int) -> Skeletons:
        """A view of one clip."""
        first_row = self.frames[:clip] @ self.people[:clip]
        return self._view(first_row, self.frames[clip], self.people[clip], start=0.0)

    def tracks(self, recording: StoredRecording) -> Tracks:
        """Views of everybody in a recording."""
        people = {}
        for id, track in recording.tracks.items():
            people[id] = self._view(recording.first_rows[id], track.frames, track.people, track.start).person(0)
        return Tracks(people, recording.duration, self.layout)

    def _view(self, first_row: int, frames: int, people: int, start: float) -> Skeletons:
        keypoints = self.rows[first_row : first_row + frames * people].reshape(frames, people, *self.rows.shape[1:])
        return Skeletons(np.asarray(keypoints), start + np.arange(frames) / RATE, self.layout)

    def repeated(self) -> list[list[int]]:
        """The sets of clips that have identical keypoints, yet stand in different splits."""
        alike = defaultdict(list)
        for clip in np.flatnonzero(self.frames).tolist():
            alike[self.digests[clip]].append(clip)
        return [clips for clips in alike.values() if len({self.splits[clip] or "train" for clip in clips}) > 1]


def write_store(
    dataset: Dataset, path: Path, source: object, infer_bones: bool = False, up: str | None = None
) -> Store:
    """Stream `dataset` to the folder `path`. Whatever goes wrong, that holds what it did before or the whole new store.

    `source` is what messages call the dataset. `infer_bones` replaces the layout's bones by those that the motion
    shows. `up` is the direction to turn upright, or `AUTO` to ask the bodies; by default the clips are upright already.
    """
    exists = path.is_dir()
    if exists:
        _move_in(path)
    with atomic(path / _INCOMING if exists else path) as folder:
        folder.mkdir()
        index = {"version": FORMAT_VERSION} | pack(dataset, folder / _ROWS, source, infer_bones, up)
        (folder / INDEX).write_text(json.dumps(index), encoding="ascii")
    with suppress(WriteError):  # as when somebody has the old rows mapped on Windows; the new store counts anyway
        _move_in(path)
    return Store.open(path)


def _current(folder: Path, name: str) -> Path:
    incoming = folder / _INCOMING / name
    return incoming if incoming.is_file() else folder / name


def _move_in(folder: Path) -> None:
    """Put an incoming store's files in their places."""
    incoming = folder / _INCOMING
    if not incoming.is_dir():
        return
    try:
        for name in _ROWS, INDEX:
            if (incoming / name).exists():
                (incoming / name).replace(folder / name)
        incoming.rmdir()
    except OSError as error:
        raise WriteError(f"{folder}: cannot be written: {error.strerror}") from None


def _migrated(index: dict[str, Any], folder: Path) -> dict[str, Any]:
    if index["version"] > FORMAT_VERSION:
        raise InputError(folder, f"written by a later release (format {index['version']}); upgrade stgcn")
    if index["version"] == 1:
        return index | {"layout": from_version_1(index["layout"])}
    return index


def _check_columns(columns: dict[str, np.ndarray], classes: int) -> None:
    are_alike = len({column.shape for column in columns.values()}) == 1
    are_counts = columns["frames"].min() >= 0 and columns["people"].min() >= 0
    are_classes = columns["targets"].min() >= -1 and columns["targets"].max() < classes
    if not (are_alike and are_counts and are_classes):
        raise ValueError("its index is inconsistent")


def _mapped(file: Path, shape: tuple[int, int, int]) -> np.ndarray:
    if file.stat().st_size != DTYPE.itemsize * np.prod(shape):
        raise ValueError(f"{file.name} has the wrong size")
    if not shape[0]:
        return np.zeros(shape, DTYPE)  # an empty file cannot be mapped
    return np.memmap(file, DTYPE, "c", shape=shape)  # copy on write, since torch wants arrays that it may change
