"""Untrimmed recordings: storing them, training on them, measuring their timelines and adding those up."""

import csv
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import stgcn
from stgcn.datasets.store import Store
from stgcn.datasets.summary import skipped_lines
from stgcn.errors import StgcnError
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip
from stgcn.network.model import Model, Smoothing
from stgcn.output.result_text import result_text
from stgcn.timeline.agreement import BACKGROUND, NOT_SCORED, OVERLAPS, Agreement, Strip
from stgcn.timeline.segments import runs
from stgcn.training.config import Config, read_config
from stgcn.training.drawing import random_windows
from stgcn.training.fine_tuning import inherit
from stgcn.training.plan import make_plan
from stgcn.windows.sampling import Window
from tests.support import QUICK, pixels

FPS = 15
SCRIPT = [("standing", 2), ("waving", 3), ("standing", 2), ("squat", 4), ("running", 2), ("waving", 2), ("standing", 1)]
LABELLED = ("waving", "squat")


def record(folder, takes=6, test=2):
    """Keypoints of `SCRIPT` in a random order, and a table that labels only some of its actions."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = ["file,label,start,end,split,fps"]
    for take in range(takes):
        rng = np.random.default_rng(take)
        parts = []
        for index in np.roll(np.arange(len(SCRIPT)), take):
            name, seconds = SCRIPT[index]
            start = sum(map(len, parts)) / FPS
            parts.append(pixels(getattr(moves, name), seconds, FPS))
            if name in LABELLED:
                split = "test" if take >= takes - test else "train"
                rows.append(f"{take}.npy,{name},{start},{start + seconds},{split},{FPS}")
        points = np.concatenate(parts)
        np.save(folder / f"{take}.npy", points + rng.normal(0, 2, (13, 2)) + rng.normal(0, 0.5, points.shape))
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    return record(tmp_path_factory.mktemp("recordings") / "in")


@pytest.fixture(scope="module")
def store(recordings):
    return stgcn.preprocess(recordings, recordings.parent / "store", layout="body13")


@pytest.fixture(scope="module")
def weights(store, recordings):
    return stgcn.train(store, recordings.parent / "run", config=QUICK | {"steps": 200, "validation": 0.25}).weights


def test_a_table_of_keypoint_files_keeps_the_recordings_at_their_own_rate(store):
    assert len(store) == 18 and [recording.duration for recording in store.recordings] == [16] * 6
    assert store.frames[:3].tolist() == pytest.approx([90, 120, 60], abs=2)
    (track,) = store.tracks(store.recordings[0]).people.values()
    assert track.between(2, 5).keypoints[:60] == pytest.approx(store.skeletons(0).keypoints[:60], abs=1e-3)


def test_the_table_alone_gives_the_same_store_as_its_folder(recordings, store, tmp_path):
    alone = stgcn.preprocess(recordings / "labels.csv", tmp_path / "s", layout="body13")
    assert np.array_equal(alone.rows, store.rows) and alone.recordings == store.recordings


def test_unlabelled_time_is_background_unless_only_a_part_is_labelled(cli, recordings, tmp_path):
    whole = cli("preprocess", recordings, tmp_path / "whole", "--layout", "body13")
    assert "(42 s) is background" in whole.out and "--partly-labelled" in whole.out
    partly = cli("preprocess", recordings, tmp_path / "partly", "--layout", "body13", "--partly-labelled")
    assert "(42 s) is left out" in partly.out
    plans = [make_plan(Store.open(tmp_path / name), read_config(QUICK), None) for name in ("whole", "partly")]
    assert [plan.model.labels for plan in plans] == [("squat", "waving", "unknown"), ("squat", "waving")]


def counting(folder, rows, **options):
    """A store of one recording of 20 s, in which every x is its own time in seconds."""
    folder.mkdir()
    points = pixels(moves.standing, 20)
    points[..., 0] = 1000 + np.arange(600)[:, None] / 30
    np.save(folder / "a.npy", points)
    (folder / "labels.csv").write_text("file,label,start,end,split\n" + "\n".join(f"a.npy,{row}" for row in rows))
    return stgcn.preprocess(folder, folder.with_name("store"), layout="body13", channels="xy", up="minus_y", **options)


def drawn_times(plan, clips):
    """The first, middle and last second of many training windows from `clips`."""
    rng = np.random.default_rng(0)
    windows = random_windows(plan.bank, rng.choice(clips, 300), Window(), 1, Config(), rng)[:, 0, :, 0].numpy()
    times = np.where(windows[..., -1] > 0, windows[..., 0] - 1000, np.nan)
    first, last = np.nanmin(times, 1), np.nanmax(times, 1)
    return first, (first + last) / 2, last


def test_windows_cross_borders_and_have_the_label_of_their_middle(tmp_path):
    plan = make_plan(counting(tmp_path / "in", ["a,5,6,", "b,6,9,"]), read_config(QUICK), None)
    first, middle, last = drawn_times(plan, [0])
    assert middle.min() > 4.9 and middle.max() < 6.05 and first.min() < 4.2 and last.max() > 6.8


def test_no_background_is_made_of_time_that_is_held_out_excluded_or_unlabelled(tmp_path):
    (tmp_path / "bad.txt").write_text("a.npy@8-9")
    rows = ["a,2,3,train", ",4,6,train", "b,8,9,train", "b,11,12,train", "a,15,16,test"]
    plan = make_plan(counting(tmp_path / "in", rows, exclude=tmp_path / "bad.txt"), read_config(QUICK), None)
    drawn = plan.material.with_gaps(plan.training)
    gaps = drawn[plan.targets[drawn] == plan.labels.index("unknown")]
    starts = (plan.bank.starts[gaps] - plan.store.recordings[0].first_rows[1]) / 30
    assert list(zip(starts, starts + plan.bank.frames[gaps] / 30)) == [(0, 2), (3, 4), (12, 15)]


def test_no_window_reaches_into_another_split(tmp_path):
    plan = make_plan(counting(tmp_path / "in", ["a,1,4,train", "a,4,8,test", "b,8,12,train"]), read_config(QUICK), None)
    first, _, last = drawn_times(plan, plan.material.with_gaps(plan.training))
    assert ((last < 4.01) | (first > 7.99)).all()


def test_rows_that_overlap_across_splits_are_named(tmp_path):
    store = counting(tmp_path / "in", ["a,1,9,train", "b,4,8,test", "b,9,12,test"])
    assert "1 rows overlap one of another split: a.npy@4-8" in skipped_lines(store)


@pytest.mark.parametrize("rows", [["Unknown,1,4,"], ["a,0,10,train", "a,10,12,test"]], ids=str)
def test_one_label_with_nothing_else_to_train_on_is_refused(tmp_path, rows):
    with pytest.raises(StgcnError, match="two classes"):
        make_plan(counting(tmp_path / "in", rows), read_config(QUICK), None)


def test_an_empty_recording_costs_no_other_and_counts_as_missed(tmp_path):
    (tmp_path / "in").mkdir()
    waving = moves.waving(np.arange(120) / 30) + 2
    np.save(tmp_path / "in/a.npy", np.full_like(waving, np.nan))
    np.save(tmp_path / "in/b.npy", waving)
    (tmp_path / "in/labels.csv").write_text("file,label,start,end,person\na.npy,waving,0,4,1\nb.npy,waving,0,4,1")
    store = stgcn.preprocess(tmp_path / "in", tmp_path / "s", layout="body13", channels="xyz")
    assert store.dims == 3 and store.frames.tolist() == [0, 120]
    assert stgcn.evaluate(store).timeline.frame_accuracy == pytest.approx(0.5, abs=0.01)


def test_people_who_take_turns_are_each_scored_in_their_own_rows(tmp_path):
    (tmp_path / "in").mkdir()
    first = np.concatenate([pixels(moves.jumping_jacks, 6), pixels(moves.standing, 4)])
    second = np.concatenate([pixels(moves.standing, 6, x=900), pixels(moves.squat, 4, x=900)])
    np.save(tmp_path / "in/a.npy", np.stack([first, second], 1))
    (tmp_path / "in/labels.csv").write_text("file,label,start,end\na.npy,jumping_jacks,1,6\na.npy,squat,6,10")
    assert stgcn.evaluate(tmp_path / "in", layout="body13").timeline.f1(50) == 1


def test_background_may_show_labels_that_the_table_does_not_use(store):
    timeline = stgcn.evaluate(store).timeline
    assert timeline.per_class()["unknown"]["frame_accuracy"] > 0.7  # all of it is standing or running


def test_figures_from_part_of_the_time_say_so(cli, recordings):
    outcome = cli("evaluate", recordings, "--layout", "body13", "--partly-labelled")
    assert "Only 56% of the time is scored" in outcome.out


def test_one_class_and_its_background_are_enough_to_train_on(tmp_path):
    assert make_plan(counting(tmp_path / "in", ["a,5,6,"]), read_config(QUICK), None).model.labels == ("a", "unknown")


def test_whole_recordings_are_learned_and_measured(cli, store, weights, tmp_path):
    outcome = cli("evaluate", store.path, "--weights", weights, "--json", "--output", tmp_path / "report")
    timeline = outcome.json[0]["timeline"]
    assert timeline["f1_50"] == 1 and timeline["frame_accuracy"] > 0.9 and timeline["kappa"] > 0.85
    assert timeline["segments"] == 6 and list(timeline["per_class"]) == ["squat", "waving", "unknown"]
    assert (tmp_path / "report/timeline.png").stat().st_size > 5000
    assert "segment F1 1.00, 1.00, 1.00" in cli("evaluate", store.path, "--weights", weights).out


def test_evaluate_has_the_timeline_that_classify_gives(recordings, store, weights):
    evaluation = stgcn.evaluate(store, weights=weights)
    strip = evaluation.timeline.strips[0]
    result = stgcn.Recognizer(weights).classify(np.load(recordings / strip.name), fps=FPS)
    measured = [(start / 30, strip.predicted[start]) for start, _ in runs(strip.predicted[:-2])]
    labels = [*evaluation.timeline.labels, "unknown"]
    assert [labels[label] for _, label in measured] == [segment.label for segment in result.main.segments]
    assert [start for start, _ in measured] == pytest.approx([part.start for part in result.main.segments], abs=0.04)


def test_a_class_that_the_timeline_never_shows_scores_nothing_there(store, weights, tmp_path):
    model = Model.load(weights)
    model.description = model.description.model_copy(update={"smoothing": Smoothing(unknown=20)})
    model.save(tmp_path / "w")
    evaluation = stgcn.evaluate(store, weights=tmp_path / "w")
    assert evaluation.top1 == 1 and evaluation.timeline.to_dict()["per_class"]["squat"]["f1_10"] == 0


def test_the_smoothing_is_fitted_on_validation_recordings_and_stored(store, tmp_path, monkeypatch):
    """From a start that erases every action, it must find a better one."""
    monkeypatch.setattr("stgcn.training.calibration._FOR_RECORDINGS", Smoothing(unknown=20))
    weights = stgcn.train(store, tmp_path, config=QUICK | {"steps": 100, "validation": 0.25}).weights
    assert Model.load(weights).description.smoothing.unknown <= 1
    (tmp_path / "model.safetensors").rename(tmp_path / "first")
    stgcn.train(store, tmp_path, resume=True)
    assert weights.read_bytes() == (tmp_path / "first").read_bytes()


def test_a_missing_or_broken_recording_costs_only_itself(cli, recordings, tmp_path):
    folder = shutil.copytree(recordings, tmp_path / "in")
    (folder / "0.npy").unlink()
    (folder / "1.npy").write_bytes(b"\x93NUMPY cut")
    outcome = cli("preprocess", folder, tmp_path / "s", "--layout", "body13")
    assert outcome.status == 1 and "no such file" in outcome.out and "1.npy@" in outcome.out
    assert len(Store.open(tmp_path / "s").recordings) == 4


@pytest.mark.parametrize(
    ("row", "words"), [("0.npy,x,1,2,train,25", "another fps"), ("a.mp4,x,1,2,train,", "only one kind")]
)
def test_a_table_that_contradicts_itself_is_refused(recordings, tmp_path, row, words):
    folder = shutil.copytree(recordings, tmp_path / "in")
    (folder / "labels.csv").write_text((folder / "labels.csv").read_text() + f"\n{row}")
    with pytest.raises(StgcnError, match=rf"labels\.csv.*{words}"):
        stgcn.preprocess(folder, tmp_path / "s", layout="body13")


def test_each_named_person_has_their_own_timeline_and_a_bystander_none(tmp_path):
    actors = [
        Actor(moves.waving, 0.18, end=2, tall=0.5),
        Actor(moves.jumping_jacks, 0.18, start=2, tall=0.5),
        Actor(moves.squat, 0.5, shirt=1, tall=0.5),
        Actor(moves.running, 0.82, shirt=2, tall=0.5),
    ]
    (result,) = stgcn.classify(draw_clip(tmp_path / "v.mp4", actors, 4))
    left, middle, _ = (
        person.id for person in sorted(result.people, key=lambda one: one.skeletons.keypoints[0, 0, 0, 0])
    )
    rows = f"v.mp4,waving,0,2,{left}\nv.mp4,jumping_jacks,2,4,{left}\nv.mp4,squat,0,3,{middle}"
    (tmp_path / "labels.csv").write_text(f"video,label,start,end,person\n{rows}")
    store = stgcn.preprocess(tmp_path / "labels.csv", tmp_path / "s")
    timeline = stgcn.evaluate(store).timeline
    assert {strip.name for strip in timeline.strips} == {f"v.mp4 #{left}", f"v.mp4 #{middle}"} and timeline.f1(50) == 1
    plan = make_plan(store, read_config(QUICK), None)
    assert plan.model.description.people == 1 and plan.material.is_gap.sum() == 1


def test_people_who_touch_are_trained_on_together_and_bystanders_are_not(data, tmp_path):
    for name in "hug", "point":
        (tmp_path / "in" / name).mkdir(parents=True)
        for clip in sorted(data.glob(f"footage/ut-interaction/train/{name}/*"))[:3]:
            shutil.copy(clip, tmp_path / "in" / name)
    store = stgcn.preprocess(tmp_path / "in", tmp_path / "s")
    assert store.people[:3].tolist() == [2, 2, 2] and make_plan(store, {}, None).model.description.people == 2
    assert make_plan(store, {"pairs": False}, None).model.description.people == 1

    for move in moves.waving, moves.squat:
        draw_clip(
            tmp_path / f"apart/{move.__name__}/a.mp4", [Actor(move, 0.3), Actor(moves.standing, 0.7, shirt=1)], 1.5
        )
    apart = stgcn.preprocess(tmp_path / "apart", tmp_path / "t")
    assert apart.people.tolist() == [2, 2] and make_plan(apart, {}, None).model.description.people == 1


def test_weights_for_one_person_give_the_same_scores_once_they_can_take_two():
    start = Model.load()
    pair = Model.untrained(start.description.model_copy(update={"people": 2}))
    inherit(pair, start)
    alone = torch.rand(3, 1, 32, 13, 3, generator=torch.Generator().manual_seed(0))
    with_nobody = torch.cat([alone, torch.zeros_like(alone)], 1)
    assert torch.allclose(pair.network.eval()(with_nobody), start.network(alone), atol=1e-4)


def strip_of(truth, predicted):
    numbers = {".": BACKGROUND, "?": NOT_SCORED, "a": 0, "b": 1}
    return Strip("", np.array([numbers[frame] for frame in truth]), np.array([numbers[frame] for frame in predicted]))


def test_the_figures_of_a_timeline_worked_by_hand():
    agreement = Agreement(("a", "b"), [strip_of("aaaaaaaaaa....bbbbbb??", "aaaa.aa.....b....bbbbb")])
    assert agreement.frame_accuracy == 12 / 20
    by_chance = (10 * 6 + 4 * 10 + 6 * 4) / 400
    assert agreement.kappa == pytest.approx((0.6 - by_chance) / (1 - by_chance))
    # Two true segments and four predicted. The best overlaps are 4 / 10 for a, and 3 / 6 for b.
    assert [agreement.f1(overlap) for overlap in OVERLAPS] == [4 / 6, 4 / 6, 2 / 6]
    assert agreement.per_class()["a"] == {
        "frame_accuracy": 0.6,
        "segments": 1,
        "predicted": 2,
        "f1_10": 2 / 3,
        "f1_25": 2 / 3,
        "f1_50": 0,
    }


@given(st.lists(st.tuples(st.sampled_from(".ab"), st.sampled_from(".ab"), st.integers(1, 5)), min_size=1, max_size=12))
def test_f1_is_that_of_comparing_every_pair_of_segments(parts):
    strip = strip_of(*("".join(part[side] * part[2] for part in parts) for side in (0, 1)))
    true, predicted = (
        [(set(range(*run)), frames[run[0]]) for run in runs(frames) if frames[run[0]] >= 0]
        for frames in (strip.truth, strip.predicted)
    )
    for overlap in OVERLAPS:
        found = set()
        for frames, label in predicted:
            overlaps = [len(frames & other) / len(frames | other) * (label == its) for other, its in true]
            if overlaps and max(overlaps) >= overlap / 100:
                found.add(int(np.argmax(overlaps)))
        expected = 2 * len(found) / (len(true) + len(predicted)) if true or predicted else 1
        assert Agreement(("a", "b"), [strip]).f1(overlap) == pytest.approx(expected)
    assert Agreement(("a", "b"), [Strip("", strip.truth, strip.truth)]).kappa == 1


def test_a_long_result_ends_with_its_totals(recognizer):
    turns = [(moves.squat, 8), (moves.standing, 10), (moves.squat, 12)]
    result = recognizer.classify(np.concatenate([pixels(move, seconds) for move, seconds in turns]))
    squat, standing = result.main.totals()
    assert (squat.label, squat.bouts, standing.repetitions) == ("squat", 2, None)
    assert squat.seconds == pytest.approx(20, abs=1) and squat.repetitions == pytest.approx(10, abs=1)
    assert squat.share + standing.share == pytest.approx(1)
    assert result_text(result).splitlines()[-2].split()[:2] == ["#1", "squat"] and "bouts" in result_text(result)
    assert "bouts" not in result_text(recognizer.classify(pixels(moves.squat, 8)))


def test_the_summary_has_a_row_for_each_video_person_and_action(cli, jacks, tmp_path):
    empty = draw_clip(tmp_path / "empty.mp4", [], 0.5, (160, 120))
    assert cli("classify", jacks, empty, "--summary", tmp_path / "s.csv").status == 0
    jumping, nobody = csv.DictReader((tmp_path / "s.csv").read_text().splitlines())
    assert list(jumping) == ["video", "person", "label", "seconds", "share", "bouts", "repetitions"]
    assert [jumping[key] for key in ("person", "label", "share", "bouts")] == ["1", "jumping_jacks", "1.0", "1"]
    assert float(jumping["seconds"]) == pytest.approx(2, abs=0.1) and nobody["label"] == ""
