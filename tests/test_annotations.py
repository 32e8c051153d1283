"""BORIS's exports and ELAN's files give the excerpts that an equal table gives, or say why they cannot."""

import math
import random
import subprocess
import sys
from dataclasses import replace

import pytest
from pympi import Eaf

from stgcn.datasets.clips import Notes
from stgcn.datasets.entries import listed
from stgcn.datasets.label_files import read_labels
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.table_search import check_against_folders, find_tables, read_tables
from stgcn.errors import InputError
from tests.annotation_files import BORIS_FORMS, boris_rows, tier, write_eaf, write_rows
from tests.videos import make_video, moving_pattern

WALK = [("", "walk", 1, 2)]
WAVE = tier("gesture", ("wave", 1000, 2000))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, which holds `a.mp4`."""
    touch(tmp_path / "study", "a.mp4")
    monkeypatch.chdir(tmp_path / "study")
    return tmp_path / "study"


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def boris(folder, form, events, **observation):
    return write_rows(folder / "export.tsv", boris_rows(form, events, **observation))


def labels(path, notes=None):
    return [(excerpt.name, excerpt.label) for excerpt in read_labels(path, notes=notes)]


def read_dataset(source, notes=None):
    with listed(source) as listing:
        videos = listing.matching(r".*\.mp4")
        tables = find_tables(listing, videos, ReadOptions())
        excerpts = read_tables(tables, ReadOptions(), lambda video: 30, notes or Notes())
        check_against_folders(tables[0], excerpts, videos, ReadOptions())
        return excerpts


@pytest.mark.parametrize("seed", range(12))
def test_a_random_table_is_the_same_from_boris_and_from_elan(folder, seed):
    rng = random.Random(seed)
    performers = rng.choice([[""], ["Ann"], ["1", "#2", "person 3"]])
    stretches = {}
    for performer in performers:
        times = sorted(rng.sample(range(90_000), 2 * rng.randint(1, 6)))
        names = ["walk", "sit, then stand", 'say "ah" & <bow>', "走る"]
        stretches[performer] = [(rng.choice(names), start, end) for start, end in zip(times[::2], times[1::2])]
    events = [(who, label, start / 1000, end / 1000) for who in performers for label, start, end in stretches[who]]
    events.sort(key=lambda event: event[2:])

    def read(path):
        return [replace(excerpt, line="", may_be_frames=False) for excerpt in read_labels(path)]

    rows = [("a.mp4", who.removeprefix("person "), *what) for who, *what in events]
    expected = read(write_rows(folder / "table.csv", [("video", "person", "label", "start", "end"), *rows]))
    assert len(expected) == len(events)
    for form in BORIS_FORMS:
        offset = 0 if form in ("old aggregated", "tabular with no preamble") else rng.choice([0, 12.345, -50])
        shifted = [(who, label, start + offset, end + offset) for who, label, start, end in events]
        rows = boris_rows(form, shifted, media=[r"C:\study\a.mp4"], offset=offset)
        saved_as = rng.choice(",;\t"), rng.choice(["utf-8", "utf-8-sig", "utf-16"])
        assert read(write_rows(folder / "export.csv", rows, *saved_as)) == expected, form
    tiers = [tier(f"hands {who}", *stretches[who], PARTICIPANT=who) for who in performers]
    assert read(write_eaf(folder / "a.eaf", *tiers)) == expected


def test_our_table_may_have_headings_like_those_of_boris(folder):
    rows = [("Observation id", "video", "Behavior", "Start (s)", "Stop (s)"), ("x", "b.mp4", "walk", 1, 2)]
    assert labels(write_rows(folder / "a.csv", rows)) == [("b.mp4@1-2", "walk")]


@pytest.mark.parametrize("form", BORIS_FORMS)
def test_point_events_are_named_and_overlapping_states_are_kept(folder, form):
    notes = Notes()
    path = boris(folder, form, [("", "walk", 1, 5), ("", "clap", 2, None), ("", "wave", 3, 4)])
    assert labels(path, notes) == [("a.mp4@1-5", "walk"), ("a.mp4@3-4", "wave")]
    assert "point events of export.tsv, which have no duration: clap" in notes.left_out


@pytest.mark.parametrize("form", BORIS_FORMS)
def test_files_that_are_played_in_turn_have_their_own_clocks(folder, form):
    if "new" not in form:  # the older exports do not give the lengths
        for name in "a.mp4", "b.mp4":
            make_video(folder / name, moving_pattern(60))
    path = boris(folder, form, [("", "walk", 1, 2.5), ("", "sit", 3, 4)], media=["a.mp4", "b.mp4"], lengths=[2, 2])
    assert labels(path) == [("a.mp4@1-2", "walk"), ("b.mp4@0-0.5", "walk"), ("b.mp4@1-2", "sit")]


def test_an_older_export_that_hides_where_a_file_begins(folder):
    played = {"media": ["a.mp4", "b.mp4", "c.mp4"], "lengths": [2, 2, 2]}
    path = boris(folder, "old aggregated", [("", "walk", 1, 2), ("", "sit", 5, 6)], **played)
    with pytest.raises(InputError, match=r"export.tsv.*put the video a.mp4 beside it"):
        read_labels(path)
    for name in played["media"]:
        make_video(folder / name, moving_pattern(60))
    with pytest.raises(InputError, match=r"those that it names last 4.0 s of 6"):
        read_labels(path)
    notes = Notes()
    read_labels(boris(folder, "old aggregated", WALK, **played), notes=notes)
    assert "shorter than their observations" in notes.inferred[0]

    joined_by_hand = boris_rows("old aggregated", [("", "walk", 0, 1)], ["a.mp4"], [2])
    joined_by_hand += boris_rows("old aggregated", [("", "sit", 0.2, 1)], ["b.mp4"], [2])[1:]
    with pytest.raises(InputError, match="its own observation id"):
        read_labels(write_rows(path, joined_by_hand))


def test_the_preamble_is_read_after_the_columns_have_moved(folder):
    rows = [[*row, *[""] * (7 - len(row))][::-1] for row in boris_rows("old tabular", WALK, offset=0.5)]
    assert labels(write_rows(folder / "export.tsv", rows)) == [("a.mp4@0.5-1.5", "walk")]


def test_only_the_first_player_is_read(folder):
    rows = boris_rows("new aggregated", WALK)
    rows[1][2] += "|player #2:side.mp4"
    notes = Notes()
    assert labels(write_rows(folder / "export.tsv", rows), notes) == [("a.mp4@1-2", "walk")]
    assert any(line.startswith("other players") and line.endswith("side.mp4") for line in notes.left_out)


def test_several_observations_with_a_split_and_a_live_one(folder):
    touch(folder, "day1/b.mp4", "day2/b.mp4")
    rows = [["Observation id", "Media file", "split", "Subject", "Behavior", "Modifiers", "Start (s)", "Stop (s)"]]
    rows += [["x", "D:/day1/b.mp4", "training", "Ann", "walk", "fast", "1,500", "0:02.5"]]
    rows += [["y", "D:/day2/b.mp4", "test", "Bob", "walk", "", 1, 2], ["z", "LIVE", "", "Bob", "sit", "", 1, 2]]
    notes = Notes()
    excerpts = read_labels(write_rows(folder / "export.csv", rows, ";"), notes=notes)
    assert [(each.name, each.label, each.split, each.subject) for each in excerpts] == [
        ("day1/b.mp4@1.5-2.5", "walk", "train", "ann"),
        ("day2/b.mp4@1-2", "walk", "test", "bob"),
    ]
    assert notes.left_out == [
        "observations of export.csv with no media file, and no video of their name: z",
        "columns of export.csv: Modifiers",
    ]
    (folder / "day2/b.mp4").unlink()
    with pytest.raises(InputError, match=r"day1/b.mp4 would be the video of two folders"):
        read_labels(folder / "export.csv")


def test_a_stop_ends_the_start_with_its_modifiers(folder):
    rows = [("Time", "Behavior", "Modifier 1", "Status"), (1, "wave", "left", "START"), (2, "wave", "right", "START")]
    rows += [(3, "wave", "right", "STOP"), (4, "wave", "None", "STOP")]
    assert labels(write_rows(folder / "a.tsv", rows)) == [("a.mp4@1-4", "wave"), ("a.mp4@2-3", "wave")]


def test_subjects_who_take_turns_are_each_the_main_person_and_that_is_said(folder):
    notes = Notes()
    path = boris(folder, "new aggregated", [("Ann", "walk", 1, 2), ("P1", "sit", 2, 3)])
    assert [(each.person, each.subject) for each in read_labels(path, notes=notes)] == [(None, "ann"), (None, "p1")]
    assert notes.inferred == ["Subjects of export.tsv who share a video, each taken for its main person: ann, p1"]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (boris_rows("new aggregated", [("Ann", "walk", 1, 3), ("Bob", "sit", 2, 4)]), "line 3: the subjects 'ann' and"),
        (boris_rows("new tabular", [("Ann", "walk", 1, 3), ("2", "sit", 2, 4)]), "at 2 s.*person 2"),
        (boris_rows("new aggregated", [("", "walk", 3, 2)]), "line 2: the stop"),
        (boris_rows("new aggregated", WALK, offset=5), "line 2: the event ends before the video starts"),
        (boris_rows("new tabular", WALK)[:-1], "line 2: 'walk' starts without a STOP"),
        (boris_rows("new tabular", WALK)[::2], "line 2: 'walk' stops without a START"),
        ([("Time", "Behavior", "Status"), (1, "walk", "BEGIN")], "line 2: the status"),
        ([("Time", "Behavior", "Status"), ("NA", "walk", "START")], "line 2: 'NA' is not a time"),
        (
            boris_rows("old aggregated", WALK) + boris_rows("old aggregated", WALK, observation="again")[1:],
            "the observations 'trial' and 'again'",
        ),
    ],
)
def test_an_ambiguous_export_names_the_cause(folder, rows, words):
    with pytest.raises(InputError, match=rf"export\.tsv.*{words}"):
        read_labels(write_rows(folder / "export.tsv", rows))


@pytest.mark.parametrize(
    ("written", "files", "meant"),
    [
        (r"C:\Users\ann\b.mp4", ["b.mp4", "old/b.mp4"], "b.mp4"),
        ("/home/ann/b.mp4", ["videos/b.mp4"], "videos/b.mp4"),
        ("/home/ann/day2/b.mp4", ["b.mp4", "day1/b.mp4", "day2/b.mp4"], "day2/b.mp4"),
        ("/home/ann/day2/b.mp4", ["b.mp4", "all/day1/b.mp4", "all/day2/b.mp4"], "all/day2/b.mp4"),
        ("D:/É.MP4", ["e\u0301.mp4"], "e\u0301.mp4"),
        ("D:/study/videos/b.mp4", ["../videos/b.mp4"], "../videos/b.mp4"),
        ("D:/b.avi", ["b.mp4", "b.npy", "b.wav"], "b.mp4"),
        ("D:/b.avi", ["b.npy"], "b.npy"),
        ("D:/b;c.mp4", ["b;c.mp4"], "b;c.mp4"),
        ("D:/gone.mp4", [], "gone.mp4"),
    ],
)
def test_a_video_is_found_from_another_computers_path(folder, written, files, meant):
    touch(folder, *files)
    path = boris(folder, "new aggregated", WALK, media=[written])
    for given in path, path.relative_to(folder):
        (excerpt,) = read_labels(given)
        assert (excerpt.video, excerpt.file) == (meant, given.parent / meant)


def test_two_videos_that_fit_equally_are_not_chosen_between(folder):
    touch(folder, "day1/b.mp4", "day2/b.mp4")
    with pytest.raises(InputError, match=r"export.tsv: its video could be day1/b.mp4 or day2/b.mp4"):
        read_labels(boris(folder, "old aggregated", WALK, media=["D:/b.mp4"]))


@pytest.mark.parametrize(
    ("media", "name"),
    [
        ([{"MEDIA_URL": "file:///C:/x/my%20caf%C3%A9.mp4"}], "v/my café.mp4@1-2"),
        ([{"MEDIA_URL": "file:///x/5%25 #1.mp4"}], "5%25 #1.mp4@1-2"),
        ([{"MEDIA_URL": "file:///x/a.mp4", "RELATIVE_MEDIA_URL": "./v/b.mp4"}], "v/b.mp4@1-2"),
        ([{"MEDIA_URL": "file:///x/a.mp4", "RELATIVE_MEDIA_URL": "file:/./v/b.mp4"}], "v/b.mp4@1-2"),
        ([{"MEDIA_URL": "file:///x/b.mp4", "TIME_ORIGIN": 1500}], "v/b.mp4@2.5-3.5"),
        ([{"MEDIA_URL": "s.wav", "TIME_ORIGIN": 9}, {"MEDIA_URL": "b.mp4", "TIME_ORIGIN": 500}], "v/b.mp4@1.5-2.5"),
        ([{"MEDIA_URL": "gone.mp4"}, {"MEDIA_URL": "b.mp4", "TIME_ORIGIN": 500}], "v/b.mp4@1.5-2.5"),
        ([{"MEDIA_URL": "file:///x/s.wav", "MIME_TYPE": "audio/x-wav"}], "a.mp4@1-2"),
        ([{"MEDIA_URL": "file:///x/renamed.mp4", "TIME_ORIGIN": 500}], "a.mp4@1.5-2.5"),
        ([], "a.mp4@1-2"),
    ],
)
def test_the_video_of_an_elan_file(folder, media, name):
    touch(folder, "v/my café.mp4", "v/b.mp4", "5%25 #1.mp4", "s.wav")
    assert labels(write_eaf(folder / "a.eaf", WAVE, media=media)) == [(name, "wave")]


def test_an_absolute_url_that_exists_here(folder, tmp_path):
    touch(tmp_path, "far/away/my b.mp4")
    far = tmp_path / "far/away/my b.mp4"
    for file, name in (far, far.as_posix()), (folder / "a.mp4", "a.mp4"):
        (excerpt,) = read_labels(write_eaf(folder / "x.eaf", WAVE, media=[{"MEDIA_URL": file.as_uri()}]))
        assert (excerpt.file, excerpt.video) == (file, name)


def test_participants_who_may_each_have_a_camera_are_refused(folder):
    tiers = tier("x", ("wave", 0, 5), PARTICIPANT="A"), tier("y", ("sit", 5, 9), PARTICIPANT="B")
    with pytest.raises(InputError, match=r"a.eaf: it links several videos.*\(a, b\)"):
        read_labels(write_eaf(folder / "a.eaf", *tiers, media=[{"MEDIA_URL": "a.mp4"}, {"MEDIA_URL": "b.mp4"}]))


def test_a_missing_video_is_not_replaced_by_another_days(tmp_path):
    touch(tmp_path, "day1/video.mp4")
    for day, start in ("day1", 0), ("day2", 5000):
        write_eaf(tmp_path / day / "x.eaf", tier("x", ("wave", start, start + 9)), media=[{"MEDIA_URL": "./video.mp4"}])
    with pytest.raises(InputError, match="two folders, 'day1' and 'day2'"):
        read_dataset(tmp_path)


def test_sound_alone_needs_a_video_of_its_name(folder):
    assert labels(write_eaf(folder / "x.eaf", WAVE, media=[{"MEDIA_URL": "a.wav"}])) == [("a.mp4@1-2", "wave")]
    with pytest.raises(InputError, match=r"x.eaf: links no video"):
        read_labels(write_eaf(folder / "x.eaf", WAVE, media=[{"MEDIA_URL": "s.wav"}]))
    with pytest.raises(InputError, match=r"a.eaf: its media have offsets"):
        read_labels(write_eaf(folder / "a.eaf", WAVE, media=[{"MEDIA_URL": "s.wav", "TIME_ORIGIN": 500}]))


WAVES = [("1-2", "wave")]
TIERS = {
    "speech beside an unnamed tier": ([tier("Transcription", ("hi", 0, 3000)), tier("x", ("wave", 1000, 2000))], WAVES),
    "a named tier beside others": ([tier("gaze", ("up", 0, 3000)), WAVE], WAVES),
    "a named tier that is empty": ([tier("gaze", ("up", 0, 3000)), tier("Gestures")], []),
    "a dependent tier adds detail": ([WAVE, tier("gesture hand", ("left", 1), PARENT_REF="gesture")], WAVES),
    "labels below speech": (
        [tier("speech", ("hi", 1000, 2000)), tier("gesture", ("wave", 1), PARENT_REF="speech")],
        WAVES,
    ),
    "what else is below speech": ([tier("words", ("hi", 0, 900)), tier("pos", ("noun", 1), PARENT_REF="words")], []),
    "values below empty segments": (
        [tier("kind", ("wave", 2), PARENT_REF="gesture"), tier("gesture", ("", 1000, 2000), ("", 3000, 4000))],
        [*WAVES, ("3-4", None)],
    ),
    "empty values and instants": (
        [tier("x", (" wave\n", 1000, 2000), (" ", 3000, 4000), ("clap", 5000, 5000))],
        [*WAVES, ("3-4", None)],
    ),
    "unaligned slots": (
        [tier("x", ("wave", 1000, 2000), ("bow", 3000, None), ("sit", None, 5000), ("lie", 6000, None))],
        [*WAVES, ("3-5", None), ("6-", None)],
    ),
    "a symbolic subdivision": (
        [tier("x", ("", 1000, 2000)), tier("y", ("bow", 1), ("sit", 1), PARENT_REF="x")],
        [("1-2", None)],
    ),
    "ids": (
        [
            tier("1", ("wave", 1000, 2000)),
            tier("Person 2", ("", 1000, 3000)),
            tier("y", ("b", 2), PARENT_REF="Person 2"),
        ],
        [("1-2#1", "wave"), ("1-3#2", "b")],
    ),
    "one participant's two hands": (
        [
            tier("gesture L", ("wave", 1000, 2000), PARTICIPANT="A"),
            tier("gesture R", ("b", 1500, 2000), PARTICIPANT="A"),
        ],
        [*WAVES, ("1.5-2", "b")],
    ),
    "tiers that take turns": ([tier("x", ("wave", 1000, 2000)), tier("y", ("b", 2000, 3000))], [*WAVES, ("2-3", "b")]),
}


@pytest.mark.parametrize("case", TIERS)
def test_which_tiers_give_the_labels(folder, case):
    tiers, expected = TIERS[case]
    assert labels(write_eaf(folder / "a.eaf", *tiers)) == [(f"a.mp4@{times}", label) for times, label in expected]


@pytest.mark.parametrize(
    ("tiers", "words"),
    [
        ([tier("Ann", ("wave", 0, 9)), tier("Bob", ("sit", 5, 9))], "'Ann' and 'Bob' both label a.mp4 at 0.005 s"),
        ([tier(f"gesture {who}", ("wave", 0, 9), PARTICIPANT=who) for who in "AB"], "'a' and 'b'.*person 2"),
        ([tier(name, ("x", 0, 9), PARTICIPANT="A") for name in ("hands", "Rede")], "the word note"),
        ([tier("x", ("wave", 9, 5))], "tier 'x' at 0.009 s: the annotation ends before"),
        ([tier("x", ("wave", 1), PARENT_REF="x")], "not an ELAN file"),
        ([tier("x", ("wave", 7))], "not an ELAN file"),
        ([WAVE, WAVE], "the same id"),
    ],
)
def test_an_ambiguous_elan_file_names_the_cause(folder, tiers, words):
    with pytest.raises(InputError, match=rf"a\.eaf.*{words}"):
        read_labels(write_eaf(folder / "a.eaf", *tiers))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not an ELAN file"),
        ("<html/>", "not an ELAN file"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><ANNOTATION_DOCUMENT>&b;</ANNOTATION_DOCUMENT>', "entities"),
        ('<ANNOTATION_DOCUMENT><HEADER TIME_UNITS="PAL-frames"/></ANNOTATION_DOCUMENT>', "PAL-frames"),
    ],
)
def test_what_is_no_elan_file_is_refused(folder, text, words):
    (folder / "a.eaf").write_text(text)
    with pytest.raises(InputError, match=rf"a\.eaf.*{words}"):
        read_labels(folder / "a.eaf")


def test_a_file_from_another_writer_is_read_in_silence_and_in_any_unicode(folder, capsys):
    eaf = Eaf()
    eaf.add_linked_file("file:///D:/a.mp4", mimetype="video/mp4")
    eaf.add_annotation("default", 1000, 2000, "sauté")
    eaf.to_file(folder / "a.eaf")
    (folder / "b.eaf").write_text((folder / "a.eaf").read_text(encoding="utf-8"), encoding="utf-16")
    assert labels(folder / "a.eaf") == labels(folder / "b.eaf") == [("a.mp4@1-2", "sauté")]
    assert capsys.readouterr() == ("", "")


def test_a_folder_with_a_file_for_each_recording(tmp_path):
    notes = Notes()
    for name in "test_1", "test_2", "train_1", "train_2":
        touch(tmp_path, f"videos/{name}.mp4")
        write_eaf(tmp_path / f"notes/{name}.eaf", WAVE, tier("speech", ("hi", 0, 9)), media=[])
    touch(tmp_path, "videos/z.mp4")
    boris(tmp_path / "notes", "old tabular", WALK, media=["E:/z.mp4"])
    excerpts = read_dataset(tmp_path, notes)
    assert [each.video for each in excerpts[:3]] == ["videos/z.mp4", "videos/test_1.mp4", "videos/test_2.mp4"]
    assert len(excerpts) == 5 and all(each.file == tmp_path / each.video and not each.split for each in excerpts)
    assert notes.used[1:] == ["Tiers of test_1.eaf, test_2.eaf, train_1.eaf and 1 more: gesture"]


def test_splits_come_from_the_folders_or_from_one_export_for_each(tmp_path):
    for name in "by folder/train/a", "by folder/train/b", "by folder/test/a":
        touch(tmp_path, f"{name}.mp4")
        write_eaf(tmp_path / f"{name}.eaf", WAVE, media=[])
    assert [(each.video, each.split) for each in read_dataset(tmp_path / "by folder")] == [
        ("test/a.mp4", "test"),
        ("train/a.mp4", "train"),
        ("train/b.mp4", "train"),
    ]
    for split in "train", "val":
        write_rows(tmp_path / f"by name/{split}.tsv", boris_rows("new tabular", WALK, media=[f"{split[0]}.mp4"]))
    assert [each.split for each in read_dataset(tmp_path / "by name")] == ["train", "val"]


def test_annotations_of_most_videos_overrule_class_folders(tmp_path):
    touch(tmp_path, "wave/a.mp4", "sit/b.mp4", "sit/c.mp4")
    write_eaf(tmp_path / "sit/b.eaf", WAVE, media=[])
    with pytest.raises(InputError, match="different labels"):
        read_dataset(tmp_path)
    write_eaf(tmp_path / "wave/a.eaf", WAVE, media=[])
    assert [(each.label, each.end < math.inf) for each in read_dataset(tmp_path)] == [("wave", True)] * 2


def test_a_folder_whose_files_disagree_or_label_nothing(folder):
    boris(folder, "new tabular", [("", "clap", 1, None)])
    with pytest.raises(InputError, match=r"export.tsv: labels no stretch.*point events.*clap"):
        read_dataset(folder)
    write_eaf(folder / "ann.eaf", WAVE)
    write_eaf(folder / "bob.eaf", WAVE)
    with pytest.raises(InputError, match=r"the files 'ann.eaf' and 'bob.eaf' both label a.mp4 at 1 s"):
        read_dataset(folder)
    (folder / "labels.csv").write_text("video,label\na.mp4,walk")
    with pytest.raises(InputError, match=r"several tables of labels \(labels.csv, ann.eaf\)"):
        read_dataset(folder)
    assert [each.name for each in read_dataset(folder / "bob.eaf")] == ["a.mp4@1-2"]


def test_the_command_takes_a_folder_or_one_file(cli, tmp_path, jacks):
    media = [{"MEDIA_URL": jacks.as_uri()}]
    eaf = write_eaf(tmp_path / "elan/a.eaf", tier("gesture", ("hop", 0, 1000)), tier("notes", ("x", 0, 9)), media=media)
    export = boris(tmp_path / "boris", "new aggregated", [("", "hop", 0, 1)], media=[str(jacks)])
    for number, source in enumerate([eaf, eaf.parent, export, export.parent]):
        outcome = cli("preprocess", source, tmp_path / f"store{number}")
        assert outcome.status == 0 and "hop" in outcome.out


def test_the_readers_load_without_the_video_libraries():
    code = "import sys, stgcn.datasets.table_search; assert not {'cv2', 'av'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
