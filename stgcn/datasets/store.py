"""The one store: every clip's rows in one memory-mapped file, with no padding, and a JSON index beside it."""

import hashlib
import json
import re
import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from stgcn.datasets.clips import Dataset, Skipped, parsing
from stgcn.errors import StgcnError
from stgcn.files import PathLike, atomic
from stgcn.labels import label_key
from stgcn.limits import check_limit
from stgcn.parallel import progress
from stgcn.skeleton.layout import Layout, from_version_1
from stgcn.skeleton.sequence import RATE, Skeletons

FORMAT_VERSION = 2
_INDEX, _ROWS = "stgcn-dataset.json", "keypoints.f32"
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
    """Arrays with one entry for each clip. A target indexes `labels`, or is -1. A video with nobody has 0 frames."""

    path: Path
    format: str
    protocol: str | None
    timed: bool
    layout: Layout
    labels: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    rows: np.ndarray
    names: np.ndarray
    targets: np.ndarray
    splits: np.ndarray
    groups: np.ndarray
    frames: np.ndarray
    people: np.ndarray
    weights: np.ndarray
    digests: np.ndarray

    @staticmethod
    def is_at(path: Path) -> bool:
        return (path / _INDEX).is_file()

    @classmethod
    def open(cls, path: PathLike) -> "Store":
        folder = Path(path)
        with parsing(folder, "a preprocessed dataset"):
            index = json.loads((folder / _INDEX).read_bytes())
            if index["version"] > FORMAT_VERSION:
                raise StgcnError(f"{folder}: written by a later release (format {index['version']}); upgrade stgcn")
            if index["version"] == 1:
                index["layout"] = from_version_1(index["layout"])
            columns = {name: np.array(index["clips"][name], kind) for name, kind in _COLUMNS.items()}
            layout, labels = Layout.from_dict("layout", index["layout"]), tuple(map(str, index["labels"]))
            frames, people, targets = columns["frames"], columns["people"], columns["targets"]
            shape = int(frames @ people), len(layout), {2: 3, 3: 4}[index["dims"]]
            sound = min(frames.min(), people.min(), targets.min() + 1) >= 0 and targets.max() < len(labels)
            if not sound or {column.shape for column in columns.values()} != {frames.shape}:
                raise ValueError("its index is inconsistent")
            if (folder / _ROWS).stat().st_size != 4 * np.prod(shape):
                raise ValueError(f"{_ROWS} has the wrong size")
            rows = np.memmap(folder / _ROWS, "<f4", "c", shape=shape) if shape[0] else np.zeros(shape, np.float32)
            skipped = tuple(Skipped(*entry) for entry in index["skipped"])
            return cls(
                folder, index["format"], index["protocol"], index["timed"], layout, labels, skipped, rows, **columns
            )

    def close(self) -> None:
        """Let go of the rows, which are unmapped once no view of them is left. Windows cannot delete a mapped file."""
        object.__setattr__(self, "rows", np.empty((0, *self.rows.shape[1:]), np.float32))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def dims(self) -> int:
        return self.rows.shape[-1] - 1

    @property
    def unreadable(self) -> tuple[str, ...]:
        return tuple(skipped.name for skipped in self.skipped if skipped.failed)

    def skeletons(self, clip: int) -> Skeletons:
        start, frames, people = self.frames[:clip] @ self.people[:clip], self.frames[clip], self.people[clip]
        keypoints = self.rows[start : start + frames * people].reshape(frames, people, *self.rows.shape[1:])
        return Skeletons(np.asarray(keypoints), np.arange(frames) / RATE, self.layout)

    def repeated(self) -> list[list[int]]:
        """The sets of clips that have identical keypoints, yet stand in different splits."""
        alike = defaultdict(list)
        for clip in np.flatnonzero(self.frames).tolist():
            alike[self.digests[clip]].append(clip)
        return [clips for clips in alike.values() if len({self.splits[clip] or "train" for clip in clips}) > 1]


def write_store(dataset: Dataset, path: Path, source: object, infer_bones: bool = False) -> Store:
    """Stream `dataset` to `path`, which appears only once it is whole. A store already there is replaced."""
    with atomic(path) as folder:
        folder.mkdir()
        index = _write_rows(dataset, folder / _ROWS, source)
        (folder / _INDEX).write_text(json.dumps(index), encoding="ascii")
        if infer_bones:
            from stgcn.skeleton.bones import inferred_bones

            store = Store.open(folder)
            usable = np.flatnonzero((store.splits != "test") & (store.frames > 1))
            bones = inferred_bones(store.skeletons(clip) for clip in usable[:: len(usable) // 2000 + 1])
            index["layout"] = replace(store.layout, bones=bones).to_dict()
            del store  # Windows cannot rename a folder while a file in it is mapped
            (folder / _INDEX).write_text(json.dumps(index), encoding="ascii")
        if Store.is_at(path):
            for name in _INDEX, _ROWS:
                (path / name).unlink(missing_ok=True)
            for other in path.iterdir():
                shutil.move(other, folder)
        if path.is_dir():
            path.rmdir()
    return Store.open(path)


def _write_rows(dataset: Dataset, file: Path, source: object) -> dict[str, Any]:
    records, skipped = [], []
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    first: Skeletons | None = None
    with file.open("wb") as rows:
        for clip in progress(dataset.clips, total=dataset.count, unit="clip", desc=dataset.format):
            if isinstance(clip, Skipped):
                skipped.append([clip.name, clip.reason, clip.failed])
                continue
            skeletons = clip.skeletons.trimmed().regular()
            if not len(skeletons) and dataset.format != "videos":  # a video with nobody still counts in evaluation
                skipped.append([clip.name, "empty"])
                continue
            first = skeletons if first is None else first
            if (skeletons.layout, skeletons.dims) != (first.layout, first.dims):
                skipped.append([clip.name, f"not {first.layout.name} in {first.dims}D, as the first clip is", True])
                continue
            content = skeletons.keypoints.astype("<f4").tobytes()
            rows.write(content)
            key = label_key(clip.label or "")
            spellings[key][" ".join((clip.label or "").split())] += 1
            digest = hashlib.sha256(content).hexdigest()[:16]
            records.append(
                (clip.name, key, clip.split, clip.group, *skeletons.keypoints.shape[:2], clip.weight, digest)
            )
    if first is None:
        reasons = "; ".join(f"{name}: {reason}" for name, reason, *_ in skipped[:3])
        raise StgcnError(f"{source}: no clip could be read" + (f" ({reasons})" if reasons else ""))
    fixed = {label_key(label): place for place, label in enumerate(dataset.labels)}
    keys = sorted(spellings.keys() - {""}, key=lambda key: (fixed.get(key, len(fixed)), _natural(key)))
    check_limit("classes", len(keys), source)
    columns = dict(zip(_COLUMNS, zip(*records)))
    target = {key: place for place, key in enumerate(keys)}
    return {
        "version": FORMAT_VERSION,
        "format": dataset.format,
        "protocol": dataset.protocol,
        "timed": dataset.timed,
        "layout": first.layout.to_dict(),
        "dims": first.dims,
        "labels": [spellings[key].most_common(1)[0][0] for key in keys],
        "skipped": skipped,
        "clips": columns | {"targets": [target.get(key, -1) for key in columns["targets"]]},
    }


def _natural(text: str) -> str:
    """A key that sorts 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text)
