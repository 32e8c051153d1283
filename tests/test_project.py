"""The project as a whole: its package, its shipped weights and its manual."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

import stgcn
from stgcn.cli import parser
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip
from stgcn.training import plan
from stgcn.training.config import Config
from tests.support import ROOT
from tools.benchmark.inputs import ntu_files
from tools.corpus.labels import LABELS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_training_needs_no_pose_or_video_library(gestures, tmp_path):
    code = f"import stgcn, sys; stgcn.train({str(gestures.path)!r}, {str(tmp_path)!r}, epochs=1)"
    code += "; assert not {'cv2', 'av', 'ai_edge_litert'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_wheel_built_from_the_sdist_runs_the_demo_elsewhere(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT], check=True, capture_output=True
    )
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        assert not [name for name in sdist.getnames() if re.search(r"\.tflite|\.venv|\.peers", name)]
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    before = set((tmp_path / "site").rglob("*"))
    code = "import stgcn; from stgcn.training.config import read_config; read_config('ntu60')"
    code += "; print(stgcn.__file__, len(stgcn.demo().people))"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path, env=environment, text=True)
    assert printed.split() == [str(tmp_path / "site/stgcn/__init__.py"), "2"] and (tmp_path / "stgcn-demo.mp4").exists()
    assert set((tmp_path / "site").rglob("*")) == before


@pytest.mark.parametrize("tool", ["preprocess", "train", "webcam"])
def test_the_launchers(tool):
    assert f"usage: stgcn {tool}" in subprocess.check_output(
        [sys.executable, ROOT / "tools" / f"{tool}.py", "--help"], text=True
    )


def test_the_shipped_weights_on_real_footage(footage):
    evaluation = stgcn.evaluate(footage)
    assert evaluation.labels == (*LABELS, "unknown") and evaluation.clips == 240
    assert evaluation.top1 >= 0.89 and evaluation.correct[evaluation.scores.max(1) >= 0.9].mean() >= 0.95


def test_the_shipped_weights_on_exercises_that_were_learned_from_video(data, recognizer):
    for folder, label in {"Lunges": "lunge", "HandstandPushups": "handstand"}.items():
        results = recognizer.classify_each(sorted(data.glob(f"footage/ucf101/val/{folder}/*")))
        assert [result.label for result in results].count(label) >= 8


def test_every_fall_has_a_falling_segment_and_no_burpee_has(data, footage, recognizer):
    falls = sorted(footage.glob("falling/*"))
    burpees = sorted(data.glob("videos/alone/burpee*"))
    results = recognizer.classify_each(falls + burpees)
    found = [any(segment.label == "falling" for _, segment in result.segments_by_start()) for result in results]
    assert found == [True] * 6 + [False] * 3


def test_the_manual_names_every_option_and_config_key_and_its_links_work():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in parser._OPTIONS if f"--{name}" not in manual] == []
    assert [key for key in Config.model_fields if f"`{key}`" not in manual] == []
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory):
    """The files that the manual's examples suppose."""
    folder = tmp_path_factory.mktemp("reader")
    for move in moves.waving, moves.jumping_jacks:
        for number in range(2):
            draw_clip(folder / f"clips/{move.__name__}/{number}.mp4", [Actor(move, 0.4 + number / 5)], 1.5, (320, 240))
    shutil.copy(folder / "clips/waving/0.mp4", folder / "video.mp4")
    ntu_files(folder, 180).rename(folder / "nturgb+d_skeletons")
    (folder / "missing.txt").write_text("S001C001P001R001A001\n")
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_manuals_commands_and_snippets_run(page, readers_files, tmp_path, monkeypatch, cli):
    """`sh` and `python` blocks, in order. Training is cut short, and a camera is played by a file."""
    monkeypatch.chdir(shutil.copytree(readers_files, tmp_path / "here"))
    complete = plan.complete_config
    short = {"steps": 2, "batch": 4}
    monkeypatch.setattr(plan, "complete_config", lambda *given: complete(*given).model_copy(update=short))
    text, variables = page.read_text(encoding="utf-8"), {}
    for name, language, block in re.findall(r"(?:`([\w.-]+)`:\n\n)?```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(
                block.replace("stream(0)", "stream('video.mp4')").replace(
                    "VideoCapture(0)", "VideoCapture('video.mp4')"
                ),
                variables,
            )
        elif name:
            (tmp_path / "here" / name).write_text(block, encoding="utf-8")
        for words in (
            shlex.split(line, comments=True)
            for line in block.splitlines()
            if language == "sh" and line.startswith("stgcn ")
        ):
            if words[1] == "webcam" or any(word.startswith("DATA/") for word in words):
                assert (
                    parser.build().parse_args(words[1:]).command == words[1]
                )  # test_live.py and the model card run these
            else:
                outcome = cli(*words[1:])
                assert outcome.status == 0, (words, outcome.err)
