"""`classify` and `demo`, as a user runs them."""

import csv
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest

import stgcn
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip
from stgcn.pose.landmarker import detect, landmarker
from stgcn.pose.models import load_models
from stgcn.video.reader import read_frames
from tests.support import encode, pixels


def test_help_imports_nothing_heavy():
    code = "import sys, stgcn.cli.main as m; m.parser.build().format_help()"
    code += "; print({'torch', 'numpy', 'cv2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_demo_labels_what_was_drawn_and_overwrites_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stgcn-demo.mp4").write_text("mine")
    outcome = cli("demo", "--json")
    found = [[part["label"] for part in person["segments"]] for person in outcome.json[0]["people"]]
    assert sorted(found) == [["running", "jumping_jacks"], ["waving", "squat"]]
    assert "drawn" in outcome.err and "stgcn-demo-2.mp4" in outcome.err
    assert len(read_frames("stgcn-demo-2.mp4")) == 210 and (tmp_path / "stgcn-demo.mp4").read_text() == "mine"


def test_real_running(cli, footage):
    (result,) = cli("classify", footage / "running/kth02_running_d1.mp4", "--json").json
    assert list(result) == ["source", "duration", "label", "score", "scores", "people"]
    assert result["label"] == result["people"][0]["segments"][0]["label"] == "running"
    assert result["score"] == result["scores"]["running"] and sum(result["scores"].values()) == pytest.approx(
        1, abs=0.01
    )


def test_bad_files_get_a_line_each_and_the_rest_are_done(cli, jacks, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("hello")
    (tmp_path / "cut.mp4").write_bytes(jacks.read_bytes()[:9000])
    (tmp_path / "folder").mkdir()
    reasons = {
        "gone.mp4": "no such file",
        "empty.mp4": "is empty",
        "text.mp4": "not a video",
        "cut.mp4": "truncated",
        "folder": "no videos",
    }
    outcome = cli("classify", *(tmp_path / name for name in reasons), jacks, "--json")
    assert outcome.status == 1 and [result["label"] for result in outcome.json] == ["jumping_jacks"]
    for line, (name, reason) in zip(outcome.err.splitlines(), reasons.items(), strict=True):
        assert name in line and reason in line


@pytest.mark.parametrize(
    "flags",
    [
        ["--people", 0],
        ["--labels", "runing"],
        ["--start", 2, "--end", 1],
        ["--device", "tpu"],
        ["--save", "a.avi"],
        ["--nope"],
    ],
)
def test_wrong_usage_exits_with_2(cli, jacks, flags):
    outcome = cli("classify", jacks, *flags)
    assert (outcome.status, outcome.out, len(outcome.err.splitlines())) == (2, "", 1)


def test_a_folder_gives_a_file_of_each_kind_for_each_video(cli, jacks, tmp_path):
    for name in "in/a/x.mp4", "in/a/x.MOV", "in/b/=x.mp4":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(jacks, tmp_path / name)
    out = tmp_path / "out"
    outcome = cli(
        "classify", tmp_path / "in", "--save", out, "--vtt", out, "--keypoints", out, "--csv", out / "all.csv"
    )
    assert outcome.status == 0 and outcome.out.count("jumping_jacks") == 6
    names = {f"{stem}.{kind}" for stem in ("a/x", "a/x-2", "b/=x") for kind in ("mp4", "vtt", "npz")}
    assert {path.relative_to(out).as_posix() for path in out.rglob("*.*")} == names | {"all.csv"}
    assert [row["label"] for row in csv.DictReader((out / "all.csv").read_text().splitlines())] == ["jumping_jacks"] * 3
    assert (out / "a/x.vtt").read_text() == "WEBVTT\n\n00:00:00.000 --> 00:00:02.000\n#1 jumping_jacks x2\n"
    assert np.load(out / "a/x.npz")["keypoints"].shape == (30, 33, 3)
    assert np.abs(read_frames(out / "a/x.mp4")[9].image.astype(int) - read_frames(jacks)[9].image).max() > 100


def test_nothing_is_overwritten_unasked_and_an_input_never(cli, jacks, tmp_path):
    video, saved = shutil.copy(jacks, tmp_path / "a.mp4"), tmp_path / "saved.mp4"
    saved.write_text("mine")
    for flags in (
        ["--save", saved],
        ["--csv", saved],
        ["--save", video, "--overwrite"],
        ["--save", tmp_path, "--overwrite"],
    ):
        assert cli("classify", video, *flags).status == 1
    assert saved.read_text() == "mine" and video.read_bytes() == jacks.read_bytes()
    assert cli("classify", video, "--save", saved, "--overwrite").status == 0 and len(read_frames(saved)) == 60


def portrait(image):
    return cv2.copyMakeBorder(image, 300, 300, 0, 0, cv2.BORDER_CONSTANT)


CAMERAS = {
    "mirrored": lambda frames: {"images": [f.image[:, ::-1] for f in frames]},
    "half size": lambda frames: {"images": [f.image[: len(f.image) // 4 * 4 : 2, ::2] for f in frames]},
    "portrait": lambda frames: {"images": [portrait(f.image) for f in frames]},
    "rotated": lambda frames: {"images": [np.rot90(f.image, -1) for f in frames], "rotation": 90},
    **{f"{fps} fps": lambda frames, fps=fps: at_rate(frames, fps) for fps in (10, 15, 30, 60)},
    "frames dropped": lambda frames: kept(
        [f for f, lot in zip(frames, np.random.default_rng(0).random(999)) if lot > 0.3]
    ),
}


def kept(frames):
    return {"images": [frame.image for frame in frames], "times": [frame.time for frame in frames]}


def at_rate(frames, fps):
    times = np.arange(0, frames[-1].time, 1 / fps)
    return {"images": [min(frames, key=lambda frame: abs(frame.time - time)).image for time in times], "times": times}


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("clip", ["jumping_jacks/webpomora_01", "squat/gym_07"])
def test_the_label_does_not_depend_on_the_camera(recognizer, footage, tmp_path, camera, clip):
    frames = read_frames(footage / f"{clip}.mp4")
    changed = encode(tmp_path / "changed.mp4", **({"times": [f.time for f in frames]} | CAMERAS[camera](frames)))
    assert recognizer.classify(changed).label == clip.split("/")[0]


def test_black_video_and_a_single_frame(recognizer, jacks, tmp_path):
    black = recognizer.classify(encode(tmp_path / "black.mp4", [np.zeros((64, 64, 3), np.uint8)] * 30))
    assert (black.label, black.score, black.scores, black.people) == (None, None, {}, [])
    single = recognizer.classify(encode(tmp_path / "one.mp4", [read_frames(jacks)[0].image]))
    assert len(single.people) == 1 and np.isfinite(list(single.scores.values())).all()


def test_start_end_and_labels(cli, tmp_path):
    path = draw_clip(
        tmp_path / "a.mp4", [Actor(moves.waving, end=2), Actor(moves.jumping_jacks, start=2)], 4.5, (426, 240)
    )
    (late,) = cli("classify", path, "--start", "0:02.2", "--end", "4", "--json").json
    (segment,) = late["people"][0]["segments"]
    assert (segment["label"], segment["start"], segment["end"]) == ("jumping_jacks", 2.2, pytest.approx(4, abs=0.07))
    (limited,) = cli("classify", path, "--labels", "Waving, squat", "--json").json
    assert limited["label"] == "waving" and set(limited["scores"]) <= {"waving", "squat"}


def test_slow_motion_is_right_with_its_speed_factor(recognizer, tmp_path):
    path = draw_clip(tmp_path / "slow.mp4", [Actor(lambda times: moves.running(times / 4))], 8, (426, 240))
    result = recognizer.classify(path, speed=4)
    assert (result.label, result.people[0].segments[0].end) == ("running", pytest.approx(8, abs=0.1))


def test_the_mediapipe_back_end_and_its_results(cli, recognizer, jacks):
    assert cli("classify", jacks, "--pose", "mediapipe", "--json").json[0]["label"] == "jumping_jacks"
    with landmarker(load_models(), 1) as stock:
        results = [detect(stock, frame.image, round(frame.time * 1000)) for frame in read_frames(jacks)]
    assert recognizer.classify(results, size=(426, 240)).label == "jumping_jacks"
    with pytest.raises(stgcn.StgcnError, match="size="):
        recognizer.classify(results)


def test_arrays_of_keypoints_with_nan_joints(recognizer):
    points = pixels(moves.jumping_jacks, 3)
    points[10:14], points[40:, 5] = np.nan, np.inf
    result = recognizer.classify(points)
    assert result.label == "jumping_jacks" and np.isfinite(list(result.scores.values())).all()
    assert recognizer.classify(points / (640, 480), size=(640, 480)).score == pytest.approx(result.score, abs=1e-3)
    assert recognizer.classify(np.full((30, 13, 2), np.nan)).label is None


def test_25_points_need_their_layout_named(recognizer):
    with pytest.raises(stgcn.StgcnError, match=r"openpose25.*ntu25"):
        recognizer.classify(np.ones((30, 25, 2)) * 100)


def test_evaluate_classify_and_keypoints_give_the_same_scores(recognizer, jacks, tmp_path):
    (tmp_path / "Jumping Jacks").mkdir()
    shutil.copy(jacks, tmp_path / "Jumping Jacks")
    evaluation, result = stgcn.evaluate(tmp_path, device="cpu"), recognizer.classify(jacks)
    assert evaluation.top1 == 1
    assert evaluation.scores[0] == pytest.approx([result.scores.get(label, 0) for label in evaluation.labels], abs=2e-4)
    assert recognizer.classify(result.people[0].skeletons).scores == result.scores
