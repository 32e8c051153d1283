"""The review page: what is written, and what a user can do with it in a real browser."""

import os
import shutil
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np
import pytest

import stgcn
from stgcn.datasets.table import read_table
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip
from stgcn.output.review.playable import write_copy
from stgcn.text import write_csv
from stgcn.tracks.extraction import Extractor
from stgcn.video.reader import Video, read_frames
from tests.browser import Tab, chromium, rows_of
from tests.support import encode

HEADER = ("video", "person", "start", "end", "label")
LABELS = [(1, 0, 3, "waving"), (1, 3, 6, "jumping_jacks"), (2, 0, 2, "squat"), (3, 5.5, 7.5, "squat")]
MARKUP = "</script><img src=x onerror=\"document.title='run'\">"


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """Person 1 waves, and from 3 s does jumping jacks. Person 2 leaves at 2 s, and is back at 5 s as person 3."""
    actors = [
        Actor(moves.waving, x=0.27, end=3),
        Actor(moves.jumping_jacks, x=0.27, start=3),
        Actor(moves.squat, x=0.75, end=2, shirt=1),
        Actor(moves.squat, x=0.75, start=5, shirt=1),
    ]
    return draw_clip(tmp_path_factory.mktemp("scene") / "scene.mp4", actors, 8, (426, 240), fps=15)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def open_tab(browser):
    """Opens pages, none of which may have an error or reach beyond the disk."""
    tabs = []

    def open_tab(page):
        tabs.append(Tab(browser, page))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.close()
        assert tab.problems == []
        assert [url for url in tab.requests if not url.startswith(("file:///", "blob:"))] == []


def page_of(video, folder, rows=LABELS, **options):
    write_csv(folder / "labels.csv", HEADER, [(str(video), *row) for row in rows])
    return stgcn.review(video, folder / "page.html", csv=folder / "labels.csv", **options).page


@pytest.fixture
def tab(open_tab, scene, tmp_path):
    return open_tab(page_of(scene, tmp_path))


def seconds_on(count):
    return ["Shift+ArrowRight"] * count


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_the_whole_loop(cli, open_tab, scene, tmp_path, monkeypatch):
    monkeypatch.chdir(scene.parent)
    before = cli("classify", "scene.mp4", "--json", "--csv", tmp_path / "found.csv").json[0]
    assert [segment["label"] for segment in before["people"][0]["segments"]] == ["waving", "jumping_jacks"]
    outcome = cli("review", "scene.mp4", "--csv", tmp_path / "found.csv", "--output", tmp_path / "page.html")
    assert outcome.status == 0 and outcome.out.strip() == str(tmp_path / "page.html")
    assert "page_files holds a copy of each video" in outcome.err

    tab = open_tab(tmp_path / "page.html")
    assert "page_files beside this page holds a copy of the video" in tab.page.inner_text("footer")
    tab.click(1, 5, count=2)
    tab.choose("star jumps")
    table = tab.save()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Extractor, "extract", lambda *_: pytest.fail("the poses should be in the cache"))
    trained = stgcn.train(table, "run", config={"steps": 40, "batch": 8}, device="cpu")
    (after,) = stgcn.classify(scene, weights=trained.weights)
    assert [segment.label for segment in after.people[0].segments] == ["waving", "star jumps"]


def test_without_a_table_it_has_what_classify_finds(open_tab, scene, tmp_path):
    tab = open_tab(stgcn.review(scene, tmp_path / "page.html").page)
    stgcn.classify(scene, csv=tmp_path / "found.csv")
    saved = read_table(tab.save())
    assert len(saved) >= 4
    assert [(row.name, row.label) for row in saved] == [(r.name, r.label) for r in read_table(tmp_path / "found.csv")]


def test_editing_with_the_mouse(tab):
    tab.click(2, 1)
    tab.wait_for_picture()
    assert tab.page.evaluate("document.querySelector('video').currentTime") == pytest.approx(1, abs=0.02)
    tab.page.click("text=Split")
    tab.page.click("text=Delete >> visible=true")
    tab.drag(1, 3, 2.5)  # a border that two segments share
    tab.drag(3, 7.5, 7)
    tab.drag(1, 7.5, 5)  # over empty time, and into the segment before it
    tab.page.click("#picker li:has-text('clapping')")
    tab.page.keyboard.down("Alt")
    tab.drag(1, 2.51, 3.5)
    tab.page.keyboard.up("Alt")
    assert tab.saved_segments("text=Save table") == [
        (1, 0, 2.5, "waving"),
        (1, 3.5, 6, "jumping_jacks"),
        (1, 6, 7.5, "clapping"),
        (2, 0, 1, "squat"),
        (3, 5.5, 7, "squat"),
    ]


def test_editing_with_the_keyboard_and_undoing_it_all(tab):
    tab.press(*seconds_on(1), "s", "l")
    tab.choose("Sit Up")  # the weights spell it sit_up
    tab.press(*seconds_on(1), "o", *seconds_on(5), "a")
    tab.choose("résumé")
    tab.press("ArrowDown", ",", "Delete", "ArrowDown", "Home", ".", *["ArrowRight"] * 7, "i")
    edited = [
        (1, 0, 1, "waving"),
        (1, 1, 2, "sit_up"),
        (1, 2, 6, "jumping_jacks"),
        (1, 7, 8, "résumé"),
        (3, 6, 7.5, "squat"),
    ]
    assert tab.saved_segments() == edited
    tab.press(*["Control+z"] * 6)
    assert tab.page.is_disabled("[data-command=undo]") and tab.saved_segments() == LABELS
    tab.press(*["Control+y", "Control+Shift+z"] * 3)
    assert tab.saved_segments() == edited


def test_a_label_is_added_within_a_segment_but_not_where_nobody_is_seen(tab):
    tab.drag(2, 3, 4)
    assert "Person 2 is not seen" in tab.text("message") and tab.text("status") == "No edits"
    tab.click(1, 3.5)
    tab.press("a")
    tab.choose("falling")
    pieces = [(1, 3, 3.5, "jumping_jacks"), (1, 3.5, 5.5, "falling"), (1, 5.5, 6, "jumping_jacks")]
    assert tab.saved_segments()[1:4] == pieces


def test_zooming_playing_and_the_help(tab):
    tab.page.mouse.move(*tab.point(1, 6))
    tab.page.keyboard.down("Control")
    tab.page.mouse.wheel(0, -250)
    tab.page.keyboard.up("Control")
    tab.wait_until("view.span < 8")
    assert tab.page.evaluate("[view.start, view.end]") == pytest.approx([3, 7], abs=0.05)
    tab.press("0", "+", "+", "-")
    assert tab.page.evaluate("[view.start, view.end]") == [0, 4]

    tab.press("ArrowDown", "x", "x", "r")
    tab.wait_until("player.time > 1 && !player.isPlaying")
    assert tab.text("time") == "0:02.00"
    tab.press("Space")
    tab.wait_until("player.element.ended")
    assert tab.page.evaluate("view.end") == 8  # it has followed the playhead

    tab.press("?", "Delete")
    assert "Next doubtful segment" in tab.page.inner_text("#help") and tab.text("status") == "No edits"
    tab.press("Escape", "Delete")
    assert tab.text("status") == "Unsaved edits"


def test_joined_ids_are_saved_as_the_ids_that_are_seen(open_tab, scene, tmp_path):
    tab = open_tab(page_of(scene, tmp_path, LABELS[:3]))
    tab.press("j")
    assert "seen at the same time" in tab.text("message")
    tab.press("ArrowDown", "j")
    assert tab.page.locator("#picker li span").all_inner_texts() == ["Person 3"]
    tab.choose("3")
    tab.drag(2, 2, 7)
    assert (tab.text("person"), tab.text("end")) == ("Person 2 + 3", "0:07.00")

    rows = tab.saved_segments()
    assert [row[0] for row in rows] == [1, 1, 2, 3]
    assert [row[1:3] for row in rows[2:]] == [pytest.approx((0, 2), abs=0.2), pytest.approx((5, 7), abs=0.2)]
    assert len(stgcn.preprocess(tab.save(), tmp_path / "store")) >= 4
    tab.press("Shift+J")
    assert tab.text("person") == "Person 2" and tab.saved_segments() == rows


def test_doubtful_segments_are_visited_across_videos_whose_poses_load_when_needed(open_tab, scene, jacks, tmp_path):
    rows = [(scene, 1, 0, 2.5, "waving"), (scene, 1, 4, 6, "sitting"), (scene, 3, 6, 7, ""), (jacks, 1, 0, 2, "squat")]
    write_csv(tmp_path / "labels.csv", HEADER, rows)
    tab = open_tab(stgcn.review([scene, jacks], tmp_path / "page.html", csv=tmp_path / "labels.csv").page)
    tab.wait_until("skeletons.boxes.length > 0")
    assert len([url for url in tab.requests if "/poses-" in url]) == 1

    def after(*keys):
        tab.press(*keys)
        return tab.text("video-name"), tab.text("label")

    assert after("n") == ("scene.mp4", "sitting")
    assert after("c", "n") == ("scene.mp4", "(unlabelled)")
    assert after("n") == ("jacks.mp4", "squat")
    assert after("n") == ("scene.mp4", "(unlabelled)")
    assert after("Shift+N") == ("jacks.mp4", "squat")
    assert after("PageUp") == ("scene.mp4", "waving")
    assert len([url for url in tab.requests if "/poses-" in url]) == 2


def test_edits_survive_closing_the_tab_and_reach_another_tab(tab, open_tab):
    other = open_tab(tab.path)
    other.press("Delete", "ArrowDown", "j", "Enter")
    other.page.close()
    tab.wait_until("byId('status').textContent === 'Unsaved edits'")
    tab.press("ArrowDown", "Delete")
    tab.page.close()

    again = open_tab(tab.path)
    again.press("ArrowDown")
    assert (again.text("status"), again.text("person")) == ("Unsaved edits", "Person 2 + 3")
    assert again.saved_segments() == [LABELS[1], LABELS[3]]
    again.page.reload()
    assert again.text("status") == "All edits saved"
    again.press("Control+z")
    assert again.text("status") == "Unsaved edits" and again.saved_segments() == LABELS


def test_a_page_that_is_written_again_neither_shows_nor_destroys_edits_to_other_content(tab, open_tab, scene, tmp_path):
    tab.press("Delete")
    tab.page.close()
    same = open_tab(page_of(scene, tmp_path, overwrite=True))
    assert same.text("status") == "Unsaved edits" and same.page.is_hidden("#earlier")
    same.page.close()

    changed = open_tab(page_of(scene, tmp_path, LABELS[:2], overwrite=True))
    assert changed.saved_segments() == LABELS[:2]
    changed.press("s", "Delete")
    changed.page.reload()
    assert "has unsaved edits to 1 video" in changed.page.inner_text("#earlier")
    assert changed.saved_segments("#save-earlier") == LABELS[1:]
    changed.page.once("dialog", lambda dialog: dialog.accept())
    changed.page.click("#discard-earlier")
    changed.page.reload()
    assert changed.page.is_hidden("#earlier") and changed.saved_segments() == LABELS[1:2]


def test_it_says_so_when_the_browser_keeps_no_edits(tab):
    fill = """() => {
        for (let size = 2 ** 22; size > 8; size /= 2) {
            try { localStorage.setItem(`ballast ${size}`, "x".repeat(size)); } catch {}
        }
    }"""
    tab.page.evaluate(fill)
    try:
        tab.press("Delete")
        assert tab.page.is_visible("#not-stored") and tab.saved_segments() == LABELS[1:]
    finally:
        tab.page.evaluate("localStorage.clear()")


def test_nothing_in_a_table_is_lost(open_tab, scene, tmp_path, caplog):
    shutil.copy(scene, tmp_path / "a.mp4")
    (tmp_path / "labels.csv").write_text(
        "video;person;start;end;label;x;y;split;subject;notes\n"
        "a.mp4;;;;whole;;;train;ann;\n"
        "a.mp4;;3;4,5;main;;;train;ann;by the door\n"
        "a.mp4;1;3.5;;open end;;;train;ann;\n"
        "a.mp4;1;0.5;1.5;placed;320;130;train;bob;\n"
        "a.mp4;7;1;2;stranger;;;train;;\n"
        "a.mp4;1;20;21;late;;;train;;\n"
        "elsewhere/b.mp4;2;1;2;thé;;;test;cy;\n",
        encoding="cp1252",
    )
    review = stgcn.review(tmp_path / "a.mp4", tmp_path / "page.html", csv=tmp_path / "labels.csv", encoding="cp1252")
    tab = open_tab(review.page)
    for words in "columns of labels.csv: notes", "saved as they are: 2 of 7":
        assert words in caplog.text and words in tab.page.inner_text("#notes")

    def meanings(table, encoding=None):
        rows = read_table(table, encoding)
        return {
            row.label: (row.file, row.person, row.place, row.start, row.end, row.split, row.subject) for row in rows
        }

    given = meanings(tmp_path / "labels.csv", "cp1252")
    assert meanings(tab.save()) == given
    for level, label in enumerate(["whole", "main", "open end"]):
        tab.click(1, 4, level)
        assert tab.text("label") == label
    tab.press(*["ArrowDown"] * 3, "Home", ".")
    assert (tab.text("person"), tab.text("label")) == ("Not seen", "stranger")
    tab.drag(0, 2, 3)
    assert "only be relabelled or deleted" in tab.text("message")
    tab.click(2, 1)  # where x and y point, whatever the id says
    tab.press("Home", "o", *seconds_on(1), "o", "a")
    tab.choose("added")
    saved = meanings(tab.save())
    assert saved["added"][-2:] == saved["placed"][-2:] == ("train", "bob")
    assert saved["placed"][1:3] == (2, None) and saved["whole"] == given["whole"]


def test_unusual_pose_options_add_places_that_train_follows(open_tab, scene, tmp_path):
    tab = open_tab(stgcn.review(scene, tmp_path / "page.html", people=2).page)
    stgcn.classify(scene, people=2, csv=tmp_path / "found.csv")
    expected = np.array([row.place for row in read_table(tmp_path / "found.csv")])
    assert np.array([row.place for row in read_table(tab.save())]) == pytest.approx(expected, abs=10)


def test_names_and_labels_stay_text(open_tab, scene, tmp_path):
    name = '<img src=x onerror=alert(1)> "é", #1 & 100%.mp4' if os.name == "posix" else "é, #1 & 100%.mp4"
    video = shutil.copy(scene, tmp_path / name)
    labels = [MARKUP, "=1+1", '@a, "b"\nc', "__proto__"]
    rows = [(str(video), 1, 2 * number, 2 * number + 2, label) for number, label in enumerate(labels)]
    write_csv(tmp_path / "labels.csv", HEADER, rows)
    tab = open_tab(stgcn.review([video, scene], tmp_path / "my #1 page.html", csv=tmp_path / "labels.csv").page)
    tab.wait_for_picture()
    assert (tab.text("video-name"), tab.text("label")) == (name, MARKUP)
    assert tab.save().read_bytes() == (tmp_path / "labels.csv").read_bytes()

    tab.press("l")
    assert MARKUP in tab.page.inner_text("#picker-list")
    tab.choose("-2 <b>")
    assert tab.page.locator("img, b:text('2')").count() == 0 and tab.page.title() != "run"
    assert rows_of(tab.save())[0]["label"] == "'-2 <b>"


def test_skeletons_lie_on_the_person_of_a_turned_video_and_tags_follow_edits(open_tab, jacks, tmp_path):
    images = [np.rot90(frame.image, -1) for frame in read_frames(jacks)[::2]]
    times = 5 + np.arange(len(images)) / 15
    video = encode(tmp_path / "turned.mov", images, times, codec="mpeg4", rotation=90)
    tab = open_tab(stgcn.review(video, tmp_path / "page.html").page)
    (result,) = stgcn.classify(video)

    def stage():
        tab.wait_for_picture()
        picture = np.frombuffer(tab.page.locator("#stage").screenshot(), np.uint8)
        return cv2.imdecode(picture, cv2.IMREAD_COLOR_RGB).astype(int)

    tab.press(*seconds_on(1))
    tab.wait_until("skeletons.boxes.length > 0")
    drawn = stage()
    tab.press("Delete")
    assert np.abs(stage() - drawn).max() > 100  # the tag has lost its label
    tab.press("k")
    plain = stage()

    height, width = plain.shape[:2]
    zoom = min(width / 426, height / 240)
    left, top = round((width - 426 * zoom) / 2), round((height - 240 * zoom) / 2)
    shown = cv2.resize(plain[top : height - top, left : width - left].astype(np.uint8), (426, 240)).astype(int)
    differences = [np.abs(shown - frame.image).clip(40).mean() for frame in read_frames(video)[12:19]]
    assert np.argmin(differences) == 3
    pose = result.main.skeletons.keypoints[15, 0]
    for joint in "left_wrist", "right_wrist", "left_ankle", "right_knee":
        x, y = np.rint(pose[result.layout.joints.index(joint), :2] * zoom + (left, top)).astype(int)
        assert np.abs(drawn[y, x] - (0, 114, 178)).max() < 30 < np.abs(plain[y, x] - (0, 114, 178)).max()


@pytest.mark.parametrize(
    ("name", "how", "is_as_it_was"),
    [
        ("plain.mp4", {}, True),
        ("uneven.mp4", {"times": [0, 0.03, 0.1, 0.5, 0.52, 0.9]}, True),
        ("late.mp4", {"times": [2, 2.03, 2.1, 2.5, 2.52, 2.9]}, False),
        ("turned.mp4", {"rotation": 180}, False),
        ("wide.mp4", {"aspect": Fraction(2)}, False),
        ("deep.mp4", {"pixel_format": "yuv420p10le"}, False),
        ("old.mp4", {"codec": "mpeg4"}, False),
        ("plain.mkv", {}, False),
    ],
)
def test_only_a_plain_mp4_is_copied_as_it_is(tmp_path, name, how, is_as_it_was):
    images = np.zeros((6, 48, 64, 3), np.uint8)
    for number, image in enumerate(images):
        image[:16, : 8 * number + 8] = 255
    source = encode(tmp_path / name, images, **how)
    copy = write_copy(source, tmp_path / "copy.mp4")
    assert (source.read_bytes() == (tmp_path / "copy.mp4").read_bytes()) == is_as_it_was
    for ours, copied in zip(read_frames(source), read_frames(tmp_path / "copy.mp4"), strict=True):
        assert copied.time == pytest.approx(ours.time, abs=1e-3) and copy.size == ours.image.shape[1::-1]
        assert np.abs(copied.image.astype(int) - ours.image).mean() < 3


def test_a_damaged_frame_at_which_a_browser_would_stop_is_not_copied(scene, tmp_path):
    with Video.file(scene) as video:
        position = [packet.pos for packet in video.track.packets()][50]
    content = bytearray(scene.read_bytes())
    content[position : position + 4] = b"\x7f\xff\xff\xff"
    (tmp_path / "a.mp4").write_bytes(content)
    write_copy(tmp_path / "a.mp4", tmp_path / "copy.mp4")
    assert (tmp_path / "copy.mp4").read_bytes() != content
    with Video.file(tmp_path / "copy.mp4") as video:
        assert len(list(video.container.decode(video=0))) >= 118


def test_a_bad_video_stops_no_other(cli, jacks, tmp_path):
    folder = tmp_path / "videos"
    folder.mkdir()
    shutil.copy(jacks, folder / "good.mp4")
    (folder / "empty.mp4").touch()
    outcome = cli("review", folder, "--output", tmp_path / "page.html")
    errors = [line for line in outcome.err.splitlines() if line.startswith("stgcn: ")]
    assert outcome.status == 1 and errors == [f"stgcn: {folder / 'empty.mp4'}: the file is empty"]
    assert "good.mp4" in (tmp_path / "page.html").read_text(encoding="utf-8")

    outcome = cli("review", folder / "empty.mp4", "--output", tmp_path / "none.html")
    assert outcome.status == 1 and not list(tmp_path.glob("none*"))


def test_what_is_refused_before_any_work(cli, jacks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (copy,) = stgcn.review(jacks, "page.html").folder.glob("*/copy.mp4")
    Path("labels.html").write_text("video,label\n")
    Path("bad.csv").write_text("video,label,start\na.mp4,x,soon\n")
    Path("mine_files").mkdir()
    before = files_in(tmp_path)
    monkeypatch.setattr("stgcn.verbs.review.cached_tracks", lambda *_: pytest.fail("work was started"))
    for arguments, status, words in [
        ([jacks, "--output", "page.html"], 1, "page.html: already exists"),
        ([jacks, "--output", "mine.html"], 1, "mine_files: already exists"),
        ([jacks, "--output", "labels.html", "--csv", "labels.html", "--overwrite"], 1, "is an input"),
        ([copy, "--output", "page.html", "--overwrite"], 1, "this page's own copy"),
        ([jacks, "--output", "bad.csv/page.html"], 1, "cannot be written"),
        ([jacks, "--output", "page.csv"], 2, "must end in .html"),
        ([jacks, "--output", "new.html", "--csv", "bad.csv"], 1, "bad.csv, line 2"),
        ([jacks, "--output", "new.html", "--csv", "missing.csv"], 1, "missing.csv"),
    ]:
        outcome = cli("review", *arguments)
        assert outcome.status == status and words in outcome.err, arguments
    assert files_in(tmp_path) == before


def test_overwriting_removes_old_copies_and_nothing_else(cli, jacks, scene, tmp_path):
    shutil.copy(jacks, tmp_path / "a.mp4")
    folder = stgcn.review(tmp_path, tmp_path / "page.html").folder
    (old_copy,) = folder.glob("*/copy.mp4")
    mine = [folder / "labels.csv", old_copy.with_name("notes.txt")]
    for file in mine:
        file.write_text("mine")
    shutil.copy(scene, tmp_path / "a.mp4")

    outcome = cli("review", tmp_path, "--output", tmp_path / "page.html", "--overwrite")
    assert outcome.status == 0 and "would take the copies for more videos" in outcome.err
    assert [copy.read_bytes() for copy in folder.glob("*/copy.mp4")] == [scene.read_bytes()]
    assert [file.read_text() for file in mine] == ["mine", "mine"]
