"""`webcam`, `stream` and pushed frames."""

import os
import shlex
import shutil
import signal
import subprocess
from itertools import islice

import numpy as np
import pytest
from PIL import ImageGrab

import stgcn
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip, drawn_frames
from stgcn.output.canvas import Canvas
from stgcn.output.drawing import Painter
from stgcn.output.lettering import tag
from stgcn.pose.blazepose import LAYOUT
from stgcn.timeline.results import Sighting
from stgcn.video.frame import Frame
from stgcn.video.reader import read_frames
from tests.support import encode, finish, pixels, require, start


@pytest.fixture(scope="module")
def long_wave(tmp_path_factory):
    return draw_clip(tmp_path_factory.mktemp("live") / "wave.mp4", [Actor(moves.waving)], 40, (426, 240), 15)


def test_a_streamed_file_drops_no_frames_and_agrees_with_classify(recognizer, jacks):
    results = list(recognizer.stream(jacks))
    (person,) = results[-1].people
    assert len(results) == 60 and results[-1].image.shape == (240, 426, 3)
    assert (person.label, person.score) == ("jumping_jacks", pytest.approx(recognizer.classify(jacks).score, abs=0.05))


def test_pushed_and_whole_keypoints_give_the_same_scores(recognizer):
    points, session = pixels(moves.waving, 1), recognizer.session()
    for count, pose in enumerate(points, 1):
        result = session.push_keypoints(pose, (count - 1) / 30)
        if any(person.changed for person in result.people):
            break
    assert result.people[0].scores == pytest.approx(recognizer.classify(points[:count]).scores, abs=2e-4)


def test_a_new_action_is_labelled_within_a_second_of_video(recognizer):
    actors, changes = [Actor(moves.standing, end=3), Actor(moves.waving, start=3)], []
    with recognizer.session() as session:
        for frame in drawn_frames(actors, 6, (640, 360), 30):
            result = session.push(frame.image[..., ::-1], frame.time)
            changes += [(person.id, person.label, result.time) for person in result.people if person.changed]
    assert changes[0][:2] == (1, "standing") and changes[-1][:2] == (1, "waving") and changes[-1][2] <= 4


def test_a_session_forgets_old_poses_and_people(recognizer):
    session, points = recognizer.session(), pixels(moves.standing, 1)[0]
    for number in range(600):
        session.push_keypoints(points + (5000 * (number // 100), 0), number / 10)
    assert sum(len(one.history) for one in session._labeller._followed.values()) < 30
    assert session.push_keypoints(None, 61).people == session.push_keypoints(points * np.nan, 62).people == []
    with pytest.raises(stgcn.StgcnError, match="times must rise"):
        session.push_keypoints(points, 5)


@pytest.mark.parametrize(("move", "labels"), [(moves.waving, {"waving"}), (moves.standing, {"sitting", "standing"})])
def test_seen_from_the_waist_up(recognizer, tmp_path, move, labels):
    images = [frame.image[140:430, 400:880] for frame in drawn_frames([Actor(move)], 2.5, (1280, 720), 30)]
    assert list(recognizer.stream(encode(tmp_path / "desk.mp4", images)))[-1].people[0].label in labels


def test_real_clapping_from_the_waist_up(recognizer, data):
    assert recognizer.classify(data / "videos/scenes/upper_body.mp4").label == "clapping"


def test_no_display(cli, jacks, monkeypatch):
    require(os.uname().sysname == "Linux", "only Linux can lack a display")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    outcome = cli("webcam", jacks)
    assert outcome.status == 1 and "--no-window" in outcome.err


def test_ctrl_c_leaves_a_file_that_plays(long_wave, tmp_path):
    interruptible = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}  # in a background job too
    process = start("webcam", long_wave, "--no-window", "--json", "--save", tmp_path / "a.mp4", **interruptible)
    first = process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert finish(process).status == 0 and '"id": 1, "label": "waving"' in first
    frames = read_frames(tmp_path / "a.mp4")
    assert len(frames) >= 2 and frames[-1].time < 35


@pytest.fixture(scope="module")
def screen():
    require(shutil.which("Xvfb") and shutil.which("xdotool"), "needs Xvfb and xdotool")
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24"], stdout=subprocess.PIPE, text=True
    ) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.mark.parametrize("action", [["key", "q"], ["key", "Escape"]])
def test_the_real_window_shows_the_person_and_quits(screen, long_wave, action):
    environment = os.environ | {"DISPLAY": screen}
    process = start("webcam", long_wave, env=environment)
    assert "waving" in process.stdout.readline()
    shown = np.asarray(ImageGrab.grab(xdisplay=screen))
    assert (shown == (0, 114, 178)).all(-1).sum() > 300  # the first person's colour
    subprocess.run(
        ["xdotool", "search", "--onlyvisible", "--name", "^stgcn$", "windowfocus", "--sync"],
        env=environment,
        check=True,
    )
    subprocess.run(["xdotool", *action], env=environment, check=True)
    assert process.wait(15) == 0


def test_labels_in_other_scripts_get_their_own_glyphs():
    require(shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=ja"]), "needs a Japanese font")
    for one, other in ("走る", "歩く"), ("бег", "шаг"):
        a, b = tag(one, 20, (0, 0, 0)), tag(other, 20, (0, 0, 0))
        assert a.shape != b.shape or (a != b).any()  # missing glyphs would all be the same box


@pytest.mark.parametrize("size", [(8, 8), (64, 64), (2, 900), (1080, 1920)])
def test_drawing_fits_any_frame(size):
    keypoints = np.random.default_rng(0).uniform(1, 2 * max(size), (33, 3))
    canvas = Canvas(Frame(0, np.zeros((*size, 3), np.uint8)))
    Painter().draw(canvas, 0, [Sighting(1, "x" * 200, 0.5, {}, keypoints)], LAYOUT, notes=["30 fps"], banner="go")
    assert canvas.image.any() and max(canvas.image.shape) >= 360


def test_record_train_and_use_a_new_gesture(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("stgcn.output.takes._COUNTDOWN", 0.5)
    performance = draw_clip(
        tmp_path / "me.mp4", [Actor(moves.waving, end=4.4), Actor(moves.standing, start=4.4)], 10, (426, 240)
    )
    outcome = cli(
        "webcam",
        performance,
        "--no-window",
        "--record",
        "hello",
        "--output",
        tmp_path / "my takes",
        "--takes",
        2,
        "--seconds",
        1.5,
    )
    assert outcome.status == 0
    assert sorted(path.parent.name for path in (tmp_path / "my takes").rglob("*.mp4")) == ["hello", "hello", "nothing"]
    train, watch = (shlex.split(line) for line in outcome.err.splitlines()[-2:])
    assert train == ["stgcn", "train", str(tmp_path / "my takes"), "--add", "--output", "runs/my takes"]
    assert watch == ["stgcn", "webcam", "--weights", "runs/my takes"]
    monkeypatch.chdir(tmp_path)
    assert cli(*train[1:]).status == 0
    again = draw_clip(
        tmp_path / "again.mp4",
        [Actor(moves.standing, 0.4, end=2, shirt=2), Actor(moves.waving, 0.4, start=2, shirt=2)],
        4,
    )
    results = stgcn.Recognizer(watch[-1]).stream(again)
    assert [result.people[0].label for result in islice(results, 55, None, 60)] == ["standing", "hello"]


def test_a_label_cannot_leave_the_folder(cli, jacks, tmp_path):
    assert cli("webcam", jacks, "--no-window", "--record", "../up", "--output", tmp_path).status == 2
