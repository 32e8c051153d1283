"""Evaluation: its files, and figures that say no more than was measured."""

import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest

import stgcn
from stgcn.errors import StgcnError, UsageError
from stgcn.output.accuracy_text import evaluation_text
from stgcn.training.evaluation import Evaluation
from stgcn.training.trained_on import are_in, recorded
from tests.gesture_files import gesture_files
from tests.support import QUICK, ROOT, gesture_store


def test_evaluation_files_and_ensembles(cli, gestures, trained, tmp_path):
    weak = stgcn.train(gestures, tmp_path / "weak", config=QUICK | {"steps": 1}).weights
    outcome = cli("evaluate", gestures.path, "--weights", weak, "--output", tmp_path / "report")
    assert "most confident mistakes" in outcome.out and "12 clips" in outcome.out
    rows = list(csv.DictReader((tmp_path / "report/scores.csv").read_text().splitlines()))
    assert [row["clip"] for row in rows] == gestures.names[gestures.splits == "test"].tolist()
    assert (tmp_path / "report/confusion.png").read_bytes().startswith(b"\x89PNG")
    assert cli("evaluate", gestures.path, "--weights", weak, "--output", tmp_path / "report").status == 1
    a, b, both = (
        stgcn.evaluate(gestures, weights=weights).scores for weights in (weak, trained.weights, [weak, trained.weights])
    )
    assert both == pytest.approx((a + b) / 2)


def text_for(classes, clips_each):
    """What is printed when only the first clip is wrong."""
    labels = np.array(list("abcdefgh"[:classes]), object)
    targets = np.repeat(np.arange(classes), clips_each)
    guesses = np.r_[1, targets[1:]]
    none = np.full(len(targets), False)
    names = np.arange(len(targets)).astype(str)
    return evaluation_text(
        Evaluation(tuple(labels), names, labels[targets], labels[guesses], np.eye(classes)[guesses], none, none)
    )


def test_a_handful_of_clips_gives_counts_and_no_percentage():
    assert text_for(3, 1).endswith("3 clips: top-1 2 of 3")
    assert "%" not in text_for(3, 1) + text_for(6, 3)


def test_each_percentage_needs_enough_clips_of_its_own():
    assert text_for(5, 5).endswith("25 clips: top-1 96.0% (24 of 25)") and text_for(5, 5).count("%") == 1
    assert text_for(2, 20).splitlines()[1].split() == ["a", "20", "19", "95.0%"]
    assert text_for(2, 20).endswith("mean over classes 97.5%")


def test_top_5_is_printed_only_for_more_than_five_classes():
    assert "top-5" not in text_for(5, 20) and "top-5" in text_for(6, 20)


def test_the_json_keeps_its_keys(cli, gestures, trained):
    (figures,) = cli("evaluate", gestures.path, "--weights", trained.weights, "--json").json
    assert figures == {
        "clips": 12,
        "right": 12,
        "top1": 1,
        "top5": 1,
        "class_mean": 1,
        "per_class": {label: {"clips": 4, "top1": 1} for label in gestures.labels},
        "trained_on": 0,
        "no_pose": 0,
        "mistakes": [],
    }


def test_clips_that_were_trained_on_are_known_under_any_name(cli, tmp_path):
    clips = gesture_files(tmp_path / "clips")
    weights = shutil.copy(stgcn.train(clips, tmp_path / "run", config=QUICK, layout="body13").weights, tmp_path)
    shutil.rmtree(tmp_path / "run")
    own = cli("evaluate", clips, "--weights", weights, "--layout", "body13").out
    assert "trained on 12 of these" in own and "nothing about new clips" in own

    mixed = gesture_files(tmp_path / "mixed", seed=1, count=2)
    shutil.copy(clips / "head/0.npy", mixed / "still/mislabelled.npy")
    (figures,) = cli("evaluate", mixed, "--weights", weights, "--layout", "body13", "--json").json
    assert (figures["clips"], figures["top1"], figures["trained_on"]) == (5, 0.8, 1)
    assert figures["not_in_training"] == {"clips": 4, "top1": 1}
    assert "The other 4 clips: top-1 4 of 4" in cli("evaluate", mixed, "--weights", weights, "--layout", "body13").out


@pytest.mark.parametrize(("refit", "trained_on"), [(0, 0), (1, 12)])
def test_validation_clips_count_as_trained_on_after_a_refit(gestures, tmp_path, refit, trained_on):
    store = replace(gestures, splits=np.where(gestures.splits == "test", "val", "train").astype(object))
    weights = stgcn.train(store, tmp_path, config=QUICK, steps=1, refit=refit).weights
    assert stgcn.evaluate(store, weights=weights).trained_on.sum() == trained_on


def test_fine_tuned_weights_remember_the_clips_of_their_start(gestures, trained, tmp_path):
    other = gesture_store(tmp_path / "other", ("head", "still"), count=3)
    weights = stgcn.train(other, tmp_path / "run", weights=trained.weights, steps=1).weights
    evaluation = stgcn.evaluate(replace(gestures, splits=np.full(60, "", object)), weights=weights)
    assert evaluation.trained_on.tolist() == (gestures.splits == "train").tolist()


def test_weights_with_no_record_are_checked_against_the_training_split(gestures):
    digests = gestures.digests.copy()
    digests[4] = digests[0]
    evaluation = stgcn.evaluate(replace(gestures, digests=digests), weights=ROOT / "tests/stored/1")
    assert evaluation.to_dict()["not_in_training"]["clips"] == 11
    assert "The training split has copies of 1 of these" in evaluation_text(evaluation)


def test_weights_with_no_record_say_so_where_there_is_no_test_split(gestures, caplog):
    stgcn.evaluate(gestures, weights=ROOT / "tests/stored/1")
    assert "no record" not in caplog.text
    stgcn.evaluate(replace(gestures, splits=np.full(60, "", object)), weights=ROOT / "tests/stored/1")
    assert "has no record of its training clips" in caplog.text


def test_the_record_of_a_large_dataset_is_small_and_takes_no_other_clip():
    digests = [f"{number:016x}" for number in range(150_000)]
    record = recorded(digests[:100_000])
    assert len(record) <= 700_000
    assert are_in(record, digests).tolist() == [True] * 100_000 + [False] * 50_000


@pytest.mark.parametrize(("keyword", "nearest"), [("wieghts", "weights"), ("layot", "layout"), ("epochs", "epochs")])
def test_an_unknown_keyword_is_refused(gestures, trained, keyword, nearest):
    with pytest.raises(UsageError, match=f"'{nearest}'"):
        stgcn.evaluate(gestures, weights=trained.weights, **{keyword: 1})


def test_evaluating_leaves_no_dataset_in_the_cache_on_windows(trained, cache, tmp_path, windows_rule):
    clips = gesture_files(tmp_path / "clips")
    assert stgcn.evaluate(clips, weights=trained.weights, layout="body13").clips == 12

    in_3d = stgcn.train(gesture_store(tmp_path / "3d", dims=3), tmp_path / "run", config=QUICK, steps=1)
    with pytest.raises(StgcnError, match="3D"):
        stgcn.evaluate(clips, weights=in_3d.weights, layout="body13")
    assert not list((cache / "scratch").iterdir())
