"""Class folders and CSV files, as people really keep them."""

import shutil

import pytest

import stgcn
from stgcn.errors import StgcnError
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip
from stgcn.skeleton.sequence import body_centre
from stgcn.tracks.extraction import Extractor
from tests.test_formats import contents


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
    assert result["label"] == "10" and {label.lower() for label in result["scores"]} == {"10", "bras levés", "unknown"}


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
    assert all(body_centre(store.skeletons(clip).keypoints[:, 0])[:, 0].max() < 0.5 * 640 for clip in (0, 1))
    assert [skipped.reason for skipped in store.skipped] == ["starts after the video ends, at 4.0 s", "no such file"]
    assert stgcn.evaluate(store).top1 == 1


def test_a_clip_with_nobody_counts_as_wrong(cli, jacks, tmp_path):
    draw_clip(tmp_path / "jumping_jacks/empty.mp4", [], 0.5)
    shutil.copy(jacks, tmp_path / "jumping_jacks")
    (figures,) = cli("evaluate", tmp_path, "--json").json
    assert [figures[key] for key in ("clips", "top1", "top5", "class_mean", "no_pose")] == [2, 0.5, 0.5, 0.5, 1]


@pytest.fixture
def tree(tmp_path, jacks):
    """Makes a dataset of copies of one video, whose poses are cached, and of any text files."""

    def make(*videos, **texts):
        root = tmp_path / "in"
        for name in videos:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(jacks, root / name)
        for name, text in texts.items():
            (root / name.replace("_", ".")).write_text(text)
        return root

    return make


def test_a_table_labels_the_videos_in_the_folders_beside_it(tree, tmp_path):
    table = "video,label\nday1/a.mp4,hop\nday2/a.mp4,skip"
    store = stgcn.preprocess(tree("day1/a.mp4", "day2/a.mp4", "day2/b.mp4", labels_csv=table), tmp_path / "out")
    assert contents(store) == {"day1/a.mp4": ("hop", ""), "day2/a.mp4": ("skip", "")}
    assert store.left_out == ("files that no row names: day2/b.mp4",)


def test_splits_come_from_the_tables_names_or_from_the_folders(tree, tmp_path):
    expected = {"train/a.mp4": ("hop", "train"), "test/a.mp4": ("hop", "test")}
    root = tree(*expected, all_csv="video,label\ntrain/a.mp4,hop\ntest/a.mp4,hop")
    assert contents(stgcn.preprocess(root, tmp_path / "by folder")) == expected
    (root / "all.csv").unlink()
    tree(train_csv="video,label\ntest/a.mp4,hop", val_csv="video,label\ntrain/a.mp4,hop")
    assert stgcn.preprocess(root, tmp_path / "by table").splits.tolist() == ["train", "val"]
    for split in "train", "val":
        (root / f"{split}.csv").rename(root / f"{split}_labels.csv")
    assert stgcn.preprocess(root, tmp_path / "by longer name").splits.tolist() == ["train", "val"]


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        ({"labels_csv": "video,label\nhop/a.mp4,skip\nskip/a.mp4,skip"}, "labels.csv.*different labels"),
        ({"out_csv": "video,person,start,end,label,score,repetitions\nhop/a.mp4,1,0,1,x,1,"}, "different labels"),
        ({"list_csv": "Datei,Übung\nhop/a.mp4,x"}, "list.csv.*no header row"),
        ({"a_csv": "video,label", "b_csv": "video,label"}, "several tables"),
        ({"labels_xlsx": ""}, "save it as CSV"),
    ],
)
def test_a_table_that_may_overrule_the_folders_is_never_passed_over(tree, tmp_path, texts, words):
    with pytest.raises(StgcnError, match=words):
        stgcn.preprocess(tree("hop/a.mp4", "skip/a.mp4", **texts), tmp_path / "out")


def test_a_table_that_only_describes_class_folders_is_named(tree, tmp_path):
    store = stgcn.preprocess(tree("hop/a.mp4", "skip/a.mp4", about_csv="file,url\nhop/a.mp4,x"), tmp_path / "out")
    assert store.labels == ("hop", "skip") and "about.csv" in store.left_out[0]


def test_frame_numbers_need_their_columns_named(cli, tree, tmp_path):
    for row in "0,45", "30,45", "0,1000.5":
        root = tree("a.mp4", a_csv=f"video,label,start,end\na.mp4,hop,{row}")
        outcome = cli("preprocess", root, tmp_path / "out")
        assert outcome.status == 1 and "a.csv, line 2" in outcome.err and "end_frame" in outcome.err
    assert "start_frame" in cli("preprocess", root, tmp_path / "out", "--fps", 30).err
    tree(a_csv="video,label,start_frame,end_frame\na.mp4,hop,30,45")
    assert stgcn.preprocess(root, tmp_path / "own rate").names.tolist() == ["a.mp4@1-1.5"]
    assert stgcn.preprocess(root, tmp_path / "given rate", fps=60).names.tolist() == ["a.mp4@0.5-0.75"]


def test_each_row_gets_the_person_that_classify_gave_it(cli, tmp_path):
    video = draw_clip(tmp_path / "two.mp4", [Actor(moves.waving, 0.25), Actor(moves.jumping_jacks, 0.7, shirt=1)], 2)
    table = tmp_path / "tables/two.csv"
    assert cli("classify", video, "--csv", table).status == 0
    store = stgcn.preprocess(table, tmp_path / "out")
    places = {store.labels[store.targets[clip]]: store.skeletons(clip).keypoints[:, 0] for clip in range(len(store))}
    assert body_centre(places["waving"])[..., 0].max() < 320 < body_centre(places["jumping_jacks"])[..., 0].min()
    table.write_text("video,label,person\n../two.mp4,x,1\n../two.mp4,x,7")
    assert stgcn.preprocess(table, tmp_path / "absent").unreadable == ("../two.mp4#7",)


def test_a_table_from_part_of_a_video_gets_the_people_that_were_labelled(cli, tmp_path):
    early = Actor(moves.standing, 0.25, end=1)
    video = draw_clip(tmp_path / "two.mp4", [early, Actor(moves.jumping_jacks, 0.7, shirt=1, start=0.7)], 3)
    assert cli("classify", video, "--start", 1.5, "--csv", tmp_path / "late.csv").status == 0
    store = stgcn.preprocess(tmp_path / "late.csv", tmp_path / "out")
    assert store.names[0].endswith("#1") and body_centre(store.skeletons(0).keypoints[:, 0])[:, 0].min() > 320
    (tmp_path / "late.csv").write_text("video,label,start,person,x,y\ntwo.mp4,x,2,2,20,20\ntwo.mp4,x,,1,,")
    assert stgcn.preprocess(tmp_path / "late.csv", tmp_path / "absent").unreadable == ("two.mp4@2-#2",)


def test_lists_that_name_a_video_reach_its_stretches(tree, tmp_path):
    rows = [f"day/{video}.mp4,hop,{start},{start + 0.5}" for video in "abc" for start in (0, 1)]
    root = tree("day/a.mp4", "day/b.mp4", "day/c.mp4", labels_csv="\n".join(["video,label,start,end", *rows]))
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/train.txt").write_text("A.mp4\nday/b\ngone.mp4")
    (tmp_path / "lists/test.txt").write_text("b.mp4@1.0-1.50")
    (tmp_path / "bad.txt").write_text(str(root / "day/c.mp4"))
    store = stgcn.preprocess(root, tmp_path / "out", splits=tmp_path / "lists", exclude=tmp_path / "bad.txt")
    assert store.splits.tolist() == ["train", "train", "train", "test"]
    assert [skipped.reason for skipped in store.skipped] == ["excluded", "excluded"]
    assert store.left_out == ("lines of train.txt that name no clip: gone.mp4",)
