"""Keypoints from other tools: their axes, channels, people and folders, and what is said of them."""

import json
import pickle
import tarfile
import tracemalloc

import numpy as np
import pytest

import stgcn
from stgcn.datasets.summary import skipped_lines, summary
from stgcn.errors import StgcnError, UsageError
from stgcn.figure import moves
from stgcn.skeleton.catalogue import get_layout
from tests.support import BODY, pixels
from tests.test_formats import contents
from tools.benchmark.inputs import skeleton_text

JACKS = pixels(moves.jumping_jacks, 1.5).astype(np.float32)  # (frames, joints, 2)
BYSTANDER = (pixels(moves.standing, 1.5, x=1500) / 2).astype(np.float32)
IN_SPACE = (moves.jumping_jacks(np.arange(45) / 30) + (0.5, 0.2, 3)).astype(np.float32)


def scored(points, score=0.9):
    return np.concatenate([points, np.full((*points.shape[:-1], 1), score, np.float32)], -1)


def on_layout(points, name):
    """With the joints that the 13 cannot give put on the head."""
    return np.stack([joint_in(points, joint) for joint in get_layout(name).joints], 1)


def joint_in(points, name):
    between = {"neck": "shoulder", "pelvis": "hip", "spine": "hip"}
    names = [f"{side}_{between[name]}" for side in ("left", "right")] if name in between else [name]
    joints = [BODY.joints.index(name) if name in BODY.joints else 0 for name in names]
    return points[:, joints].mean(1)


@pytest.fixture
def read(tmp_path):
    """Preprocesses arrays, given by their paths."""

    def read(arrays, **options):
        for name, array in arrays.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            np.save(tmp_path / "in" / name, array)
        return stgcn.preprocess(tmp_path / "in", tmp_path / "out", overwrite=True, **{"layout": "body13"} | options)

    return read


def test_a_third_channel_of_confidences_is_not_depth_and_junk_joints_are_unseen(read):
    clip = scored(JACKS)
    clip[:, -2:] = 5, 5, 0.001
    store = read({"hop/a.npy": clip})
    assert store.dims == 2 and "Channels: xyc" in summary(store)
    assert store.rows[:, :-2] == pytest.approx(clip[:, :-2]) and not store.rows[:, -2:].any()
    assert read({}, channels="xyz", up="y").dims == 3


@pytest.mark.parametrize(("order", "given"), [("TMVC", None), ("MTVC", None), ("VCMT", "vcmt")])
def test_any_order_of_axes_gives_the_same_clip_with_the_main_person_first(read, order, given):
    ours = np.stack([BYSTANDER, JACKS], 1)
    store = read({"hop/a.npy": ours.transpose(["TMVC".index(axis) for axis in order])}, order=given)
    assert store.skeletons(0).keypoints[..., :2] == pytest.approx(ours[:, ::-1])
    assert f"Axes: {order}" in summary(store)


def test_training_and_evaluation_say_what_was_inferred_and_why_a_clip_is_empty(cli, read, tmp_path):
    clip = scored(JACKS * (1, -1))[None]
    read({f"jumping_jacks/{number}.npy": clip for number in range(6)} | {"waving/faint.npy": scored(JACKS, 0.2)[None]})
    said = cli("evaluate", tmp_path / "in", "--layout", "body13").err
    assert [said.count(words) for words in ("Axes: MTVC", "Channels: xyc", "Up: y", "under 0.25")] == [1, 1, 1, 1]


def test_a_name_with_a_dot_excludes_only_its_own_clip(read, tmp_path):
    (tmp_path / "bad.txt").write_text("take.a1")
    store = read({"hop/take.npy": JACKS, "hop/take.a1.npy": JACKS}, exclude=tmp_path / "bad.txt")
    assert store.names.tolist() == ["hop/take.npy"]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("labels.csv", "video_id,category_name\na,hop\nb,sit", "video and label"),
        ("labels.txt", "day1/a.npy hop\nday2/b.npy sit", "video and label"),
        ("labels.txt", "day1/a.npy day2\nday2/b.npy day2", "video and label"),
        ("labels.txt", "day1/a.npy 0\nday2/b.npy 0", "video and label"),
        ("labels.json", '{"day1/a.npy": "hop", "day2/b.npy": "sit"}', "video and label"),
        ("labels.json", json.dumps({"hop": ["a"], "sit": ["b"]}, indent=1), "video and label"),
        ("annotations/labels.csv", "name,tag\nday1/a.npy,hop\nday2/b.npy,sit", "video and label"),
        ("test.txt", "day2/b.npy", "--splits"),
        ("meta/splits.csv", "video,split\nday2/b.npy,test", "--splits"),
        ("files.txt", "day1/a.npy\nday2/b.npy\nday2/gone.npy", None),
        ("files.txt", "day1/a.npy 0\nday2/b.npy 1", None),
        ("files.csv", "name,tag\na,day1\nb,day2", None),
        ("README.txt", "We filmed a.npy and b.npy indoors.", None),
    ],
)
def test_a_text_file_that_says_more_than_the_folders_is_refused(read, tmp_path, name, text, words):
    (tmp_path / "in" / name).parent.mkdir(parents=True)
    (tmp_path / "in" / name).write_text(text)
    arrays = {"day1/a.npy": JACKS, "day2/b.npy": JACKS}
    if words is None:
        assert read(arrays).labels == ("day1", "day2")
    else:
        with pytest.raises(StgcnError, match=f"{name.rpartition('/')[2]}.*{words}"):
            read(arrays)


def test_split_lists_beside_the_folders_may_have_labels(read, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/train.txt").write_text("hop/a 1.npy 0")
    (tmp_path / "in/test.txt").write_text("sit/b.npy 1")
    store = read({"hop/a 1.npy": JACKS, "sit/b.npy": JACKS}, splits=tmp_path / "in")
    assert store.splits.tolist() == ["train", "test"]


def test_files_with_different_orders_are_each_read_rightly(read):
    store = read({"hop/a.npy": JACKS[:, None], "hop/b.npy": JACKS[None], "hop/c.npy": JACKS, "hop/d.npy": JACKS[None]})
    assert store.frames.tolist() == [45] * 4 and len(set(store.digests)) == 1


def test_people_who_change_places_are_kept_apart_and_a_third_is_named(read):
    clip = np.stack([BYSTANDER / 2, BYSTANDER, JACKS], 1)
    clip[::2] = clip[::2, ::-1]
    store = read({"hop/a.npy": clip})
    assert store.skeletons(0).keypoints[..., :2] == pytest.approx(np.stack([JACKS, BYSTANDER], 1))
    assert skipped_lines(store) == ["Left out people besides the main ones, in 1: hop/a.npy"]


def test_a_bystander_listed_first_in_a_pickle_is_not_the_one_scored(tmp_path):
    clip = {"frame_dir": "a", "label": "jumping_jacks", "keypoint": np.stack([BYSTANDER, JACKS]), "camera": 1}
    (tmp_path / "d.pkl").write_bytes(pickle.dumps([clip]))
    assert stgcn.evaluate(tmp_path / "d.pkl", layout="body13").top1 == 1
    assert stgcn.preprocess(tmp_path / "d.pkl", tmp_path / "out", layout="body13").left_out == (
        "keys of d.pkl: camera",
    )


@pytest.mark.parametrize(
    ("upright", "given", "up"),
    [
        (JACKS, JACKS * (1, -1), "y"),
        (IN_SPACE, IN_SPACE * (1, -1, -1), "minus_y"),
        (IN_SPACE, IN_SPACE[..., [0, 2, 1]] * (1, -1, 1), "z"),
    ],
)
def test_bodies_are_turned_upright(read, upright, given, up):
    expected = read({f"hop/{number}.npy": upright for number in range(6)})
    store = read({f"hop/{number}.npy": given for number in range(6)})
    assert store.rows[..., :-1] == pytest.approx(np.tile(upright, (6, 1, 1)))
    assert store.digests.tolist() == expected.digests.tolist() and f"Up: {up}, which was turned" in summary(store)


def test_2s_agcns_ntu_arrays_are_turned_and_keep_the_joint_they_are_centred_on(tmp_path):
    body = on_layout(IN_SPACE[:29], "ntu25")  # less than a whole jump, which would be taken for a replay
    body[:, 1] = (body[:, 0] + body[:, 20]) / 2
    body[:, [4, 8], 2] += 0.05, -0.05
    centred = body - body[:, 1:2]
    z_up = centred[..., [0, 2, 1]] * (1, -1, 1)
    np.save(tmp_path / "train_data_joint.npy", z_up.transpose(2, 0, 1)[None, ..., None])
    (tmp_path / "train_label.pkl").write_bytes(pickle.dumps((["S001C001P001R001A001.skeleton"], [0])))
    store = stgcn.preprocess(tmp_path / "train_data_joint.npy", tmp_path / "out")
    assert store.rows == pytest.approx(scored(centred, 1), abs=1e-6)


def test_a_joint_that_kinect_lost_is_unseen(tmp_path):
    body = on_layout(IN_SPACE - (0.5, 1, 0), "ntu25")
    body[:, 7] = 0
    (tmp_path / "S001C001P001R001A001.skeleton").write_text(skeleton_text([{1: pose} for pose in body]))
    seen = stgcn.preprocess(tmp_path, tmp_path / "out").skeletons(0).seen
    assert np.flatnonzero(~seen.any((0, 1))).tolist() == [7]


def test_the_frame_rate_and_the_pictures_size_are_applied(read):
    store = read({"hop/a.npy": JACKS[::3] / (640, 480)}, fps=10, size="640x480")
    assert store.rows[::3, :, :2] == pytest.approx(JACKS[::3], abs=1e-3)
    assert "--size" in skipped_lines(read({}))[0]


@pytest.mark.parametrize("y", [1, -1])
def test_a_clip_is_the_same_one_at_any_frame_rate(read, tmp_path, y):
    plain = read({f"hop/{number}.npy": JACKS * (1, y) + number for number in range(6)})
    slow = read({}, fps=15)
    assert slow.digests.tolist() == plain.digests.tolist() and slow.frames[0] == 89
    assert len(list((tmp_path / "out").iterdir())) == 2


def test_openposes_15_joints_are_mpis_and_its_hands_are_named(tmp_path):
    body = on_layout(JACKS, "mpi15")
    (tmp_path / "in/hop").mkdir(parents=True)
    for frame, pose in enumerate(scored(body)):
        person = {"pose_keypoints_2d": pose.ravel().tolist(), "hand_left_keypoints_2d": [1] * 63, "face_keypoints": []}
        (tmp_path / f"in/hop/a_{frame:012}_keypoints.json").write_text(json.dumps({"people": [person]}))
    store = stgcn.preprocess(tmp_path / "in", tmp_path / "out", layout="body13")
    assert store.rows[..., :2] == pytest.approx(JACKS)
    assert store.left_out == ("joints that body13 lacks: neck, spine", "hands, in 1: hop/a")


def test_15_joints_in_an_array_are_never_guessed(read):
    with pytest.raises(StgcnError, match="--layout sbu15 or --layout mpi15"):
        read({"hop/a.npy": on_layout(JACKS, "mpi15")}, layout=None)


@pytest.mark.parametrize(
    "meanings",
    [
        {"hop/train": ("hop", "train"), "hop/Test": ("hop", "test"), "sit/ann/val": ("sit", "val")},
        {"train/hop": ("hop", "train"), "eval/hop": ("hop", "test")},
        {"train/hop": ("hop", "train"), "evaluation/hop": ("hop", "val"), "test_set/hop": ("hop", "test")},
        {"train/hop": ("hop", "train"), "test": (None, "test"), "_unlabelled": (None, "")},
        {"hop": ("hop", ""), "test drive": ("test drive", ""), "test": (None, "test")},
        {"mine/train2017/hop": ("hop", "train"), "mine/val2017/sit": ("sit", "val")},
        {"hop/test1": ("hop", ""), "hop/test2": ("hop", ""), "sit/test1": ("sit", "")},
        {"train/train": ("train", "train"), "test/train": ("train", "test")},
    ],
)
def test_split_folders_at_any_depth(read, meanings):
    store = read({f"{folder}/a.npy": JACKS for folder in meanings})
    assert contents(store) == {f"{folder}/a.npy": meaning for folder, meaning in meanings.items()}


@pytest.mark.parametrize(
    "folders",
    [
        ("train/hop", "unseen/hop"),
        ("hop/train", "hop/unseen"),
        ("hop", "sit", "unseen/hop"),
        ("hop/train_a", "hop/test_a"),
        ("hop", "hop/holdout"),
        ("hop", "tests"),
        ("hop", "test_samples"),
        ("train", "bus"),
        ("valid", "invalid"),
        ("train/hop/test",),
    ],
)
def test_a_folder_that_could_be_a_class_or_a_split_is_refused(read, folders):
    with pytest.raises(StgcnError, match=r"a class or a split|two splits"):
        read({f"{folder}/a.npy": JACKS for folder in folders})


def test_a_table_beside_arrays_labels_them_unless_it_contradicts_class_folders(read, tmp_path):
    read({"day1/a.npy": JACKS, "day2/a.npy": JACKS})
    (tmp_path / "in/labels.csv").write_text("file,label\nday1/a.npy,day1\nday2/a.npy,day2")
    assert read({}).labels == ("day1", "day2")
    (tmp_path / "in/labels.csv").write_text("file,label\nday1/a.npy,hop\nday2/a.npy,sit")
    assert read({}).labels == ("hop", "sit")
    (tmp_path / "in/labels.csv").write_text("file,label\nday1/a.npy,day2\nday2/a.npy,day1")
    with pytest.raises(StgcnError, match=r"labels\.csv"):
        read({})


def test_an_option_that_does_not_apply_is_refused_or_named(read, gestures, tmp_path):
    assert read({"hop/a.npy": JACKS}, people=2).left_out == ("options that do not apply: --people",)
    with pytest.raises(UsageError, match="did you mean 'protocol'"):
        read({}, protocoll="xsub")
    with pytest.raises(UsageError, match="--fps belongs"):
        stgcn.evaluate(gestures.path, fps=10)
    (tmp_path / "S001C001P001R001A001.skeleton").write_text("0")
    with pytest.raises(UsageError, match="--up does not apply"):
        stgcn.preprocess(tmp_path / "S001C001P001R001A001.skeleton", tmp_path / "ntu", up="z")


def test_linked_files_in_a_tar_archive_are_read(read, tmp_path):
    read({"hop/a.npy": JACKS})
    (tmp_path / "in/hop/b.npy").hardlink_to(tmp_path / "in/hop/a.npy")
    with tarfile.open(tmp_path / "d.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "in/hop", "hop")
    assert len(stgcn.preprocess(tmp_path / "d.tar.gz", tmp_path / "tar", layout="body13")) == 2


def test_the_summarys_lines_stay_short(tmp_path):
    names = [str(number) for number in range(500)]
    clips = [{"frame_dir": name, "label": 0, "keypoint": JACKS[None, :2]} for name in names]
    lists = {"train": names[1:], "test": names[:1]}
    (tmp_path / "d.pkl").write_bytes(pickle.dumps({"annotations": clips, "split": lists}))
    lines = summary(stgcn.preprocess(tmp_path / "d.pkl", tmp_path / "out", layout="body13")).splitlines()
    assert "0 (test) = 1 (train) = 498 more" in lines[-1] and max(map(len, lines)) < 200


def test_a_long_array_needs_little_more_memory_than_its_own(read, tmp_path):
    long = np.tile(JACKS * (1, -1), (5000, 1, 1)).astype(np.float32)
    read({"hop/a.npy": long})
    tracemalloc.start()
    store = read({})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert store.rows[-45:, :, :2] == pytest.approx(JACKS) and peak < 4 * long.nbytes
