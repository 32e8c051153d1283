"""Training: its settings, its plan and what a run leaves."""

import csv
import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from hypothesis import given
from hypothesis import strategies as st

import stgcn
from stgcn.datasets.store import Store
from stgcn.errors import StgcnError, UsageError, WriteError
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip
from stgcn.files import bundled
from stgcn.network.model import Model
from stgcn.network.scoring import Scorer
from stgcn.output.accuracy_text import trained_text
from stgcn.training import loop
from stgcn.training.config import Config, read_config
from stgcn.training.label_propagation import propagate_labels
from stgcn.training.plan import make_plan
from stgcn.training.stages import Kind, plan_stages
from stgcn.training.step import Stepper
from stgcn.training.validation import split_off_validation
from tests.support import QUICK, gesture_store


def last_steps(run):
    """The step at which each kind of stage ended."""
    return {row["stage"]: int(row["step"]) for row in csv.DictReader((run / "metrics.csv").read_text().splitlines())}


def test_a_run_leaves_its_settings_metrics_and_curves(trained, gestures):
    folder = trained.weights.parent
    assert {path.name for path in folder.glob("[!.]*")} == {
        "config.yaml",
        "metrics.csv",
        "curves.png",
        "checkpoint.safetensors",
        "model.safetensors",
    }
    assert read_config(folder / "config.yaml")["steps"] == 150
    assert last_steps(folder) == {"fit": 150, "refit": 210}
    assert stgcn.evaluate(gestures, weights=folder).top1 == 1
    assert trained.flops > trained.parameters > 1000


@pytest.mark.parametrize(
    ("flags", "announced", "ends"),
    [
        (["--epochs", 8], "24 steps of 16 (fit 6, refit 18)", {"fit": 6, "refit": 24}),  # 48 clips are 3 batches
        ([], "40 steps of 16 (fit 10, refit 30)", {"fit": 10, "refit": 40}),
    ],
)
def test_the_steps_announced_are_those_that_run(cli, gestures, tmp_path, flags, announced, ends):
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(QUICK | {"steps": 10, "refit": 3}))
    outcome = cli("train", gestures.path, "--output", tmp_path / "run", "--config", tmp_path / "c.yaml", *flags)
    assert announced in outcome.err
    assert last_steps(tmp_path / "run") == ends


@given(st.integers(1, 500), st.floats(0, 10), st.integers(0, 20))
def test_the_stages_share_the_epochs_exactly(steps, refit, rounds):
    config = Config(epochs=1, steps=steps, refit=refit, spread_rounds=rounds)
    stages = plan_stages(config, has_validation=True, has_unlabelled=True)
    assert stages[0].kind is Kind.FIT and min(stage.steps for stage in stages) > 0
    assert sum(stage.steps for stage in stages) == stages[-1].end == steps


def test_no_validation_figure_stands_beside_refitted_weights(cli, gestures, trained, tmp_path):
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(QUICK | {"steps": 5}))
    outcome = cli("train", gestures.path, "--output", tmp_path / "run", "--config", tmp_path / "c.yaml")
    assert outcome.out.strip() == str(tmp_path / "run/model.safetensors")
    assert re.search(r"before the refit.*: \d+ of 12$", outcome.err, re.MULTILINE)
    assert trained.validation_top1 is None


def test_the_validation_figure_is_that_of_the_saved_weights(gestures, tmp_path):
    store = replace(gestures, splits=np.where(gestures.splits == "test", "val", "train").astype(object))
    trained = stgcn.train(store, tmp_path / "run", config=QUICK, steps=8, refit=0)
    right = stgcn.evaluate(store, weights=trained.weights).correct.sum()
    assert 0 < right < 12
    assert trained_text(trained) == f"{trained.weights} (validation top-1 {right} of 12)"


def test_validation_keeps_one_scorer_and_gives_it_the_latest_weights(gestures, tmp_path, monkeypatch):
    made = []
    monkeypatch.setattr(loop, "Scorer", lambda *given: made.append(given) or Scorer(*given))
    stgcn.train(gestures, tmp_path, config=QUICK, steps=100, refit=0, learning_rate=0.002)
    figures = np.loadtxt(tmp_path / "metrics.csv", delimiter=",", skiprows=1, usecols=3)
    assert len(made) == 1 and figures[0] < figures[-1]


def test_config_keys_take_effect_as_keywords(gestures, tmp_path):
    keywords = {"steps": 2, "learning_rate": 0.5, "size": "small", "order": 2, "refit": 0}
    stgcn.train(gestures, tmp_path, config=QUICK | {"epochs": 9}, **keywords)
    used = read_config(tmp_path / "config.yaml")
    assert (used["learning_rate"], used["widths"], used["order"]) == (0.5, (48, 48, 96, 96, 192), 2)
    assert last_steps(tmp_path) == {"fit": 2}


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"learning_rte": 0.5}, "'learning_rate'"),
        ({"weight": "run"}, "'weights'"),
        ({"protocl": "xsub"}, "'protocol'"),
        ({"bogus": None}, "bogus"),
        ({"batch": "many"}, "batch"),
        ({"steps": 5, "epochs": 5}, "one of them"),
    ],
)
def test_a_wrong_keyword_is_refused_before_anything_is_made(gestures, tmp_path, keywords, words):
    with pytest.raises(UsageError, match=words):
        stgcn.train(gestures, tmp_path / "run", config=QUICK, **keywords)
    assert not (tmp_path / "run").exists()


def test_an_unwritable_output_is_found_before_the_data_is_read(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(WriteError, match="cannot be written"):
        stgcn.train(tmp_path / "no such data", tmp_path / "file/run")
    with pytest.raises(WriteError, match="cannot be written"):
        stgcn.evaluate(tmp_path / "no such data", output=tmp_path / "file/report")


def test_training_and_evaluating_leave_the_callers_random_numbers_alone(gestures, tmp_path):
    def states():
        return torch.get_rng_state().tolist(), np.random.get_state()[1].tolist(), random.getstate()

    before = states()
    unlabelled = replace(gestures, targets=np.where(np.arange(60) % 20 == 1, -1, gestures.targets))
    trained = stgcn.train(unlabelled, tmp_path, config=QUICK, steps=2)
    stgcn.evaluate(gestures, weights=trained.weights)
    assert states() == before


@pytest.mark.parametrize("report", ["metrics.csv", "curves.png"])
def test_a_report_that_another_program_has_locked_does_not_stop_training(
    gestures, tmp_path, monkeypatch, caplog, report
):
    def replace_unless_locked(source, target, replace=os.replace):
        if Path(target).name == report:
            raise PermissionError(13, "Access is denied", str(source), None, str(target))
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_unless_locked)
        assert stgcn.train(gestures, tmp_path, config=QUICK, steps=5).weights.exists()
    assert caplog.text.count(f"Going on without {report}") == 1 and not (tmp_path / report).exists()
    stgcn.train(gestures, tmp_path, resume=True)
    assert (tmp_path / report).exists() and last_steps(tmp_path) == {"fit": 5, "refit": 7}


def test_the_test_split_has_no_effect_on_the_weights(gestures, tmp_path):
    rows = gestures.rows.copy()
    rows[np.repeat(gestures.splits == "test", gestures.frames)] *= -3
    altered = replace(gestures, rows=rows, targets=np.where(gestures.splits == "test", 0, gestures.targets))
    a, b = (
        stgcn.train(store, tmp_path / name, config=QUICK, device="cpu").weights
        for name, store in zip("ab", (gestures, altered))
    )
    assert a.read_bytes() == b.read_bytes()


@given(st.integers(0, 999), st.floats(0.05, 0.5))
def test_validation_takes_whole_performers_and_leaves_every_class(gestures, seed, share):
    training, validation = split_off_validation(gestures, np.flatnonzero(gestures.splits == "train"), share, seed)
    assert len(validation) and not set(gestures.groups[training]) & set(gestures.groups[validation])
    assert set(gestures.targets[training]) == {0, 1, 2}


def test_a_non_finite_loss_stops_with_the_cause(gestures, tmp_path):
    with pytest.raises(StgcnError, match="Lower learning_rate"):
        stgcn.train(gestures, tmp_path, config=QUICK | {"learning_rate": 1e30})
    assert not (tmp_path / "model.safetensors").exists()


def test_one_class_is_refused_and_leaves_the_folder_free(cli, jacks, tmp_path):
    (tmp_path / "in/only").mkdir(parents=True)
    shutil.copy(jacks, tmp_path / "in/only")
    outcome = cli("train", tmp_path / "in", "--output", tmp_path / "run")
    assert outcome.status == 1 and "two classes" in outcome.err and not list((tmp_path / "run").glob("[!.]*"))


@pytest.mark.parametrize("file", sorted(bundled("configs").glob("*.yaml")), ids=lambda file: file.stem)
def test_the_shipped_configs_are_valid(file):
    assert set(read_config(file.stem)) == {
        "widths" if key == "size" else key for key in yaml.safe_load(file.read_text())
    }


def test_a_config_as_people_type_it(tmp_path):
    (tmp_path / "c.yaml").write_bytes(
        "Learning Rate: 0,003\r\n\r\nInputs: Joints, Motion\r\nweight-decay: 1e-2\r\nSize: Small".encode("utf-16")
    )
    expected = {
        "learning_rate": 0.003,
        "inputs": ("joints", "motion"),
        "weight_decay": 0.01,
        "widths": (48, 48, 96, 96, 192),
    }
    assert read_config(tmp_path / "c.yaml") == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("learning_rte: 1", "'learning_rate'"),
        ("graph: kipff", "'kipf'"),
        ("batch: many", "batch"),
        ("a: &a [1]\nb: [*a, *a]", "aliases"),
        ("steps: 1\nSteps: 2", "twice"),
    ],
)
def test_a_wrong_config_is_explained(tmp_path, text, words):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(StgcnError, match=rf"c\.yaml.*{words}"):
        read_config(tmp_path / "c.yaml")


def test_classes_that_mirroring_would_confuse_are_not_mirrored(tmp_path):
    store = gesture_store(tmp_path / "s", ("left_wrist", "right_wrist", "head", "left_ankle"))
    plan = make_plan(replace(store, labels=("a", "b", "c", "d")), {}, None)
    assert dict(zip(store.labels, plan.mirrorable)) == {
        "head": True,
        "left_ankle": True,
        "left_wrist": False,
        "right_wrist": False,
    }
    assert make_plan(replace(store, labels=("a", "Swipe Left", "c", "d")), {}, None).mirrorable.tolist() == [
        True,
        False,
        False,
        False,
    ]


def test_a_rare_class_is_drawn_far_more_often_than_its_share(gestures):
    plan = make_plan(gestures, QUICK | {"validation": 0}, None)
    stepper, clips = Stepper(plan, torch.device("cpu")), np.r_[0, 20:60]
    stepper.draw_from(clips, (np.arange(60) > 0).astype(int))
    assert stepper._cumulative_odds[0] > 0.2


def test_3d_weights_are_refused_on_video_until_trained_for_it(cli, jacks, tmp_path):
    store = gesture_store(tmp_path / "store", dims=3)
    for name, flags in ("3d", []), ("video", ["--for-video"]):
        assert cli("train", store.path, "--output", tmp_path / name, "--epochs", 5, *flags).status == 0
    refused = cli("classify", jacks, "--weights", tmp_path / "3d")
    assert refused.status == 1 and "--for-video" in refused.err
    assert set(cli("classify", jacks, "--weights", tmp_path / "video", "--json").json[0]["scores"]) == {
        *store.labels,
        "unknown",
    }


def test_fine_tuning_keeps_the_body_and_replaces_the_head(trained, tmp_path):
    plan = make_plan(gesture_store(tmp_path / "s", ("head", "left_knee")), {}, trained.weights)
    assert plan.model.labels == ("head", "left_knee")
    assert torch.equal(plan.model.network.embedding, Model.load(trained.weights).network.embedding)


def test_fine_tuning_with_one_more_class_keeps_the_rows_of_the_others(trained, tmp_path):
    start = Model.load(trained.weights)
    model = make_plan(gesture_store(tmp_path / "s", ("head", *start.labels)), {}, trained.weights).model
    rows = [model.labels.index(label) for label in start.labels]
    assert rows != [0, 1, 2] and torch.equal(model.network.head.weight[rows], start.network.head.weight)


def test_labels_spread_along_clusters():
    angles = np.r_[np.linspace(0, 2.5, 60), np.linspace(3.1, 5.6, 60)]
    targets = np.full(120, -1)
    targets[[0, 60]] = 0, 1  # at the far end of each arc from where the arcs nearly meet
    beliefs = propagate_labels(np.stack([np.cos(angles), np.sin(angles)], 1), targets, 2)
    assert beliefs.argmax(1).tolist() == [0] * 60 + [1] * 60


def test_unlabelled_clips_join_training_and_are_listed(gestures, tmp_path):
    hidden = (gestures.splits == "train") & (np.arange(60) % 20 > 1)
    stgcn.train(
        replace(gestures, targets=np.where(hidden, -1, gestures.targets)), tmp_path, config=QUICK | {"steps": 80}
    )
    rows = list(csv.DictReader((tmp_path / "to-label.csv").read_text().splitlines()))
    assert len(rows) == hidden.sum() and np.mean([row["clip"].startswith(row["guess"]) for row in rows]) > 0.9
    assert (
        float(rows[0]["confidence"]) <= float(rows[-1]["confidence"])
        and "spread" in (tmp_path / "metrics.csv").read_text()
    )


def torchrun(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    done = subprocess.run(
        [sys.executable, *launch, "-m", "stgcn", *map(str, arguments), "--device", "cpu"],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_two_processes_preprocess_train_and_evaluate_exactly(tmp_path):
    for number in range(11):
        move = (moves.waving, moves.jumping_jacks)[number % 2]
        draw_clip(tmp_path / f"in/{move.__name__}/{number}.mp4", [Actor(move, 0.3 + number / 30)], 0.8, (320, 240))
    (tmp_path / "quick.yaml").write_text(yaml.safe_dump(QUICK))
    torchrun("train", tmp_path / "in", "--output", tmp_path / "run", "--config", tmp_path / "quick.yaml")
    assert len(Store.open(tmp_path / "run/data")) == 11
    figures = json.loads(
        torchrun("evaluate", tmp_path / "in", "--weights", tmp_path / "run", "--json", "--output", tmp_path / "report")
    )
    alone = stgcn.evaluate(tmp_path / "in", weights=tmp_path / "run", device="cpu")
    assert (figures["clips"], figures["top1"]) == (11, alone.top1) and alone.top1 > 0.8
    assert np.loadtxt(tmp_path / "report/scores.csv", delimiter=",", skiprows=1, usecols=(3, 4, 5)) == pytest.approx(
        alone.scores, abs=2e-5
    )
