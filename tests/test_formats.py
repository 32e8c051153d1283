"""Every skeleton format reads to the right clips, labels and splits."""

import json
import pickle
import tarfile
import zipfile

import numpy as np
import pytest

import stgcn
from stgcn.errors import StgcnError
from tools.benchmark.inputs import ntu_files, skeleton_text

RNG = np.random.default_rng(0)
BODY = (RNG.random((25, 3)) * (0.4, 1.6, 0.2) + (0, -0.8, 3)).astype(np.float32)


def walker(frame, x=0.0, pace=0.01):
    return BODY + (x + pace * frame, 0, 0)


def contents(store):
    return {
        name: (store.labels[t] if t >= 0 else None, split)
        for name, t, split in zip(store.names, store.targets, store.splits)
    }


@pytest.fixture
def ntu(tmp_path):
    folder, chair = tmp_path / "nturgb+d_skeletons", BODY * (5, 0.5, 1)
    folder.mkdir()
    clips = {
        "S001C001P001R001A001": [{1: walker(f), 2: chair} | ({3: walker(f, 2)} if f < 5 else {}) for f in range(40)],
        "S002C002P003R001A050": [
            dict([(1, walker(f)), (2, walker(f, 1, -0.02))][:: 1 if f % 2 else -1]) for f in range(40)
        ],
        "S003C003P002R001A120": [{}] * 3 + [{1 + f // 20: walker(f)} for f in range(40)],
        "S001C002P005R002A008": [{}] * 10,
    }
    for name, frames in clips.items():
        (folder / f"{name}.skeleton").write_text(skeleton_text(frames), newline="\r\n")
    return folder


@pytest.mark.parametrize(
    ("protocol", "splits"), [(None, "train test train"), ("xview", "test train train"), ("XSet", "test train test")]
)
def test_ntu_protocols_and_names(ntu, tmp_path, protocol, splits):
    store = stgcn.preprocess(ntu, tmp_path / "out", protocol=protocol)
    assert store.splits.tolist() == splits.split()
    assert store.labels == (
        "drink water",
        "punching/slapping other person",
        "finger-guessing game (playing rock-paper-scissors)",
    )
    reasons = [(skipped.name, skipped.reason) for skipped in store.skipped]
    assert reasons == [("S001C002P005R002A008", "empty, or every confidence is under 0.25")]


def test_ntu_ghosts_go_and_people_stay_apart(ntu, tmp_path):
    store = stgcn.preprocess(ntu, tmp_path / "out")
    assert (store.people.tolist(), store.frames.tolist()) == ([1, 2, 1], [40, 40, 40])
    x = [store.skeletons(clip).keypoints[:, :, 0, 0] - BODY[0, 0] for clip in range(3)]
    steps = 0.01 * np.arange(40)
    assert pytest.approx(np.array([steps, 1 - 2 * steps, steps, steps]), abs=1e-5) == np.hstack(x).T


def test_zips_exclusions_and_own_split_lists(ntu, tmp_path, data):
    (tmp_path / "zips").mkdir()
    for number, file in enumerate(sorted(ntu.iterdir())):
        with zipfile.ZipFile(tmp_path / "zips" / f"{number % 2}.zip", "a", zipfile.ZIP_DEFLATED) as archive:
            archive.write(file, f"nturgb+d_skeletons/{file.name}")
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/Train.txt").write_bytes("s002c002p003r001a050.skeleton\r\n\r\n".encode("utf-16"))
    (tmp_path / "lists/test.txt").write_text("S001C001P001R001A001")
    store = stgcn.preprocess(
        tmp_path / "zips",
        tmp_path / "out",
        splits=tmp_path / "lists",
        exclude=data / "formats/ntu120_missing_skeletons.txt",
    )
    assert dict(zip(store.names, store.splits)) == {"S001C001P001R001A001": "test", "S002C002P003R001A050": "train"}
    assert sorted(skipped.reason for skipped in store.skipped) == ["excluded", "in no split list"]


def test_many_ntu_files_in_worker_processes_with_bad_ones_named(cli, tmp_path):
    folder = ntu_files(tmp_path, 700)
    (folder / "S030C001P001R001A001.skeleton").write_text(skeleton_text([{1: BODY}] * 9)[:-400])
    (folder / "S030C001P001R001A002.skeleton").touch()
    outcome = cli("preprocess", folder, tmp_path / "out")
    assert outcome.status == 1 and "700 clips, 60 classes" in outcome.out and "two splits" in outcome.out
    lines = [line for line in outcome.out.splitlines() if line.startswith("Skipped 1")]
    assert "truncated" in lines[0] and "A001" in lines[0] and "empty" in lines[1] and "S030C001P001R001A002" in lines[1]


@pytest.mark.parametrize("pickling", [2, 4, 5])
def test_pyskl_pickles(tmp_path, pickling):
    large_then_small = np.array([BODY[:17, :2] * 200 + 400, BODY[:17, :2] * 100 + 800])[:, None]
    points = (large_then_small + RNG.random((3, 2, 9, 17, 2))).astype(np.float16)
    scores = RNG.random((3, 2, 9, 17)) + 0.1
    annotations = [
        {"frame_dir": n, "label": np.int64(10 - i), "keypoint": points[i], "keypoint_score": scores[i]}
        for i, n in enumerate("abc")
    ]
    lists = {"xview_train": ["c"], "xview_val": ["a"], "xsub_train": ["a", "b"], "xsub_val": ["c"]}
    (tmp_path / "d.pkl").write_bytes(pickle.dumps({"split": lists, "annotations": annotations}, pickling))
    store = stgcn.preprocess(tmp_path / "d.pkl", tmp_path / "out")
    assert contents(store) == {"a": ("10", "train"), "b": ("9", "train"), "c": ("8", "test")} and store.labels == (
        "8",
        "9",
        "10",
    )
    expected = np.concatenate([points[1], scores[1][..., None]], -1)
    expected[scores[1] < 0.25] = 0
    assert (scores[1] < 0.25).any()
    assert store.skeletons(1).keypoints == pytest.approx(expected.swapaxes(0, 1))
    assert contents(stgcn.preprocess(tmp_path / "d.pkl", tmp_path / "view", protocol="xview")) == {
        "a": ("10", "test"),
        "c": ("8", "train"),
    }


def test_an_ambiguous_joint_count_asks_for_the_layout(cli, tmp_path):
    (tmp_path / "d.pkl").write_bytes(
        pickle.dumps([{"frame_dir": "a", "label": 0, "keypoint": RNG.random((1, 9, 25, 3))}])
    )
    outcome = cli("preprocess", tmp_path / "d.pkl", tmp_path / "out")
    assert outcome.status == 1 and "--layout openpose25 or --layout ntu25" in outcome.err
    assert "has 25 joints" in cli("preprocess", tmp_path / "d.pkl", tmp_path / "out", "--layout", "coco17").err
    assert "ntu25 in 3D" in cli("preprocess", tmp_path / "d.pkl", tmp_path / "out", "--layout", "NTU25").out


def test_st_gcn_arrays_lose_their_padding(tmp_path):
    clip = np.array([walker(frame) for frame in range(20)]).transpose(2, 0, 1)
    array = np.zeros((2, 3, 50, 25, 2), np.float32)
    array[0, :, :20, :, 0], array[1, ..., 0] = clip, np.tile(clip, (1, 3, 1))[:, :50]
    (tmp_path / "xsub").mkdir()
    for number, split in enumerate(("train", "val"), 1):
        np.save(tmp_path / f"xsub/{split}_data_joint.npy", array)
        names = [f"S001C001P00{number}R001A00{action}.skeleton" for action in (1, 3)]
        (tmp_path / f"xsub/{split}_label.pkl").write_bytes(pickle.dumps((names, [0, 2])))
    store = stgcn.preprocess(tmp_path / "xsub", tmp_path / "out")
    assert (store.frames.tolist(), store.people.tolist(), store.labels) == (
        [20] * 4,
        [1] * 4,
        ("drink water", "brushing teeth"),
    )
    assert store.splits.tolist() == ["train", "train", "test", "test"]
    assert store.skeletons(1).keypoints[:, 0, :, :3] == pytest.approx(clip.transpose(1, 2, 0))


def test_ctr_gcn_npz(tmp_path):
    x = np.zeros((2, 30, 2, 25, 3), np.float32)
    x[:, :12, 0], x[1, :12, 1] = BODY, BODY + 1
    x = x.reshape(2, 30, 150)
    np.savez(tmp_path / "d.npz", x_train=x, y_train=np.eye(60)[[4, 5]], x_test=x[:1], y_test=np.eye(60)[[5]])
    store = stgcn.preprocess(tmp_path / "d.npz", tmp_path / "out")
    assert [*contents(store).values()] == [("drop", "train"), ("pickup", "train"), ("pickup", "test")]
    assert (store.frames.tolist(), store.people.tolist()) == ([12] * 3, [1, 2, 1])


def test_openpose_keeps_the_most_prominent_person_whatever_the_order(tmp_path):
    (tmp_path / "in/kick/take").mkdir(parents=True)
    main, small = (np.column_stack([BODY[:, :2] * size + 400 + x, np.ones(25)]) for size, x in ((200, 0), (60, 500)))
    for frame in range(12):
        people = [{"pose_keypoints_2d": pose.ravel().tolist()} for pose in [main, small][:: 1 if frame % 2 else -1]]
        (tmp_path / f"in/kick/take/a_{frame:012}_keypoints.json").write_text(json.dumps({"people": people}))
    store = stgcn.preprocess(tmp_path / "in", tmp_path / "out")
    assert (store.labels, store.layout.name) == (("kick",), "openpose25")
    assert store.skeletons(0).keypoints[:, 0] == pytest.approx(np.tile(main, (12, 1, 1)))


@pytest.mark.parametrize(
    ("folder", "layout", "frames"),
    [("openpose_frames", "openpose25", 89), ("2s-agcn", "openpose18", 147), ("kinetics_skeleton", "openpose18", 147)],
)
def test_users_real_files(data, tmp_path, folder, layout, frames):
    with tarfile.open(data / "formats/samples.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    store = stgcn.preprocess(tmp_path / folder, tmp_path / "out")
    assert (store.layout.name, store.dims, store.frames.tolist(), store.targets.tolist()) == (layout, 2, [frames], [-1])
    clip = store.skeletons(0)
    shoulder, hip = (store.layout.joints.index(joint) for joint in ("left_shoulder", "left_hip"))
    both = clip.seen[..., shoulder] & clip.seen[..., hip]
    assert np.median(clip.keypoints[both][:, hip, 1] - clip.keypoints[both][:, shoulder, 1]) > 10  # pixels, downwards


@pytest.mark.parametrize(
    ("name", "classes", "train", "test", "repeated"),
    [
        ("nw-ucla", 10, 1020, 464, 95),
        ("penn-action", 15, 1258, 1068, 0),
        ("utd-mhad", 27, 431, 430, 0),
        ("sbu", 8, 227, 55, 0),
    ],
)
def test_public_benchmarks(data, tmp_path, name, classes, train, test, repeated):
    store = stgcn.preprocess(data / "benchmarks" / f"{name}.tar.xz", tmp_path / "out")
    counts = [len(store.labels), sum(store.splits == "train"), sum(store.splits == "test"), len(store.repeated())]
    assert counts == [classes, train, test, repeated]
    head, ankle = (np.median(store.rows[:, store.layout.joints.index(joint), 1]) for joint in ("head", "left_ankle"))
    assert (head > ankle) == (store.dims == 3)  # y is up in 3D, and down in pictures


def test_bones_are_inferred_shown_and_trained_on(cli, tmp_path):
    for clip in range(12):
        angles = np.cumsum(RNG.normal(0, 0.05 + 0.3 * (clip % 2), (30, 4)), axis=0).clip(-1, 1)
        tail = np.cumsum(np.stack([np.cos(angles), np.sin(angles)], -1), axis=1)
        (tmp_path / f"in/{clip % 2}").mkdir(parents=True, exist_ok=True)
        np.save(tmp_path / f"in/{clip % 2}/{clip}.npy", tail)
    (tmp_path / "tail.yaml").write_text("joints: [a, b, c, d]")
    outcome = cli("preprocess", tmp_path / "in", tmp_path / "out", "--layout", tmp_path / "tail.yaml")
    assert "Bones: a-b, c-b, d-c" in outcome.out
    assert cli("train", tmp_path / "out", "--output", tmp_path / "run", "--epochs", 3).status == 0
    assert cli("explain", "--weights", tmp_path / "run", "--output", tmp_path / "page.html").status == 0


def test_preprocess_replaces_only_a_store_and_only_when_asked(ntu, tmp_path):
    stgcn.preprocess(ntu, tmp_path / "out")
    (tmp_path / "out/notes.txt").write_text("mine")
    for target, overwrite in (tmp_path / "out", False), (ntu, True):
        with pytest.raises(StgcnError, match="already"):
            stgcn.preprocess(ntu, target, overwrite=overwrite)
    assert stgcn.preprocess(ntu, tmp_path / "out", protocol="xset", overwrite=True).protocol == "xset"
    assert (tmp_path / "out/notes.txt").read_text() == "mine"
