"""What the fuzzer tries: for each kind of file that we read, a small valid sample and the call that reads it."""

import io
import json
import pickle
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy.io import savemat

import stgcn
from stgcn.datasets.label_files import read_labels
from stgcn.datasets.store import Store
from stgcn.datasets.summary import summary
from stgcn.datasets.table import read_table
from stgcn.figure.clip import DEMO, draw_clip
from stgcn.skeleton.catalogue import get_layout
from stgcn.training.config import read_config
from stgcn.video.reader import Video
from tools.benchmark.inputs import skeleton_text

Files = dict[str, bytes]
"""Contents, by file name."""

_POINTS = np.random.default_rng(0).random((4, 2, 25, 3)).round(3) + 2  # (frames, people, joints, 3)
_NTU_CLIP = "S001C001P001R001A001"
_STORED = Path(__file__).parents[1] / "tests" / "stored" / "1"


class Reader(NamedTuple):
    sample: Callable[[], Files]
    read: Callable[[Path], object]
    """Is given a folder that holds the sample's files."""


def _ntu() -> Files:
    frames = [dict(enumerate(people)) for people in _POINTS]
    return {f"{_NTU_CLIP}.skeleton": skeleton_text(frames).encode()}


def _zipped_ntu() -> Files:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _ntu().items():
            archive.writestr(name, content)
    return {"a.zip": file.getvalue()}


def _pyskl() -> Files:
    coco = _POINTS[:1, :, :17]  # read as one person in two frames
    clip = {"frame_dir": "a", "label": 1, "keypoint": coco[..., :2], "keypoint_score": coco[..., 2]}
    return {"d.pkl": pickle.dumps({"split": {"train": ["a"]}, "annotations": [clip]})}


def _arrays() -> Files:
    clips = _POINTS.transpose(3, 0, 2, 1)[None]  # (clips, 3, frames, joints, people)
    file = io.BytesIO()
    np.save(file, clips.astype(np.float16))
    return {"train_data.npy": file.getvalue(), "train_label.pkl": pickle.dumps(([_NTU_CLIP], [0]))}


def _npz() -> Files:
    clips = _POINTS.reshape(1, len(_POINTS), -1)  # (clips, frames, people x joints x 3)
    one_hot_labels = np.array([[1.0, 0.0]])
    file = io.BytesIO()
    np.savez(file, x_train=clips, y_train=one_hot_labels)
    return {"d.npz": file.getvalue()}


def _openpose() -> Files:
    person = {"pose_keypoints_2d": _POINTS[0, 0].ravel().tolist()}
    return {"a_0_keypoints.json": json.dumps({"people": [person]}).encode()}


def _kinetics() -> Files:
    person = {"pose": _POINTS[0, 0, :18, :2].ravel().tolist(), "score": [1] * 18}
    frames = [{"frame_index": index, "skeleton": [person]} for index in (1, 2)]
    return {"k.json": json.dumps({"data": frames, "label": "a"}).encode()}


def _utd_mhad() -> Files:
    clip = _POINTS[:, 0, :20].transpose(1, 2, 0)  # (joints, 3, frames)
    file = io.BytesIO()
    savemat(file, {"d_skel": clip})
    return {"a1_s1_t1_skeleton.mat": file.getvalue()}


def _table() -> Files:
    return {"a.csv": b"video;label;start;end;split\r\na.mp4;walk;1,5;1:05.2;train\r\n"}


def _boris_aggregated() -> Files:
    observation = "o,player #1:C:/v/a.mp4;C:/v/b.mp4|player #2:c.mp4,1.5,10.000;8.000;9.000"
    rows = [
        "Observation id,Source,Time offset (s),Media duration (s),Subject,Behavior,Behavior type,Start (s),Stop (s)",
        f"{observation},Ann,walk,STATE,2.000,14.000",
        f"{observation},No focal subject,clap,POINT,3.000,3.000",
    ]
    return {"a.csv": "\r\n".join(rows).encode(), "a.mp4": b""}


def _boris_tabular() -> Files:
    rows = [
        "Observation id,o",
        "Player #1,/v/a.mp4",
        "Time offset (s),-1.0",
        "Time,Media file path,Total length,Subject,Behavior,Modifier 1,Status",
        "1.000,/v/a.mp4,9.000,1,walk,fast,START",
        "2.500,/v/a.mp4,9.000,1,walk,fast,STOP",
    ]
    return {"a.csv": "\r\n".join(rows).encode(), "a.mp4": b""}


def _elan() -> Files:
    document = """<?xml version="1.0" encoding="UTF-8"?>
    <ANNOTATION_DOCUMENT VERSION="3.0"><HEADER TIME_UNITS="milliseconds">
    <MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/my%20v/a.mp4" RELATIVE_MEDIA_URL="./a.mp4" TIME_ORIGIN="500"/></HEADER>
    <TIME_ORDER><TIME_SLOT TIME_SLOT_ID="ts1" TIME_VALUE="100"/><TIME_SLOT TIME_SLOT_ID="ts2" TIME_VALUE="900"/>
    <TIME_SLOT TIME_SLOT_ID="ts3"/></TIME_ORDER>
    <TIER TIER_ID="segments" PARTICIPANT="Ann">
    <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts2">
    <ANNOTATION_VALUE/></ALIGNABLE_ANNOTATION></ANNOTATION>
    <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a2" TIME_SLOT_REF1="ts2" TIME_SLOT_REF2="ts3">
    <ANNOTATION_VALUE/></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
    <TIER TIER_ID="gesture" PARENT_REF="segments"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a3" ANNOTATION_REF="a1">
    <ANNOTATION_VALUE>wave</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER></ANNOTATION_DOCUMENT>"""
    return {"a.eaf": document.encode()}


def _layout() -> Files:
    return {"l.yaml": b"joints: [a, b, c]\nbones: {a: b}\nmirror: [[a, c]]\nparts: {p: [a]}\n"}


def _config() -> Files:
    return {"c.yaml": b"size: base\nlearn: [free]\nbatch: 16\nlearning_rate: 0.1\nmirror: auto\n"}


def _store() -> Files:
    return {file.name: file.read_bytes() for file in (_STORED / "dataset").iterdir()}


def _weights() -> Files:
    return {"model.safetensors": (_STORED / "model.safetensors").read_bytes()}


def _videos() -> Files:
    with TemporaryDirectory() as scratch:
        clips = [draw_clip(Path(scratch, name), DEMO, seconds=0.2, size=(64, 48)) for name in ("a.mp4", "a.mkv")]
        return {clip.name: clip.read_bytes() for clip in clips}


def _preprocess(folder: Path) -> None:
    summary(stgcn.preprocess(folder, folder / ".out"))


def _decode(folder: Path) -> None:
    for file in folder.iterdir():
        with Video.file(file) as video:
            for picture in video.pictures(threads=1):
                assert picture.frame.image.size


READERS = {
    "ntu": Reader(_ntu, _preprocess),
    "zip": Reader(_zipped_ntu, _preprocess),
    "pyskl": Reader(_pyskl, _preprocess),
    "arrays": Reader(_arrays, _preprocess),
    "npz": Reader(_npz, _preprocess),
    "openpose": Reader(_openpose, _preprocess),
    "kinetics": Reader(_kinetics, _preprocess),
    "benchmarks": Reader(_utd_mhad, _preprocess),
    "table": Reader(_table, lambda folder: read_table(folder / "a.csv")),
    "boris": Reader(_boris_aggregated, lambda folder: read_labels(folder / "a.csv")),
    "boris-tabular": Reader(_boris_tabular, lambda folder: read_labels(folder / "a.csv")),
    "elan": Reader(_elan, lambda folder: read_labels(folder / "a.eaf")),
    "layout": Reader(_layout, lambda folder: get_layout(folder / "l.yaml")),
    "config": Reader(_config, lambda folder: read_config(folder / "c.yaml")),
    "store": Reader(_store, lambda folder: summary(Store.open(folder))),
    "weights": Reader(_weights, stgcn.Model.load),
    "video": Reader(_videos, _decode),
}
