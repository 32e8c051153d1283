"""Results reach the user whole: whatever reads the output, wherever it goes, and whichever labels were asked for."""

import csv
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import numpy as np
import pytest

import stgcn
from stgcn.figure import moves
from stgcn.tracks.extraction import Extractor
from tests.support import ROOT, pixels
from tests.test_layers import imported


@pytest.fixture
def clips(jacks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clips").mkdir()
    for name in "ab":
        shutil.copy(jacks, tmp_path / f"clips/{name}.mp4")
    return tmp_path / "clips"


def test_files_are_written_though_nobody_reads_the_output(clips, tmp_path):
    (clips / "0.mp4").write_text("not a video, so that there is a message to print too")
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "stgcn", "classify", "clips", "--csv", "a.csv", "--keypoints", "k", "--save", "s"]
    assert subprocess.run(command, stdout=writing, stderr=writing).returncode == 1
    os.close(writing)
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 3
    assert sorted(file.name for file in tmp_path.glob("[ks]/*")) == ["a.mp4", "a.npz", "b.mp4", "b.npz"]


@pytest.mark.parametrize("table", ["all.csv", "sub/folder/all.csv", "clips/all.csv", "link/all.csv"])
def test_a_tables_paths_lead_from_the_table_to_the_videos(cli, clips, tmp_path, table):
    (tmp_path / "far/away").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "far/away")
    assert cli("classify", "clips/a.mp4", "--csv", table, "--end", 1).status == 0
    (row,) = csv.DictReader((tmp_path / table).read_text().splitlines())
    assert ((tmp_path / table).parent / row["video"]).samefile(clips / "a.mp4")
    assert stgcn.evaluate(table).top1 == 1


@pytest.mark.parametrize("place", ["clips/a.mp4/inside/out", "x" * 300])
@pytest.mark.parametrize(
    ("command", "suffix"),
    [
        ("classify clips --csv", ".csv"),
        ("classify clips --keypoints", ""),
        ("classify clips/a.mp4 --save", ".mp4"),
        ("classify clips/a.mp4 --vtt", ".vtt"),
        ("webcam clips/a.mp4 --no-window --save", ".mp4"),
        ("webcam clips/a.mp4 --no-window --record hello --output", ""),
        ("explain clips/a.mp4 --output", ".html"),
        ("demo --save", ".mp4"),
    ],
)
def test_a_place_that_cannot_be_written_is_found_before_the_work(cli, clips, monkeypatch, command, suffix, place):
    monkeypatch.setattr(Extractor, "tracker", lambda self: pytest.fail("the work was begun"))
    outcome = cli(*command.split(), place + suffix)
    assert outcome.status == 1 and len(outcome.err.splitlines()) == 1 and place in outcome.err


def test_two_results_cannot_go_to_one_file(cli, clips):
    outcome = cli("classify", "clips/a.mp4", "--vtt", "a.vtt", "--csv", "./a.vtt")
    assert outcome.status == 2 and "two results" in outcome.err


def spans(result, label):
    return [(part.start, part.end, part.score) for one in result.people for part in one.segments if part.label == label]


@pytest.mark.parametrize("wanted", ["waving", "jumping_jacks", "push_up,clapping", "standing"])
def test_asking_for_some_labels_changes_none_of_their_scores_or_segments(recognizer, wanted):
    points = np.concatenate([pixels(move, 3) for move in (moves.waving, moves.running, moves.jumping_jacks)])
    everything, some = recognizer.classify(points), stgcn.Recognizer(labels=wanted).classify(points)
    assert some.scores == {label: everything.scores[label] for label in wanted.split(",")}
    for label in wanted.split(","):
        assert spans(some, label) == spans(everything, label)
    assert some.label == (wanted if spans(everything, wanted) else "unknown")


def test_live_labels_that_were_not_asked_for_lend_no_score(recognizer):
    sessions = recognizer.session(), stgcn.Recognizer(labels="waving").session()
    for number, pose in enumerate(pixels(moves.jumping_jacks, 2)):
        everything, some = (session.push_keypoints(pose, number / 30).people for session in sessions)
    assert (some[0].label, some[0].scores) == ("unknown", {"waving": everything[0].scores["waving"]})


def test_slow_motion_keypoints_keep_their_own_times(recognizer):
    slow = recognizer.classify(pixels(moves.running, 2, fps=120), speed=4)
    (person,) = slow.people
    assert (slow.label, slow.duration, person.segments[-1].end) == ("running", 8, 8)
    assert person.skeletons.times == pytest.approx(np.arange(240) / 30)


@pytest.mark.parametrize("call", [stgcn.classify, stgcn.webcam, stgcn.Recognizer])
def test_a_misspelt_keyword_is_refused(call):
    with pytest.raises(stgcn.StgcnError, match="did you mean 'people'"):
        call("a.mp4", peple=2)


def test_the_api_is_listed():
    assert {"classify", "train", "Recognizer", "StgcnError"} <= set(dir(stgcn))


def test_everything_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    requirements = project["dependencies"] + extras["mediapipe"] + extras["onnx"]

    def plain(name):
        return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")

    files = (ROOT / "stgcn").rglob("*.py")
    modules = {name.split(".")[0] for file in files for name in imported(file.read_text("utf-8"), "stgcn.any")}
    providers = packages_distributions()
    declared = set(map(plain, requirements))
    foreign = modules - sys.stdlib_module_names - {"stgcn"}
    assert [module for module in foreign if declared.isdisjoint(map(plain, providers[module]))] == []


@pytest.mark.parametrize("flags", [("--size", "base"), ("--order", "2")])
def test_the_flags_for_keypoints_never_change_the_network(cli, gestures, tmp_path, flags):
    assert cli("train", gestures.path, "--output", tmp_path / "run", *flags).status == 2
