"""The explanation page, and users' words staying text wherever they are written."""

import os
import re
import shutil
import subprocess
from itertools import pairwise

import numpy as np
import pytest

import stgcn
from stgcn.figure import moves
from stgcn.network.model import Model
from stgcn.output.diagrams import skeleton_diagram
from stgcn.skeleton.layout import Layout
from stgcn.text import write_csv
from tests.support import gesture, pixels, require

NASTY = "=1+1 <img src=x onerror=\"document.title='run'\"> --> \x1b[2J"


@pytest.mark.parametrize("joint", ["right_wrist", "left_ankle"])
def test_the_one_joint_that_tells_the_classes_apart_ranks_first(trained, tmp_path, joint):
    explanation = stgcn.explain(
        gesture(joint, np.random.default_rng(7)), weights=trained.weights, output=tmp_path / "p.html"
    )
    assert explanation.result.label == next(iter(explanation.joints)) == joint


@pytest.fixture
def nasty_weights(tmp_path):
    model = Model.load()
    labels = tuple(NASTY if label == "jumping_jacks" else label for label in model.labels)
    model.description = model.description.model_copy(update={"labels": labels})
    model.save(tmp_path / "w.safetensors")
    return tmp_path / "w.safetensors"


def test_the_page_in_a_real_browser(cli, jacks, nasty_weights, tmp_path):
    require(shutil.which("chromium"), "needs chromium")
    video = shutil.copy(jacks, tmp_path / "<b>.mp4")
    assert cli("explain", video, "--weights", nasty_weights, "--output", tmp_path / "p.html").status == 0
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
    flags += " --disable-background-networking --disable-component-update"
    root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [
        "chromium",
        *flags.split(),
        *root,
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        (tmp_path / "p.html").as_uri(),
    ]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "<h1>&lt;b&gt;.mp4: =1+1 &lt;img" in page and '<img src="x"' not in page and "://" not in page
    assert page.count("<summary>Layer") == 5 and all(
        words in page for words in ("left_wrist", "Timeline", "What this clip adds")
    )


def test_a_clip_of_one_window_has_a_time_axis_as_long_as_it_is(tmp_path):
    page = stgcn.explain(pixels(moves.waving, 2, fps=60), fps=60, output=tmp_path / "p.html").page.read_text(
        encoding="utf-8"
    )
    assert re.findall(r'class="axis"><span>(.*?) s</span><span>(.*?) s', page) == [("0", "2.0"), ("0.0", "2.0")]


def test_joints_that_are_not_a_humans_are_drawn_along_their_bones():
    tail = Layout.from_dict("tail", {"joints": [*"abcdez"], "bones": [*map(list, pairwise("abcde"))]})
    points = np.array([(joint["x"], joint["y"]) for joint in skeleton_diagram(tail)["joints"]])
    assert (np.diff(np.linalg.norm(points[:5] - points[0], axis=1)) > 20).all()
    assert (points > 0).all() and (points < (420, 340)).all()


def test_labels_stay_text_in_subtitles_csv_and_the_terminal(cli, jacks, nasty_weights, tmp_path):
    outcome = cli(
        "classify", jacks, "--weights", nasty_weights, "--vtt", tmp_path / "a.vtt", "--csv", tmp_path / "a.csv"
    )
    subtitles = (tmp_path / "a.vtt").read_text()
    assert "\x1b" not in outcome.out and "<img" not in subtitles and subtitles.count("-->") == 1
    assert ",\"'=1+1" in (tmp_path / "a.csv").read_text()


def test_csv_keeps_numbers_and_accents(tmp_path):
    write_csv(tmp_path / "a.csv", ["a", "b", "c"], [[-1.5, "-x", "é"]])
    assert (tmp_path / "a.csv").read_bytes() == "a,b,c\r\n-1.5,'-x,é\r\n".encode("utf-8-sig")
