"""Kills, full disks, hostile files and the network."""

import io
import json
import os
import pickle
import random
import shutil
import subprocess
import sys
import tarfile
import time
import tracemalloc
import zipfile

import numpy as np
import pytest
import yaml

import stgcn
from stgcn.datasets.store import Store
from stgcn.errors import StgcnError
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip
from stgcn.video.reader import read_frames
from tests.support import QUICK, finish, require, start, wait_for
from tools import fuzz
from tools.benchmark.inputs import ntu_files

POSIX = pytest.mark.skipif(os.name != "posix", reason="needs resource limits")


def kill_when(process, condition, seed):
    wait_for(lambda: condition() or process.poll() is not None)
    time.sleep(random.Random(seed).uniform(0, 0.15))
    process.kill()
    assert finish(process).status != 0, "it finished before it could be killed"


def with_room_for(size):
    """No file can grow past `size`, as on a disk that is full."""
    import resource

    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.fixture
def training(gestures, tmp_path):
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(QUICK | {"steps": 250}))
    return "train", gestures.path, "--config", tmp_path / "c.yaml", "--device", "cpu", "--resume", "--output"


def test_a_run_killed_twice_ends_with_the_weights_of_an_unbroken_one(training, tmp_path):
    metrics = tmp_path / "broken/metrics.csv"
    for reports in 3, 11:
        kill_when(
            start(*training, tmp_path / "broken"),
            lambda n=reports: metrics.exists() and metrics.read_text().count("\n") > n,
            reports,
        )
        assert not (tmp_path / "broken/model.safetensors").exists()
    for name in "broken", "whole":
        assert finish(start(*training, tmp_path / name)).status == 0
    assert (tmp_path / "broken/model.safetensors").read_bytes() == (tmp_path / "whole/model.safetensors").read_bytes()


def test_a_killed_preprocess_leaves_no_store_and_runs_again(tmp_path):
    source, out = ntu_files(tmp_path / "in", 500), tmp_path / "out/store"
    kill_when(start("preprocess", source, out), lambda: list(out.parent.glob(".*/*")), 0)
    assert not out.exists()
    assert len(stgcn.preprocess(source, out)) == 500 and [path.name for path in out.parent.iterdir()] == ["store"]


def test_a_killed_save_leaves_the_old_file_and_runs_again(cli, tmp_path):
    video, saved = draw_clip(tmp_path / "a.mp4", [Actor(moves.waving)], 6, (1280, 720)), tmp_path / "out/a.mp4"
    saved.parent.mkdir()
    saved.write_text("old")
    arguments = "classify", video, "--save", saved, "--overwrite"
    kill_when(start(*arguments), lambda: list(saved.parent.glob(".*")), 1)
    assert saved.read_text() == "old"
    assert cli(*arguments).status == 0 and len(read_frames(saved)) == 180 and list(saved.parent.iterdir()) == [saved]


@POSIX
@pytest.mark.parametrize("job", ["preprocess", "train", "save"])
def test_a_full_disk_is_reported_and_running_again_completes(cli, job, training, jacks, tmp_path):
    out = tmp_path / "out"
    arguments, result = {
        "preprocess": (("preprocess", ntu_files(tmp_path, 20), out), out),
        "train": ((*training, out), out / "model.safetensors"),
        "save": (("classify", jacks, "--save", out / "a.mp4"), out / "a.mp4"),
    }[job]
    outcome = finish(start(*arguments, **with_room_for(20_000)))
    assert outcome.status == 1 and "cannot be written" in outcome.err and "Traceback" not in outcome.err
    assert not result.exists() and not list(tmp_path.rglob("*.partial*"))
    assert cli(*arguments).status == 0 and result.exists()


def test_damaged_stores_are_refused(gestures, tmp_path):
    for number, (name, change) in enumerate(
        [
            ("keypoints.f32", lambda content: content[:-12]),
            ("stgcn-dataset.json", lambda content: content[:500]),
            ("stgcn-dataset.json", lambda content: json.dumps(json.loads(content) | {"version": 9}).encode()),
            ("stgcn-dataset.json", lambda content: json.dumps(json.loads(content) | {"labels": ["a"]}).encode()),
        ]
    ):
        copy = shutil.copytree(gestures.path, tmp_path / str(number))
        (copy / name).write_bytes(change((copy / name).read_bytes()))
        with pytest.raises(StgcnError, match=str(copy)):
            Store.open(copy)


def test_a_damaged_pose_cache_is_made_again(jacks, tmp_path, cache):
    (tmp_path / "in/a").mkdir(parents=True)
    shutil.copy(jacks, tmp_path / "in/a")
    first = stgcn.preprocess(tmp_path / "in", tmp_path / "first")
    for file in cache.glob("poses/*/*.npz"):
        file.write_bytes(file.read_bytes()[:300])
    assert stgcn.preprocess(tmp_path / "in", tmp_path / "second").digests == first.digests


class Calls:
    def __reduce__(self):
        return os.mkdir, ("it-ran",)


def endless_zip(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("S001C001P001R001A001.skeleton", "w") as file,
    ):
        for _ in range(300):
            file.write(bytes(1 << 20))


def endless_tar(path):
    member = tarfile.TarInfo("a01_s01_e00_v01.json")
    member.size = 1 << 40
    path.write_bytes(member.tobuf() + bytes(4096))


def billion_frames(path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": (10**9, 17, 2)})
    path.write_bytes(header.getvalue())


def escaping_tar(path):
    path.write_bytes(tarfile.TarInfo("../outside.npy").tobuf() + bytes(4096))


HOSTILE = {
    "S001C001P001R001A001.skeleton": (lambda path: path.write_text("1000000000\n0\n"), "1,000,000,000 frames"),
    "a.npy": (billion_frames, "1,000,000,000 frames"),
    "k.json": (
        lambda path: path.write_text(json.dumps({"data": [{"frame_index": i, "skeleton": []} for i in (0, 10**9)]})),
        "frames is outside",
    ),
    "a.zip": (endless_zip, "outside the limit"),
    "a.tar": (endless_tar, "outside the limit"),
    "b.tar": (escaping_tar, "outside the destination"),
    "calls.pkl": (lambda path: path.write_bytes(pickle.dumps(Calls())), "names .*mkdir"),
    "objects.pkl": (lambda path: path.write_bytes(pickle.dumps(np.array([None]))), "array of object"),
    "memo.pkl": (lambda path: path.write_bytes(b"\x80\x04]r\xff\xff\xff\x7f."), "not a PYSKL"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_files_are_refused_in_little_memory(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write, words = HOSTILE[name]
    write(tmp_path / name)
    tracemalloc.start()
    with pytest.raises(StgcnError, match=f"{name}.*{words}"):
        stgcn.preprocess(name, "out")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6 and [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("joints: " + "[" * 200_000, "nested more than"),
        ("joints:\n" + "- " * 100_000, "nested more than"),
        ("joints: [a, b, c]\nbones: {a: b, a: c}", "'a' is given twice"),
    ],
    ids=["brackets", "dashes", "twice"],
)
def test_yaml_that_would_take_long_or_lose_a_line_is_refused(tmp_path, text, words):
    (tmp_path / "l.yaml").write_text(text)
    with pytest.raises(StgcnError, match=words):
        stgcn.get_layout(tmp_path / "l.yaml")


@pytest.mark.parametrize("reader", fuzz.READERS)
def test_mangled_files_give_a_result_or_a_clear_error(tmp_path, reader):
    assert fuzz.failures(reader, tmp_path, range(40)) == []


def test_no_command_on_local_files_opens_a_connection(jacks, tmp_path):
    """Under strace, so that the native libraries are watched as well as Python."""
    require(shutil.which("strace"), "needs strace")
    for label in "ab":
        (tmp_path / "in" / label).mkdir(parents=True)
        shutil.copy(jacks, tmp_path / "in" / label)
    commands = [
        "classify in --save saved",
        "classify in/a --pose mediapipe",
        "webcam in/a/jacks.mp4 --no-window",
        "preprocess in store",
        "train store --output run --epochs 2",
        "evaluate in --weights run --output report",
        "explain in/a/jacks.mp4 --output page.html",
        "export --weights run model.onnx",
        "demo",
    ]
    code = f"from stgcn.cli.main import main; assert not any(main(command.split()) for command in {commands})"
    trace = ["strace", "-f", "--seccomp-bpf", "-o", "trace", "-e", "trace=connect,sendto,sendmsg,execve"]
    subprocess.run([*trace, sys.executable, "-c", code], cwd=tmp_path, check=True, capture_output=True)
    calls = (tmp_path / "trace").read_text()
    assert "execve" in calls and "AF_INET" not in calls
