"""Mangle a valid file of each kind that we read, and report anything but a result or a clear error.

python -m tools.fuzz [READER...] --seconds 600
"""

import argparse
import io
import json
import pickle
import random
import re
import shutil
import time
import traceback
import warnings
import zipfile
from collections.abc import Callable, Iterable
from itertools import count, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.io import savemat

import stgcn
from stgcn.datasets.store import Store
from stgcn.datasets.summary import summary
from stgcn.datasets.table import read_table
from stgcn.errors import StgcnError
from stgcn.skeleton.catalogue import get_layout
from tools.benchmark.inputs import skeleton_text

Files = dict[str, bytes]
_POINTS = np.random.default_rng(0).random((4, 2, 25, 3)).round(3) + 2
_NTU = "S001C001P001R001A001"
_WORDS = b'0 -1 1e999 nan 1000000000 99999999999999999999 null [] {} "" true [[]] - : , \xff'.split()
_SLOW = 2.0


def _written(write: Callable[[io.BytesIO], object]) -> bytes:
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def _ntu() -> bytes:
    return skeleton_text([dict(enumerate(frame)) for frame in _POINTS]).encode()


def _zipped(file: io.BytesIO) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"{_NTU}.skeleton", _ntu())


def _json(content: Any) -> bytes:
    return json.dumps(content).encode()


def _pyskl() -> Files:
    clip = {"frame_dir": "a", "label": 1, "keypoint": _POINTS[:1, :, :17, :2], "keypoint_score": _POINTS[:1, :, :17, 2]}
    return {"d.pkl": pickle.dumps({"split": {"train": ["a"]}, "annotations": [clip]})}


def _arrays() -> Files:
    array = _written(lambda file: np.save(file, _POINTS.transpose(3, 0, 2, 1)[None].astype(np.float16)))
    return {"train_data.npy": array, "train_label.pkl": pickle.dumps(([_NTU], [0]))}


def _kinetics() -> Files:
    person = {"pose": _POINTS[0, 0, :18, :2].ravel().tolist(), "score": [1] * 18}
    return {"k.json": _json({"data": [{"frame_index": i, "skeleton": [person]} for i in (1, 2)], "label": "a"})}


def _stored(name: str) -> Files:
    path = Path(__file__).parents[1] / "tests" / "stored" / "1" / name
    return {file.name: file.read_bytes() for file in (sorted(path.iterdir()) if path.is_dir() else [path])}


def _video() -> Files:
    from stgcn.figure.clip import DEMO, draw_clip

    with TemporaryDirectory() as scratch:
        return {name: draw_clip(Path(scratch, name), DEMO, 0.2, (64, 48)).read_bytes() for name in ("a.mp4", "a.mkv")}


def _preprocess(folder: Path) -> None:
    summary(stgcn.preprocess(folder, folder / ".out"))


def _decode(folder: Path) -> None:
    from stgcn.video.reader import Video

    for file in folder.iterdir():
        with Video.file(file) as video:
            for picture in video.pictures(threads=1):
                assert picture.frame.image.size


def _config(folder: Path) -> None:
    from stgcn.training.config import read_config

    read_config(folder / "c.yaml")


READERS: dict[str, tuple[Callable[[], Files], Callable[[Path], object]]] = {
    "ntu": (lambda: {f"{_NTU}.skeleton": _ntu()}, _preprocess),
    "zip": (lambda: {"a.zip": _written(_zipped)}, _preprocess),
    "pyskl": (_pyskl, _preprocess),
    "arrays": (_arrays, _preprocess),
    "npz": (
        lambda: {"d.npz": _written(lambda f: np.savez(f, x_train=_POINTS.reshape(1, 4, 150), y_train=np.eye(2)[:1]))},
        _preprocess,
    ),
    "openpose": (
        lambda: {"a_0_keypoints.json": _json({"people": [{"pose_keypoints_2d": _POINTS[0, 0].ravel().tolist()}]})},
        _preprocess,
    ),
    "kinetics": (_kinetics, _preprocess),
    "benchmarks": (
        lambda: {
            "a1_s1_t1_skeleton.mat": _written(lambda f: savemat(f, {"d_skel": _POINTS[:, 0, :20].transpose(1, 2, 0)}))
        },
        _preprocess,
    ),
    "table": (
        lambda: {"a.csv": b"video;label;start;end;split\r\na.mp4;walk;1,5;1:05.2;train\r\n"},
        lambda folder: read_table(folder / "a.csv"),
    ),
    "layout": (
        lambda: {"l.yaml": b"joints: [a, b, c]\nbones: {a: b}\nmirror: [[a, c]]\nparts: {p: [a]}\n"},
        lambda folder: get_layout(folder / "l.yaml"),
    ),
    "config": (
        lambda: {"c.yaml": b"size: base\nlearn: [free]\nbatch: 16\nlearning_rate: 0.1\nmirror: auto\n"},
        _config,
    ),
    "store": (lambda: _stored("dataset"), lambda folder: summary(Store.open(folder))),
    "weights": (lambda: _stored("model.safetensors"), lambda folder: stgcn.Model.load(folder)),
    "video": (_video, _decode),
}


def mangled(content: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.choice((1, 1, 2, 5))):
        start = int(len(content) * rng.random() ** rng.choice((1, 3)))  # headers matter most
        end = start + rng.choice((1, 1, 4, 40))
        kind = rng.randrange(6)
        if kind == 0 and (word := re.compile(rb"[\w.]+").search(content, start)):
            start, end = word.span()
        new = (
            rng.choice(_WORDS),
            rng.randbytes(end - start),
            b"\xff" * (end - start),
            b"",
            content[start:end] * 2,
            b"",
        )[kind]
        content = content[:start] + new + content[end:] * (kind != 5)
    return content


def failures(reader: str, scratch: Path, seeds: Iterable[int]) -> list[str]:
    """One entry for each place in the code that let something other than a clear error out, or took too long."""
    make, read = READERS[reader]
    valid, folder, found = make(), scratch / reader, {}
    for seed in seeds:
        rng = random.Random(seed)
        victim = rng.choice(sorted(valid)) if seed else None  # seed 0 checks that the sample itself is read
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for name, content in valid.items():
            (folder / name).write_bytes(mangled(content, rng) if name == victim else content)
        started = time.process_time()
        try:
            with warnings.catch_warnings(action="ignore"):
                read(folder)
        except Exception as error:
            if not (seed and isinstance(error, StgcnError)):
                place = traceback.extract_tb(error.__traceback__)[-1]
                found[place.filename, place.lineno] = (
                    f"{reader}, seed {seed}: {error!r:.200} at {place.filename}:{place.lineno}"
                )
        if seed and time.process_time() - started > _SLOW:
            found["slow", 0] = f"{reader}, seed {seed}: took {time.process_time() - started:.0f} s"
    return list(found.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", default=list(READERS))
    parser.add_argument("--seconds", type=float, default=600, help="for each reader")
    arguments = parser.parse_args()
    for reader in arguments.readers:
        seeds, deadline = count(), time.monotonic() + arguments.seconds
        with TemporaryDirectory() as scratch:
            found = failures(reader, Path(scratch), takewhile(lambda _: time.monotonic() < deadline, seeds))  # noqa: B023
        print(f"{reader}: {next(seeds) - 1} files, {len(found)} failures", *found, sep="\n", flush=True)


if __name__ == "__main__":
    main()
