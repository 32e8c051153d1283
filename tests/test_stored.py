"""What users stored with a release opens in every later one. The files in `stored/` are never made again."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import stgcn
from stgcn.datasets.store import Store
from stgcn.training.checkpoint import Checkpoint
from tests.support import ROOT

STORED = ROOT / "tests" / "stored"
VERSIONS = sorted(STORED.glob("[0-9]"))
OWN_LAYOUT = STORED / "1-own-layout"  # its joints have names such as `lshoulder`, and it states no anatomy
RECORDINGS = STORED / "2-recordings"  # with whole recordings; its weights have details, exemplars and a smoothing


@pytest.mark.parametrize("folder", [*VERSIONS, OWN_LAYOUT, RECORDINGS], ids=lambda folder: folder.name)
def test_weights_and_dataset_give_the_scores_that_they_gave(folder):
    evaluation = stgcn.evaluate(folder / "dataset", weights=folder / "model.safetensors", device="cpu")
    expected = json.loads((folder / "expected.json").read_text())
    assert (list(evaluation.labels), evaluation.names.tolist()) == (expected["labels"], expected["names"])
    assert evaluation.scores.ravel() == pytest.approx(expected["scores"], abs=1e-4)


@pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)
def test_an_unfinished_run_resumes(folder, tmp_path):
    run = shutil.copytree(folder / "run", tmp_path / "run")
    before = Checkpoint.load(run / "checkpoint.safetensors").progress.metrics
    stgcn.train(Store.open(folder / "dataset"), run, resume=True, device="cpu")
    after = Checkpoint.load(run / "checkpoint.safetensors").progress.metrics
    assert after[: len(before)] == before and after[-1]["loss"] < before[0]["loss"]


def test_recordings_give_the_timeline_that_they_gave_and_exemplars_are_kept():
    expected = json.loads((RECORDINGS / "expected.json").read_text())
    evaluation = stgcn.evaluate(RECORDINGS / "dataset", weights=RECORDINGS, device="cpu")
    assert evaluation.timeline.frame_accuracy == pytest.approx(expected["frame_accuracy"], abs=1e-3)
    assert len(stgcn.Model.load(RECORDINGS).exemplars) == 256


def test_a_stated_anatomy_is_kept_in_weights_and_datasets():
    layout = stgcn.Model.load(STORED / "2").layout
    assert [layout.joints[joint] for joint in layout.anatomy.centre] == ["huefte_l", "huefte_r"]
    assert Store.open(STORED / "2" / "dataset").layout == layout


def test_weights_know_the_clips_that_they_were_trained_on():
    store = Store.open(STORED / "2" / "dataset")
    evaluation = stgcn.evaluate(replace(store, splits=np.full(len(store), "", object)), weights=STORED / "2")
    assert evaluation.trained_on.tolist() == (store.splits == "train").tolist()
