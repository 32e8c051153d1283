"""Repetitions: in the motion alone, in a file's segments, and live."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stgcn
from stgcn.errors import UsageError
from stgcn.figure import moves
from stgcn.figure.body import Bone, body, left_right
from stgcn.figure.clip import Actor, draw_clip
from stgcn.skeleton.sequence import Skeletons
from stgcn.timeline.repetitions import repetitions_in
from stgcn.timeline.shapes import Shaper
from tests.support import BODY, pixels

FPS = 15


def noisy(points, seed=0):
    return points + np.random.default_rng(seed).normal(0, 2, points.shape)


def squats(count, pace=1.0, x=300):
    return pixels(lambda times: moves.squat(times * pace), 2 * count / pace, FPS, x)


def resting(seconds):
    return pixels(lambda times: moves.squat(0 * times), seconds, FPS)


def alternate_raises(times):
    """One arm and then the other, once a second."""
    raised = np.maximum(0, np.sin(np.pi * times + left_right(0, np.pi))) ** 2
    arm = Bone(swing=0.0, spread=0.1 + 2.6 * raised)
    return body(len(times), arm=arm, forearm=arm)


@pytest.mark.parametrize(("move", "seconds", "count"), [(moves.jumping_jacks, 6, 6), (moves.squat, 8, 4)])
def test_repetitions_in_drawn_video(recognizer, tmp_path, move, seconds, count):
    video = draw_clip(tmp_path / "a.mp4", [Actor(move)], seconds, (426, 240))
    result = recognizer.classify(video)
    (segment,) = result.people[0].segments
    assert segment.repetitions == count == len(result.to_dict()["people"][0]["segments"][0]["repetition_times"])
    assert len(stgcn.repetitions(video)) == count


@given(st.integers(1, 30), st.floats(0.5, 1.5), st.integers(0, 99))
def test_repetitions_at_any_pace_through_noise(count, pace, seed):
    assert len(stgcn.repetitions(noisy(squats(count, pace), seed), fps=FPS)) == count


@given(st.integers(40, 120))
def test_wherever_the_recording_ends_none_is_counted_twice(frames):
    found = np.array(stgcn.repetitions(noisy(squats(4))[:frames], fps=FPS))
    assert (np.diff(found.ravel()) >= 0).all() and frames // 30 <= len(found) + 1 <= frames // 30 + 2


@pytest.mark.parametrize("label", ["jump_rope", "walking"])
def test_small_hops_count_only_under_their_label(label):
    points = pixels(moves.standing, 5, FPS)
    points[..., 1] -= 14 * np.abs(np.sin(2 * np.pi * np.arange(len(points)) / FPS))[:, None]
    found = repetitions_in(Skeletons.of(points[:, None], BODY, fps=FPS), [label] * len(points), ["jump_rope"])
    assert len(found) == (pytest.approx(10, abs=1) if label == "jump_rope" else 0)


def test_each_has_its_start_and_end():
    found = stgcn.repetitions(noisy(np.concatenate([resting(3), squats(3), resting(2)])), fps=FPS)
    assert np.array(found) == pytest.approx(np.array([(3, 5), (5, 7), (7, 9)]), abs=0.35)


def test_a_pause_a_change_of_pace_and_a_cut_cost_nothing():
    after_a_cut = 0.6 * squats(3, x=1500)
    parts = [squats(3), resting(9), squats(2, 0.4), squats(4, 1.8), after_a_cut]
    assert len(stgcn.repetitions(noisy(np.concatenate(parts)), fps=FPS)) == 12


@pytest.mark.parametrize(("seconds", "rest"), [(4, 4), (6, 3), (2, 5.5), (2, 9)])
def test_slow_and_spaced_repetitions_all_count(seconds, rest):
    points = noisy(np.concatenate([squats(1, 2 / seconds), resting(rest)] * 4))
    under_its_label = repetitions_in(Skeletons.of(points[:, None], BODY, fps=FPS), ["squat"] * len(points), ["squat"])
    assert len(stgcn.repetitions(points, fps=FPS)) == len(under_its_label) == 4


def test_a_flicker_of_a_quick_label_costs_no_count():
    points = pixels(moves.standing, 10, FPS)
    points[..., 1] -= 14 * np.abs(np.sin(2 * np.pi * np.arange(len(points)) / FPS))[:, None]
    hops = Skeletons.of(points[:, None], BODY, fps=FPS)
    flickering = (["jump_rope"] * 30 + ["unknown"] * 7) * 5
    assert repetitions_in(hops, flickering[:150], ["jump_rope"]) == repetitions_in(
        hops, ["jump_rope"] * 150, ["jump_rope"]
    )

    labels = ["squat"] * 60 + ["mountain_climber"] * 15 + ["squat"] * 75
    assert len(repetitions_in(Skeletons.of(noisy(squats(5))[:, None], BODY, fps=FPS), labels, ["squat"])) == 5


@pytest.mark.filterwarnings("error")
def test_any_number_of_zooms_and_cuts_leaves_the_numbers_finite():
    shaper = Shaper(BODY, inertia=0)
    pose = np.concatenate([resting(1)[0], np.ones((13, 1))], 1)
    for step in range(6000):
        zoom = 1.25 ** -(step % 6)
        shape = shaper.push(step / FPS, pose * (zoom, zoom, 1))
    assert 1e-3 < shape.points.std() < 1e6


def test_limbs_that_take_turns_count_once_each():
    assert len(stgcn.repetitions(noisy(pixels(alternate_raises, 8, FPS)), fps=FPS)) == 8


def test_keeping_still_and_nobody_count_as_none():
    assert stgcn.repetitions(noisy(pixels(moves.standing, 30, FPS)), fps=FPS) == []
    assert stgcn.repetitions(np.full((40, 13, 2), np.nan)) == stgcn.repetitions(resting(0.1)) == []


def test_real_walking_counts_as_none(footage):
    assert [stgcn.repetitions(clip) for clip in sorted(footage.glob("walking/*"))[::7]] == [[]] * 8


@pytest.mark.parametrize(
    ("labels", "count"),
    [
        (["squat"] * 5, 5),
        (["unknown"] * 5, 5),
        (["squat", "bending", "walking", "squat", "unknown"], 5),
        (["bending"] * 5, 0),
    ],
    ids=str,
)
def test_a_set_begins_under_an_exercise_or_unknown_and_outlasts_any_label(labels, count):
    track = Skeletons.of(noisy(squats(5))[:, None], BODY, fps=FPS)
    assert len(repetitions_in(track, list(np.repeat(labels, 2 * FPS)), ["squat"])) == count


def test_an_exercise_that_is_unknown_is_counted(tmp_path):
    result = stgcn.Recognizer(threshold=1).classify(noisy(squats(4)), fps=FPS)
    assert [(segment.label, segment.repetitions) for segment in result.main.segments] == [("unknown", 4)]


def test_slow_motion_gives_the_recordings_own_times(recognizer):
    (segment,) = recognizer.classify(noisy(squats(3, 0.5)), fps=FPS, speed=2).main.segments
    assert [end for _, end in segment.repetition_times] == pytest.approx([4, 8, 12], abs=0.6)


def test_the_live_count_rises_with_each_one_and_never_falls(recognizer):
    session = recognizer.session()
    poses = noisy(np.concatenate([resting(1), squats(5), resting(2)]))
    counts = [0]
    for number, pose in enumerate(poses):
        counts += [person.repetitions for person in session.push_keypoints(pose, number / FPS).people] or [0]
    assert set(np.diff(counts)) == {0, 1}
    assert np.flatnonzero(np.diff(counts)) / FPS == pytest.approx([3, 5, 7, 9, 11], abs=0.5)


def test_an_option_for_the_other_kind_of_input_is_refused():
    with pytest.raises(UsageError, match="people"):
        stgcn.repetitions(resting(1), people=2)
