"""Class folders and CSV files, as people really keep them."""

import math
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import stgcn
from stgcn.datasets.table import parse_time, read_table
from stgcn.errors import StgcnError
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip
from stgcn.skeleton.sequence import body_centre
from stgcn.tracks.extraction import Extractor


def test_messy_class_folders_train_with_no_config(cli, tmp_path, jacks):
    root = tmp_path / "mes vidéos"
    draw_clip(root / "Bras levés" / "prise 1.MP4", [Actor(moves.waving)], 2, (320, 240))
    draw_clip(root / "bras  levés" / "b.mov", [Actor(moves.waving, tall=0.5)], 2, (360, 480))
    for folder in "10", "empty":
        (root / folder).mkdir()
    shutil.copy(jacks, root / "10" / "prise 1.MP4")
    for name in "10/corrupt.mp4", "10/.DS_Store", "10/._prise 1.MP4", "10/notes.txt":
        (root / name).write_bytes(b"junk")
    outcome = cli("train", root, "--output", tmp_path / "run", "--epochs", 60)
    assert outcome.status == 0 and "._" not in outcome.err
    assert all(words in outcome.err for words in ("not a video", "10/corrupt.mp4", "10/notes.txt", "no videos): empty"))
    (tmp_path / "elsewhere").mkdir()
    alone = shutil.move(tmp_path / "run/model.safetensors", tmp_path / "elsewhere")
    shutil.rmtree(tmp_path / "run")
    (result,) = cli("classify", jacks, "--weights", alone, "--json").json
    assert result["label"] == "10" and {label.lower() for label in result["scores"]} == {"10", "bras levés"}


def test_split_folders_the_cache_and_a_clip_in_two_splits(cli, tmp_path, monkeypatch):
    clip = draw_clip(tmp_path / "in/Train/wave/a.mp4", [Actor(moves.waving, 0.41)], 1, (320, 240))
    stgcn.preprocess(tmp_path / "in", tmp_path / "out")
    (tmp_path / "in/test/wave").mkdir(parents=True)
    shutil.copy(clip, tmp_path / "in/test/wave/renamed.mp4")
    added = draw_clip(tmp_path / "in/Train/_unlabelled/b.mp4", [Actor(moves.waving, 0.42)], 1, (320, 240))
    extracted, extract = [], Extractor.extract
    monkeypatch.setattr(Extractor, "extract", lambda self, path: extracted.append(path) or extract(self, path))
    outcome = cli("preprocess", tmp_path / "in", tmp_path / "out", "--overwrite")
    assert extracted == [added] and "(unlabelled)" in outcome.out
    assert "Train/wave/a.mp4 (train) = test/wave/renamed.mp4 (test)" in outcome.out


def test_a_csv_cuts_stretches_of_the_most_prominent_person(tmp_path):
    bystander = Actor(moves.standing, 0.85, tall=0.45, shirt=1)
    draw_clip(
        tmp_path / "gym.mp4", [Actor(moves.waving, 0.4, end=2), Actor(moves.jumping_jacks, 0.4, start=2), bystander], 4
    )
    rows = [
        "video,label,start,end,subject",
        "gym.mp4,waving,0,2,Ann",
        "gym.mp4,jumping_jacks,2,4,ann",
        "gym.mp4,x,9,10,",
        "gone.mp4,x,,,",
    ]
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    store = stgcn.preprocess(tmp_path / "labels.csv", tmp_path / "out")
    assert store.groups.tolist() == ["ann", "ann"] and store.frames.tolist() == pytest.approx([60, 60], abs=2)
    assert body_centre(store.rows)[:, 0].max() < 0.5 * 640
    assert [skipped.reason for skipped in store.skipped] == ["starts after the video ends, at 4.0 s", "no such file"]
    assert stgcn.evaluate(store).top1 == 1


def test_a_clip_with_nobody_counts_as_wrong(cli, jacks, tmp_path):
    draw_clip(tmp_path / "jumping_jacks/empty.mp4", [], 0.5)
    shutil.copy(jacks, tmp_path / "jumping_jacks")
    (figures,) = cli("evaluate", tmp_path, "--json").json
    assert [figures[key] for key in ("clips", "top1", "top5", "class_mean", "no_pose")] == [2, 0.5, 0.5, 0.5, 1]


CLEAN = "video,label,start,end,split\nclips/é.mp4,sauté,1.5,65.2,train\nclips/é.mp4,,70,,\n"
AS_SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").replace("/", "\\").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": CLEAN.replace(",", ";").replace("1.5", "1,5").replace("65.2", "1:05,2").encode(),
    "title and empty rows": f"sep=,\nMy clips, autumn\n\n{CLEAN}\n,,,,\nTotal,,71.5,65.2\n".encode(),
    "capitals": CLEAN.replace("video,label,start", " Video , LABEL ,Start (s)")
    .replace("clips/", "Clips/")
    .replace("train", "Training")
    .encode(),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_csv_as_spreadsheets_save_it(tmp_path, form):
    (tmp_path / "clips").mkdir()
    (tmp_path / "clips/é.mp4").touch()
    (tmp_path / "a.csv").write_bytes(AS_SAVED[form])
    rows = [(row.file, row.label, row.start, row.end, row.split) for row in read_table(tmp_path / "a.csv")]
    assert rows == [
        (tmp_path / "clips/é.mp4", "sauté", 1.5, 65.2, "train"),
        (tmp_path / "clips/é.mp4", None, 70, math.inf, ""),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a.mp4,walk", "no header row"),
        ("video,label,start_frame\na.mp4,walk,30", "must be named start or end"),
        ("video,label,start,end\na.mp4,walk,1,5,2,5", "line 2: more cells"),
        ('video,label,start\na.mp4,walk,"1,234"', "line 2: '1,234' could be"),
        ("video,label,start,end\na.mp4,walk,5,2", "line 2: the end"),
        ("video,label,start,end\na.mp4,walk,NaN,2", "line 2: 'NaN' is not a time"),
        ("video,label,start\na.mp4,walk,soon", "line 2: 'soon' is not a time"),
        ("video,label,split\na.mp4,walk,holdout", "line 2: the split"),
    ],
)
def test_an_ambiguous_csv_names_the_cause(tmp_path, text, words):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(StgcnError, match=rf"a\.csv.*{words}"):
        read_table(tmp_path / "a.csv")


@given(st.integers(0, 9), st.integers(0, 59), st.integers(0, 599), st.sampled_from(".,"))
def test_times(hours, minutes, tenths, point):
    text = f"{hours}:{minutes:02}:{tenths // 10:02}{point}{tenths % 10}"
    assert parse_time(text) == pytest.approx(3600 * hours + 60 * minutes + tenths / 10)
