"""Segments, main actions and pairs."""

import cv2
import numpy as np
import pytest

import stgcn
from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.store import write_store
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip
from stgcn.network import attribution
from stgcn.network.model import Smoothing
from stgcn.skeleton.sequence import Skeletons
from stgcn.timeline import moments
from stgcn.timeline.segments import runs, steady_path
from stgcn.video.reader import read_frames
from tests.support import BODY, QUICK, encode, pixels
from tools.corpus.synthetic import Inventor


def spans(person):
    return [(part.label, part.start, part.end) for part in person.segments]


def near(label, start, end):
    return label, pytest.approx(start, abs=0.5), pytest.approx(end, abs=0.5)


def test_action_empty_room_action(recognizer, tmp_path):
    actors = [Actor(moves.waving, end=3), Actor(moves.jumping_jacks, start=6, end=10), Actor(moves.running, start=10)]
    people = recognizer.classify(draw_clip(tmp_path / "a.mp4", actors, 13, (426, 240))).people
    assert [*map(spans, people)] == [[near("waving", 0, 3)], [near("jumping_jacks", 6, 10), near("running", 10, 13)]]


def test_two_real_clips_side_by_side(recognizer, footage, tmp_path):
    clips = [read_frames(footage / name) for name in ("squat/gym_07.mp4", "pull_up/gym_17.mp4")]
    images = [np.hstack([cv2.resize(frame.image, (640, 360)) for frame in pair]) for pair in zip(*clips)]
    people = recognizer.classify(encode(tmp_path / "both.mp4", images)).people
    assert sorted(person.label for person in people) == ["pull_up", "squat"]


@pytest.mark.parametrize("event", ["kicking", "falling", "standing_up"])
def test_a_brief_event_outweighs_the_still_time_around_it(recognizer, event):
    motion = getattr(Inventor(np.random.default_rng(1001)), event)()
    points = np.pad(motion[..., [2, 1]] * (150, -150) + 500, ((150, 150), (0, 0), (0, 0)), "edge")
    result = recognizer.classify(points + np.random.default_rng(0).normal(0, 1, points.shape))
    assert result.label == event and [p.label for p in result.people[0].segments if p.start < 6.2 < p.end] == [event]
    assert len(result.people[0].segments) <= 5


def test_a_blip_is_smoothed_away_and_a_second_is_not():
    scores = np.tile([0.8, 0.2], (40, 1))
    scores[10], scores[20:25] = (0.2, 0.8), (0.2, 0.8)
    assert runs(steady_path(scores, Smoothing().switch)) == [(0, 20), (20, 25), (25, 40)]


def test_scoring_in_chunks_changes_no_segment(recognizer, monkeypatch):
    points = np.concatenate([pixels(move, 5) for move in (moves.waving, moves.running, moves.jumping_jacks)])
    whole = spans(recognizer.classify(points).people[0])
    monkeypatch.setattr(moments, "_CHUNK", 7)
    assert spans(recognizer.classify(points).people[0]) == [near(*span) for span in whole]


def test_two_person_weights_get_neighbours_as_a_pair(tmp_path, monkeypatch):
    """Both people just stand, so only the other one can tell the classes apart."""
    rng = np.random.default_rng(0)

    def people(*places):
        points = np.stack([pixels(moves.standing, 2, x=x) for x in places], 1)
        return points + rng.normal(0, 1, points.shape)

    kinds = {"alone": (300,), "close": (300, 380), "apart": (300, 650)}
    clips = [
        Clip(f"{label}{i}", label, Skeletons.of(people(*places), BODY))
        for label, places in kinds.items()
        for i in range(10)
    ]
    store = write_store(Dataset("pairs", clips), tmp_path / "store", "pairs")
    recognizer = stgcn.Recognizer(stgcn.train(store, tmp_path / "run", config=QUICK | {"steps": 120}).weights)
    scene = people(300, 3000, 380)
    assert [person.label for person in recognizer.classify(scene).people] == ["close", "alone", "close"]
    session = recognizer.session()
    last = [session.push_keypoints(frame, number / 30) for number, frame in enumerate(scene)][-1]
    assert [person.label for person in last.people] == ["close", "alone", "close"]

    explained, effects = [], attribution._joint_effects
    monkeypatch.setattr(attribution, "_joint_effects", lambda *given: explained.append(given[1]) or effects(*given))
    stgcn.explain(people(300, 380), weights=tmp_path / "run", output=tmp_path / "page.html")
    assert explained and all(recognizer.labels[recognizer.model.network(one).argmax()] == "close" for one in explained)
