"""Alerts, their clips, and the ordinary live events."""

import json
import signal
import threading
import time
from contextlib import closing
from datetime import datetime

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stgcn
from stgcn.boxes import Box
from stgcn.errors import WriteError
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip
from stgcn.output import alert_clips
from stgcn.output.alert_clips import AlertClips
from stgcn.output.result_text import alert_text, event_text
from stgcn.timeline.alerts import Alert, AlertFinder, AlertRule
from stgcn.timeline.events import EventFinder
from stgcn.timeline.results import FrameResult, Sighting
from stgcn.timeline.steady import SteadyLabel
from stgcn.video.frame import Frame
from stgcn.video.reader import read_frames
from tests.support import BODY, finish, start, wait_for
from tests.test_sources import reply, serving

FPS = 16  # so that times are exact
FALLING = AlertRule(("falling",))


def person(score, id=1, x=100):
    """Their box is 50 wide and 200 high, without the last joint, which is unseen."""
    keypoints = np.array([[x, 100, 1], [x + 50, 300, 1], [0, 0, 0]], float)
    return Sighting(id, "falling", score, {"falling": score}, keypoints)


def results(*scenes, fps=FPS):
    """Each scene is its seconds, and then its people."""
    frames = [list(people) for seconds, *people in scenes for _ in range(round(seconds * fps))]
    return [FrameResult(number / fps, people, None, BODY) for number, people in enumerate(frames)]


def alerts_in(*scenes, rule=FALLING, fps=FPS):
    finder = AlertFinder(rule, "camera")
    return [(alert.time, alert.id) for result in results(*scenes, fps=fps) for alert in finder.update(result)]


def test_a_short_fall_and_a_long_action_each_alert_once_after_the_hold():
    for seconds in 0.5, 600:
        assert alerts_in((1, person(0.0)), (seconds, person(0.9)), (5, person(0.0))) == [(1 + 5 / FPS, 1)]
    assert alerts_in((3, person(0.9)), rule=AlertRule(("falling",), hold=2)) == [(2, 1)]
    assert alerts_in((1, person(0.9)), rule=AlertRule(("falling",), hold=0)) == [(0, 1)]


def test_blips_and_low_scores_do_not_alert():
    assert alerts_in(*[(0.25, person(0.9)), (2, person(0.0))] * 5) == []
    assert alerts_in((10, person(0.34))) == []
    assert alerts_in((10, person(0.8)), rule=AlertRule(("falling",), threshold=0.9)) == []


def test_a_dip_neither_restarts_the_hold_nor_ends_the_occurrence():
    assert alerts_in((0.25, person(0.9)), (0.5, person(0.0)), (0.25, person(0.9))) == [(0.75 + 1 / FPS, 1)]
    assert len(alerts_in((1, person(0.9)), (20, person(0.25)), (1, person(0.9)))) == 1
    assert len(alerts_in(*[(1, person(0.9)), (0.5, person(0.0))] * 5, rule=AlertRule(("falling",), cooldown=0))) == 1


@pytest.mark.parametrize(("pause", "cooldown", "count"), [(2, 3, 1), (4, 3, 2), (2, 0, 2), (50, 60, 1)])
def test_the_cooldown_is_counted_from_the_end(pause, cooldown, count):
    scenes = (10, person(0.9)), (pause, person(0.0)), (1, person(0.9))
    assert len(alerts_in(*scenes, rule=AlertRule(("falling",), cooldown=cooldown))) == count


def test_a_fall_that_ends_out_of_sight_alerts_where_it_was_last_seen():
    finder = AlertFinder(FALLING, "camera")
    (alert,) = [alert for result in results((0.125, person(0.7)), (5,)) for alert in finder.update(result)]
    assert (alert.time, alert.score, alert.box) == (5 / FPS, 0.7, (100, 100, 150, 300))
    assert alerts_in((0.125, person(0.7)), (5,), rule=AlertRule(("falling",), hold=2)) == []


def test_a_new_id_in_the_same_place_is_the_same_occurrence():
    assert alerts_in((1, person(0.9)), (2.5,), (9, person(0.9, id=2, x=220))) == [(5 / FPS, 1)]
    long_hold = AlertRule(("falling",), hold=1.5)
    assert alerts_in((1, person(0.9)), (1, person(0.9, id=2, x=220)), rule=long_hold) == [(1.5, 2)]


def test_a_long_cooldown_swallows_nobody_elses_alert():
    rule = AlertRule(("falling",), cooldown=60)
    assert [id for _, id in alerts_in((1, person(0.9)), (29,), (1, person(0.9, id=2)), rule=rule)] == [1, 2]
    beside = (1, person(0.0), person(0.9, id=2))
    assert [id for _, id in alerts_in((1, person(0.9)), (19, person(0.0)), beside, rule=rule)] == [1, 2]


def test_ids_that_overlap_for_a_moment_share_an_occurrence():
    second = person(0.9, id=2, x=125)
    assert len(alerts_in((3, person(0.9)), (0.2, person(0.9), second), (5, second))) == 1


def test_other_people_have_their_own_alerts_but_a_body_found_twice_has_one():
    def ids(*scenes):
        return [id for _, id in alerts_in(*scenes)]

    assert ids((1, person(0.9), person(0.9, id=2, x=160))) == [1, 2]
    assert ids((1, person(0.9)), (1, person(0.9, id=2, x=900))) == [1, 2]
    assert ids((1, person(0.9), person(0.0, id=2, x=160)), (1, person(0.9, id=2, x=160))) == [1, 2]
    assert ids((1, person(0.9), person(0.9, id=2, x=105))) == [1]


def test_an_alert_stands_out_for_four_seconds_and_follows_a_new_id():
    finder, shown = AlertFinder(FALLING, "camera"), {}
    for result in results((1, person(0.9)), (5, person(0.9, id=2))):
        finder.update(result)
        shown[result.time] = finder.standing_out
    assert [shown[time] for time in (0.25, 0.5, 4.25, 4.5)] == [{}, {1: "falling"}, {2: "falling"}, {}]


@given(
    bouts=st.lists(st.tuples(st.floats(1, 6), st.floats(3.5, 6), st.booleans()), max_size=4),
    score=st.floats(0.4, 1),
    fps=st.sampled_from([4, 15, 30]),
)
def test_each_bout_alerts_once_and_soon_at_any_frame_rate_whatever_the_ids(bouts, score, fps):
    scenes, starts, id = [], [], 1
    for seconds, pause, id_changes in bouts:
        starts.append(len(results(*scenes, fps=fps)) / fps)
        scenes.append((seconds / 2, person(score, id)))
        id += id_changes
        scenes += [(seconds / 2, person(score, id)), (pause, person(0.1, id))]
    alerts = alerts_in(*scenes, fps=fps)
    assert len(alerts) == len(bouts)
    for (alerted, _), began in zip(alerts, starts):
        assert 0.3 - 1e-6 <= alerted - began <= 0.3 + 1 / fps + 1e-6


def test_a_stream_of_strangers_is_forgotten():
    finder, events = AlertFinder(FALLING, "camera"), EventFinder()
    count = 0
    for result in results(*[(1, person(0.9, id, x=1000 * id)) for id in range(300)]):
        count += len(finder.update(result))
        events.update(result)
    assert count == 300
    assert max(map(len, (finder._seen, finder._occurrences, finder._shown, events._known))) <= 5


def test_events_tell_of_labels_repetitions_and_leaving():
    def squatter(repetitions, changed=False):
        return Sighting(1, "squat", 0.9, {}, np.zeros((1, 3)), changed, repetitions)

    unlabelled = Sighting(2, None, None, {}, np.zeros((1, 3)))
    scenes = (1, squatter(0, True), unlabelled), (1, squatter(0)), (1,), (2, squatter(1)), (5,)
    finder = EventFinder()
    events = [event for result in results(*scenes, fps=1) for event in finder.update(result)]
    assert [event.to_dict() for event in events] == [
        {"time": 0, "id": 1, "label": "squat", "score": 0.9, "repetitions": 0, "event": "label"},
        {"time": 3, "id": 1, "label": "squat", "score": 0.9, "repetitions": 1, "event": "repetition"},
        {"time": 7, "id": 1, "label": "unknown", "score": 0.0, "repetitions": 1, "event": "left"},
    ]
    assert [event_text(event).partition("#1  ")[2] for event in events] == [
        "squat (90%)",
        "squat (90%)  x1",
        "left  x1",
    ]


def changes_of(decisions):
    """The number of each decision that changes the label, and the new label."""
    steady = SteadyLabel()
    return [(count, best) for count, (best, score) in enumerate(decisions) if steady.update(count / 7.5, best, score)]


def test_a_label_ignores_flicker_but_follows_a_new_action():
    walk, run, unknown = ("walking", 0.7), ("running", 0.7), ("unknown", 0.5)
    assert changes_of([walk, walk, run, run] * 5) == [(0, "walking")]
    assert changes_of([walk] * 20 + [unknown] * 5 + [walk]) == [(0, "walking")]
    assert changes_of([walk] * 20 + [run]) == [(0, "walking"), (20, "running")]
    assert changes_of([walk] + [run] * 9) == [(0, "walking"), (4, "running")]
    assert changes_of([walk] + [run, run, unknown] * 6)[-1][1] == "running"  # never keeps one that is long over


def alert_at(time, label="falling"):
    return Alert(time, datetime(2026, 1, 2, 3, 4, 5).astimezone(), "camera", 1, label, 0.9, Box(1, 2, 3, 4))


def grey(number):
    """At 15 frames a second. Its shade is its number."""
    return Frame(number / 15, np.full((48, 64, 3), number, np.uint8))


@pytest.mark.parametrize(("frames", "last"), [(200, 135), (100, 99)])
def test_a_clip_has_the_seconds_before_and_after_or_what_there_was(tmp_path, frames, last):
    with AlertClips(tmp_path) as clips:
        for number in range(frames):
            clips.add(grey(number))
            if number == 90:
                path = clips.begin(alert_at(6))
    saved = read_frames(path)
    assert [frame.image.mean() for frame in saved] == pytest.approx(range(45, last + 1), abs=3)
    assert list(tmp_path.iterdir()) == [path]


def test_clips_have_safe_names_and_never_overwrite(tmp_path):
    for _ in range(2):
        with AlertClips(tmp_path / "clips") as clips:
            clips.add(grey(0))
            paths = [clips.begin(alert_at(0, "../..\\a:b\n" + "長" * 300)) for _ in range(2)]
    assert len(list(tmp_path.glob("clips/*.mp4"))) == 4 and len(list(tmp_path.rglob("*"))) == 5
    assert paths[0].name.startswith("2026-01-02_03-04-05__a_b_長")
    assert "\n" not in alert_text(alert_at(0, "a\nb"))


def test_the_frames_kept_are_bounded_at_4k(tmp_path):
    clips, image = AlertClips(tmp_path), np.zeros((2160, 3840, 3), np.uint8)
    for number in range(300):
        clips.add(Frame(number / 60, image))
    assert 100e6 < sum(frame.image.nbytes for frame in clips._recent) < 135e6


def test_a_stuck_or_failing_disk_never_stops_the_watch(tmp_path, monkeypatch, caplog):
    released = threading.Event()

    def stuck(path, fps):
        released.wait()
        raise WriteError("the disk is full")

    monkeypatch.setattr(alert_clips, "video_writer", stuck)
    with AlertClips(tmp_path) as clips:
        paths = []
        for number in range(10):
            clips.add(grey(number))
            paths.append(clips.begin(alert_at(number / 15)))
        released.set()
    assert [path is None for path in paths] == [False] * 8 + [True] * 2
    assert caplog.text.count("the disk is full") == 8


def test_a_clip_is_finished_while_the_stream_is_down(tmp_path, monkeypatch):
    monkeypatch.setattr(alert_clips, "_LONGEST_SILENCE", 0.05)
    with AlertClips(tmp_path) as clips:
        clips.add(grey(0))
        clips.add(grey(1))
        path = clips.begin(alert_at(0))
        wait_for(path.exists)
        assert len(read_frames(path)) == 2


@pytest.fixture(scope="module")
def wave(tmp_path_factory):
    return draw_clip(tmp_path_factory.mktemp("alerts") / "wave.mp4", [Actor(moves.waving)], 3, (426, 240), 15)


def test_two_waves_give_two_alerts_in_python(recognizer, tmp_path):
    actors = [Actor(moves.waving, end=4), Actor(moves.standing, start=4, end=9), Actor(moves.waving, start=9)]
    video = draw_clip(tmp_path / "a.mp4", actors, 11, (426, 240), 15)
    first, second = recognizer.alerts(video, ["Waving", "falling"])
    assert 0.5 < first.time < 1.5 and 9 < second.time < 10.5
    assert (first.id, first.label, first.source, first.clip) == (1, "waving", str(video), None)
    assert first.box.left < 213 < first.box.right and 120 < first.box.bottom - first.box.top < 200


def test_stdout_has_the_alert_alone_and_ctrl_c_leaves_its_clip(tmp_path):
    video = draw_clip(tmp_path / "a.mp4", [Actor(moves.waving)], 12, (426, 240), 15)
    interruptible = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}  # in a background job too
    began = datetime.now().astimezone()
    options = "--no-window", "--json", "--alert", "falling,waving", "--clips", tmp_path / "clips"
    process = start("webcam", video, *options, **interruptible)
    alert = json.loads(process.stdout.readline())
    process.send_signal(signal.SIGINT)
    outcome = finish(process)
    assert (outcome.status, outcome.out) == (0, "")
    assert list(alert) == ["time", "clock", "source", "id", "label", "score", "box", "clip"]
    assert alert["label"] == "waving" and began < datetime.fromisoformat(alert["clock"]) < datetime.now().astimezone()
    assert len(read_frames(alert["clip"])) >= 2


def test_alerts_outlast_a_drop_and_never_show_the_password(recognizer, wave, monkeypatch, tmp_path, caplog):
    pictures = [cv2.imencode(".jpg", frame.image[..., ::-1])[1].tobytes() for frame in read_frames(wave)]
    visits = [[cv2.imencode(".jpg", np.zeros((240, 426, 3), np.uint8))[1].tobytes()] * 10, None, None, pictures * 10]

    def camera(request):
        shown = visits.pop(0) if visits else None
        if shown is None:
            reply(request, status=503)
            return
        reply(request, Content_Type="multipart/x-mixed-replace;boundary=edge")
        for picture in shown:
            head = b"--edge\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(picture)
            request.wfile.write(head + picture + b"\r\n")
            time.sleep(1 / 15)

    monkeypatch.setattr("stgcn.video.stream.RECONNECT", 0.1)  # when an ordinary stream would be given up
    monkeypatch.setattr("stgcn.verbs.watch._REMIND_EVERY", 0.1)
    with serving(camera) as address:
        url = f"http://me:s3cret@{address}/live?token=s3cret"
        with closing(recognizer.alerts(url, "waving", clips=tmp_path)) as alerts:
            alert = next(alerts)
    assert alert.source == f"http://***@{address}/live?***" and alert.clip.exists()
    assert "still down" in caplog.text and "s3cret" not in caplog.text + alert_text(alert) + repr(alert)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--alert", "faling"], "did you mean 'falling'"),
        (["--alert", ""], "name the labels"),
        (["--alert", "falling", "--labels", "waving"], "--labels leaves it out"),
        (["--alert", "falling", "--hold", "-1"], "--hold"),
        (["--alert", "falling", "--cooldown", "nan"], "--cooldown"),
        (["--alert", "falling", "--record", "a", "--output", "b"], "cannot be used together"),
        (["--clips", "clips"], "--alert"),
        (["--hold", "0"], "--alert"),
    ],
)
def test_wrong_usage(cli, wave, options, message):
    outcome = cli("webcam", wave, "--no-window", *options)
    assert (outcome.status, outcome.out) == (2, "") and message in outcome.err


def test_clips_need_a_folder(recognizer, wave):
    with pytest.raises(stgcn.StgcnError, match="is a file"):
        next(recognizer.alerts(wave, "waving", clips=wave))


@pytest.mark.parametrize(("name", "lands"), [("gmdcsa1_13", 1.2), ("gmdcsa2_13", 3.6)])
def test_a_real_fall_gives_one_alert(recognizer, footage, name, lands):
    (alert,) = recognizer.alerts(footage / "falling" / f"{name}.mp4", "falling,waving")
    assert alert.label == "falling" and lands - 1 < alert.time < lands + 1.5
