"""The pose loop, through the real models."""

import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from stgcn.errors import StgcnError
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip, drawn_frames
from stgcn.figure.painting import paint, room
from stgcn.pose import models as pose_models
from stgcn.pose.options import PoseOptions
from stgcn.skeleton.sequence import body_centre
from stgcn.tracks.extraction import Extractor
from stgcn.video.frame import Frame
from stgcn.video.reader import read_frames
from tests.support import BODY, encode

STILLS = ["jumping_jacks/webavarnj_01", "sitting_down/icesi_03", "squat/gym_07", "walking/icesi_09", "pull_up/gym_17"]


@pytest.fixture(scope="module")
def estimator():
    return Extractor(PoseOptions())


def settled(estimator, image):
    tracker = estimator.tracker()
    poses = [tracker.update(Frame(0.4 * number, image)) for number in range(25)]  # far enough apart to skip none
    tracker.close()
    return poses[-1][1]


def test_ours_agrees_with_the_stock_landmarker_on_stills(footage):
    ours, stock = Extractor(PoseOptions(1)), Extractor(PoseOptions(1, "mediapipe"))
    images = [read_frames(footage / f"{name}.mp4")[5].image for name in STILLS]
    apart = np.array([np.hypot(*(settled(ours, image) - settled(stock, image))[:, :2].T) for image in images])
    assert np.median(apart) < 1 and np.median(apart, axis=1).max() < 2  # the last body is half out of the picture


def test_joints_are_where_they_were_drawn(estimator, tmp_path):
    image = room(640, 360)
    truth = paint(image, moves.jumping_jacks(np.array([0.3]))[0], 0.4)
    (track,) = estimator.extract(encode(tmp_path / "a.mp4", [image] * 6)).people.values()
    assert np.linalg.norm(track.converted(BODY).keypoints[-1, 0, :, :2] - truth, axis=1).mean() < 8


@pytest.mark.parametrize(
    ("scene", "people"), [("no_people", 0), ("hands_only", 0), ("upper_body", 1), ("three_people", 3)]
)
def test_scenes(recognizer, data, scene, people):
    result = recognizer.classify(data / "videos" / "scenes" / f"{scene}.mp4")
    assert (len(result.people), result.label is None) == (people, not people)


def test_each_visit_is_one_person(estimator, data):
    tracks = estimator.extract(data / "videos/scenes/enter_and_leave.mp4").people.values()
    assert np.array([track.times[[0, -1]] for track in tracks]) == pytest.approx(
        np.array([[6, 20], [23, 45], [50, 60]]), abs=1
    )


def test_a_small_person_is_found(estimator, tmp_path):
    path = draw_clip(tmp_path / "far.mp4", [Actor(moves.waving, 0.8, tall=0.2)], 1, (1280, 720))
    assert [len(track) for track in estimator.extract(path).people.values()] == [15]


def test_somebody_lying_is_found(estimator, tmp_path):
    upright = [frame.image for frame in drawn_frames([Actor(moves.standing)], 0.5, (360, 640), 30)]
    (track,) = estimator.extract(encode(tmp_path / "lying.mp4", [np.rot90(image) for image in upright])).people.values()
    width, height = np.ptp(track.keypoints[-1, 0, :, :2], axis=0)
    assert width > 2 * height


def test_a_late_arrival_is_traced_back_to_their_first_frame(estimator, tmp_path):
    actors = [Actor(moves.standing, 0.25), Actor(moves.waving, 0.75, start=2.1, shirt=1)]
    tracks = estimator.extract(draw_clip(tmp_path / "late.mp4", actors, 4)).people
    assert [track.times[0] for track in tracks.values()] == pytest.approx([0, 2.1], abs=0.07)


def test_people_is_the_most_followed_at_once(tmp_path):
    path = draw_clip(
        tmp_path / "three.mp4", [Actor(moves.standing, x, shirt=i) for i, x in enumerate((0.2, 0.5, 0.8))], 1
    )
    assert [len(Extractor(PoseOptions(most)).extract(path).people) for most in (1, 2, 4)] == [1, 2, 3]


def test_ids_survive_crossing(estimator, tmp_path):
    actors = [Actor(moves.waving, 0.15, drift=0.14), Actor(moves.standing, 0.85, drift=-0.14, tall=0.7, shirt=1)]
    tracks = estimator.extract(draw_clip(tmp_path / "cross.mp4", actors, 5)).people.values()
    ends = sorted(body_centre(track.keypoints[[0, -1], 0])[:, 0].tolist() for track in tracks)
    assert np.array(ends) / 640 == pytest.approx(np.array([[0.15, 0.85], [0.85, 0.15]]), abs=0.05)


def test_an_id_survives_a_second_hidden(recognizer, tmp_path):
    actors = [
        Actor(moves.jumping_jacks, 0.3, end=2),
        Actor(moves.jumping_jacks, 0.33, start=3),
        Actor(moves.waving, 0.75, shirt=1),
    ]
    people = recognizer.classify(draw_clip(tmp_path / "hidden.mp4", actors, 5)).people
    assert sorted(person.label for person in people) == ["jumping_jacks", "waving"]


@pytest.mark.parametrize(("shirt", "people"), [(0, 1), (1, 2)])
def test_after_a_cut_only_a_look_alike_keeps_the_id(estimator, tmp_path, shirt, people):
    shots = [
        [f.image for f in drawn_frames([Actor(moves.standing, shirt=one)], 1, (426, 240), 30)] for one in (0, shirt)
    ]
    images = shots[0] + [np.zeros_like(shots[0][0])] * 15 + shots[1]
    assert len(estimator.extract(encode(tmp_path / "cut.mp4", images)).people) == people


def test_a_task_bundle_and_a_folder_give_the_same_models(tmp_path, cache):
    usual = pose_models.load_models()
    with zipfile.ZipFile(tmp_path / "full.task", "w") as bundle:
        bundle.writestr("pose_detector.tflite", usual.detector)
        bundle.writestr("pose_landmarks_detector.tflite", usual.landmarks)
    assert {pose_models.load_models(path).fingerprint for path in (tmp_path / "full.task", cache / "models")} == {
        usual.fingerprint
    }


def test_foreign_pose_models_are_refused(tmp_path, cli, jacks):
    for name in "pose_detector", "pose_landmarks":
        (tmp_path / f"{name}.tflite").write_bytes(b"not a model" * 99)
    outcome = cli("classify", jacks, "--pose-model", tmp_path)
    assert outcome.status == 1 and "not BlazePose models" in outcome.err


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """An empty cache, and a pip that knows only the returned folder."""
    (tmp_path / "wheels").mkdir()
    for name, value in {
        "STGCN_CACHE": tmp_path / "cache",
        "PIP_NO_INDEX": 1,
        "PIP_FIND_LINKS": tmp_path / "wheels",
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    return tmp_path / "wheels"


def test_without_a_network_the_error_says_what_to_get_and_where(offline, cli, jacks, tmp_path):
    outcome = cli("classify", jacks)
    assert outcome.status == 1
    assert all(
        word in outcome.err
        for word in ("mediapipe==0.10.21", "pose_detection.tflite", str(tmp_path / "cache" / "models"))
    )


@pytest.fixture
def wheel(offline, cache):
    """pip finds a wheel with the models in it."""
    with zipfile.ZipFile(offline / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
        for file in (cache / "models").glob("*.tflite"):
            wheel.write(file, f"mediapipe/modules/{file.name}")
        wheel.writestr(
            "mediapipe-0.10.21.dist-info/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n"
        )
        wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0\n")


def test_damaged_models_are_fetched_again_by_concurrent_runs(wheel, cache, tmp_path):
    shutil.copytree(cache / "models", tmp_path / "cache" / "models")
    (tmp_path / "cache/models/pose_detection.tflite").write_bytes(b"half")
    with ThreadPoolExecutor(3) as pool:
        found = {models.fingerprint for models in pool.map(pose_models.load_models, [None] * 3)}
    assert found == {pose_models.load_models(cache / "models").fingerprint}


def test_a_missing_bundle_is_named(tmp_path):
    with pytest.raises(StgcnError, match=r"gone\.task"):
        pose_models.load_models(tmp_path / "gone.task")


@pytest.mark.parametrize(
    ("setting", "words"), [("PIP_REQUIRE_HASHES", "--require-hashes"), ("PIP_CONSTRAINT", "mediapipe==0.10.33")]
)
def test_pips_own_reason_is_given(wheel, cli, jacks, tmp_path, monkeypatch, setting, words):
    (tmp_path / "pins.txt").write_text("mediapipe==0.10.33")
    monkeypatch.setenv(setting, "1" if setting == "PIP_REQUIRE_HASHES" else str(tmp_path / "pins.txt"))
    outcome = cli("classify", jacks)
    assert outcome.status == 1 and words in outcome.err and "network" not in outcome.err
