"""A run goes on only with what it was started with, and then ends as an unbroken one does."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import yaml

import stgcn
from stgcn.errors import StgcnError
from stgcn.training.step import Stepper
from tests.gesture_files import gesture_files
from tests.support import QUICK, gesture_store

SHORT = QUICK | {"steps": 30}  # the first checkpoint is at step 25


def interrupt(step, data, run, **options):
    """Start a run, and press Ctrl-C when it comes to `step`."""

    def take_step(self, number, rate, plain=Stepper.__call__):
        if number == step:
            raise KeyboardInterrupt
        return plain(self, number, rate)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Stepper, "__call__", take_step)
        stgcn.train(data, run, config=SHORT, **options)
    return run


def as_format_1(run):
    """Without what runs of format 1 do not record."""
    (run / ".origin.json").unlink()
    config = yaml.safe_load((run / "config.yaml").read_text())
    del config["joints"]
    (run / "config.yaml").write_text(yaml.safe_dump(config))
    return run


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    return gesture_files(tmp_path_factory.mktemp("clips"))


@pytest.fixture(scope="module")
def unbroken(clips, tmp_path_factory):
    return stgcn.train(clips, tmp_path_factory.mktemp("unbroken"), config=SHORT, layout="body13").weights.read_bytes()


@pytest.fixture(scope="module")
def broken(clips, tmp_path_factory):
    return interrupt(27, clips, tmp_path_factory.mktemp("broken"), layout="body13")


@pytest.fixture
def run(broken, tmp_path):
    return shutil.copytree(broken, tmp_path / "run")


@pytest.mark.parametrize("given", ["moved files", "a store of them", "the run's own data"])
def test_the_same_clips_resume_in_any_form_even_on_windows(given, run, clips, unbroken, cache, tmp_path, windows_rule):
    shutil.copytree(clips, tmp_path / "moved files")
    stgcn.preprocess(clips, tmp_path / "a store of them", layout="body13")
    data = run / "data" if given == "the run's own data" else tmp_path / given
    assert stgcn.train(data, run, resume=True, layout="body13").weights.read_bytes() == unbroken
    assert not list(cache.glob("scratch/*"))


@pytest.mark.parametrize("format_1", [False, True])
@pytest.mark.parametrize("change", ["other keypoints", "a clip more", "a class renamed", "a clip excluded", "gone"])
def test_other_files_are_refused(change, format_1, run, clips, tmp_path):
    data = gesture_files(tmp_path / "data", seed=1 if change == "other keypoints" else 0)
    options = {}
    if change == "a clip more":
        shutil.copy(data / "head/0.npy", data / "head/more.npy")
    elif change == "a class renamed":
        (data / "head").rename(data / "nod")
    elif change == "a clip excluded":
        options["exclude"] = tmp_path / "bad.txt"
        options["exclude"].write_text("head/0.npy")
    elif change == "gone":
        shutil.rmtree(data)
    if format_1:
        as_format_1(run)
    with pytest.raises(StgcnError, match=str(data)):
        stgcn.train(data, run, resume=True, layout="body13", **options)
    assert not (run / "model.safetensors").exists() and (run / "data").exists()


@pytest.mark.parametrize("step", [3, 27], ids=["before any checkpoint", "after one"])
def test_another_store_or_other_settings_are_refused(step, gestures, trained, tmp_path):
    run = interrupt(step, gestures, tmp_path / "run")
    for data, options, words in (
        (gesture_store(tmp_path / "other", count=10), {}, "other data.*clips"),
        (replace(gestures, splits=np.roll(gestures.splits, 1)), {}, "other data.*splits"),
        (replace(gestures, labels=("a", "b", "c")), {}, "other data.*labels"),
        (gestures, {"seed": 5}, "another seed"),
        (gestures, {"epochs": 10}, "another epochs"),
        (gestures, {"config": SHORT | {"joints": "all"}}, "another joints"),
        (gestures, {"weights": trained.weights}, "without --weights"),
    ):
        with pytest.raises(StgcnError, match=words):
            stgcn.train(data, run, resume=True, **options)


def test_a_fine_tuning_is_held_to_the_weights_that_it_started_from(gestures, trained, tmp_path):
    whole = stgcn.train(gestures, tmp_path / "whole", config=SHORT, weights=trained.weights).weights
    run = interrupt(3, gestures, tmp_path / "run", weights=trained.weights)
    with pytest.raises(StgcnError, match="started from the --weights"):
        stgcn.train(gestures, run, resume=True, weights=whole)
    assert stgcn.train(gestures, run, resume=True).weights.read_bytes() == whole.read_bytes()


def test_the_same_command_resumes_a_run_of_so_many_epochs(gestures, tmp_path):
    run = interrupt(3, gestures, tmp_path, epochs=2)
    stgcn.train(gestures, run, config=SHORT, epochs=2, resume=True)
    assert (run / "metrics.csv").read_text().splitlines()[-1].startswith("6,refit")


def test_a_run_with_muon_resumes_exactly(clips, unbroken, tmp_path):
    options = {"layout": "body13", "optimizer": "muon"}
    whole = stgcn.train(clips, tmp_path / "whole", config=SHORT, **options).weights.read_bytes()
    resumed = stgcn.train(clips, interrupt(27, clips, tmp_path / "run", **options), resume=True, layout="body13")
    assert resumed.weights.read_bytes() == whole != unbroken


def test_a_run_of_format_1_resumes_on_its_files_and_its_epochs(run, clips, unbroken):
    as_format_1(run)  # in which 30 steps of the first fit were 30 epochs of these clips
    assert stgcn.train(clips, run, resume=True, layout="body13", epochs=30).weights.read_bytes() == unbroken


def test_a_finished_run_is_never_overwritten(trained, gestures):
    before = trained.weights.read_bytes()
    with pytest.raises(StgcnError, match="--resume"):
        stgcn.train(gestures, trained.weights.parent)
    assert stgcn.train(gestures, trained.weights.parent, resume=True) == trained
    assert trained.weights.read_bytes() == before


def test_a_refused_dataset_leaves_the_folder_free_on_windows(tmp_path, windows_rule):
    data = gesture_files(tmp_path / "data", ["still"])
    with pytest.raises(StgcnError, match="two classes"):
        stgcn.train(data, tmp_path / "run", layout="body13")
    gesture_files(data, ["head"])
    assert stgcn.train(data, tmp_path / "run", config=QUICK, steps=1, layout="body13").labels == ("head", "still")
