"""Tables of labels: their forms, columns, times and letters."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stgcn.datasets.clips import Notes
from stgcn.datasets.table import read_table
from stgcn.datasets.times import parse_time
from stgcn.errors import StgcnError
from stgcn.text import write_csv

CLEAN = "video,label,start,end,split\nclips/é.mp4,sauté,1.5,65.2,train\nclips/é.mp4,,70,,\n"
AS_SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").replace("/", "\\").encode(),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "unicode text with no mark": CLEAN.encode("utf-16-le"),
    "semicolons": CLEAN.replace(",", ";").replace("1.5", "1,5").replace("65.2", "1:05,2").encode(),
    "title and empty rows": f"sep=,\nMy clips, autumn\n\n{CLEAN}\n,,,,\nTotal,,71.5,65.2\n".encode(),
    "capitals": CLEAN.replace("video,label,start", " Video , LABEL ,Start (s)")
    .replace("clips/", "Clips/")
    .replace("train", "Training")
    .encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "a.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return read_table(tmp_path / "a.csv", **options)

    return read


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_csv_as_spreadsheets_save_it(read, tmp_path, form):
    (tmp_path / "clips").mkdir()
    (tmp_path / "clips/é.mp4").touch()
    assert [(row.file, row.label, row.start, row.end, row.split) for row in read(AS_SAVED[form])] == [
        (tmp_path / "clips/é.mp4", "sauté", 1.5, 65.2, "train"),
        (tmp_path / "clips/é.mp4", None, 70, math.inf, ""),
    ]


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        ("cp1252", "sauté"),
        ("cp1250", "běh"),
        ("cp1251", "прыжки"),
        ("cp1253", "άλμα"),
        ("gbk", "跳跃"),
        ("big5", "跑步"),
        ("shift_jis", "ジャンプ"),
        ("euc_kr", "걷기"),
    ],
)
def test_an_older_encoding_is_asked_for_and_then_gives_the_right_letters(read, encoding, label):
    content = f"video,label\na.mp4,{label}\n".encode(encoding)
    with pytest.raises(StgcnError, match=r"a\.csv.*--encoding"):
        read(content)
    assert read(content, encoding=encoding)[0].label == label


def test_an_unknown_encoding_is_refused(read):
    with pytest.raises(StgcnError, match="no text encoding 'excel'"):
        read(CLEAN, encoding="excel")


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("start,duration", "2,3"),
        ("Begin,Length (s)", "0:02,3"),
        ("duration,end", "3,5"),
        ("start,end,duration", "2,5,3"),
        ("start,end,video_duration", "2,5,60"),
        ("start_ms,end_ms", "2000,5000"),
        ("Start [ms],durationMillis", "2000,3000"),
        ("start,end", "2000 ms,5 s"),
        ("starttime,endtime", "2,5"),
        ("t_start,t_end", "2,5"),
        ("start_frame,end_frame", "50,125"),
        ("first frame,last frame,fps", "20,50,10"),
        ("start_frame,start,end_frame,end", "1,2,3,5"),
    ],
)
def test_a_stretch_in_the_usual_columns_and_units(read, headings, cells):
    (row,) = read(f"video,label,{headings}\na.mp4,walk,{cells}", frame_rate=lambda video: 25)
    assert (row.start, row.end) == (2, 5)


@pytest.mark.parametrize("heading", ["subset", "Partition", "data_split", "set"])
@pytest.mark.parametrize("word", ["testing", "eval"])
def test_the_split_under_its_other_names(read, heading, word):
    rows = read(f"file,activity,{heading}\na.mp4,walk,training\nb.mp4,walk,{word}")
    assert [row.split for row in rows] == ["train", "test"]


def test_a_person_is_an_id_or_a_performers_name(read):
    assert [row.name for row in read("video,label,person\na.mp4,walk,1\na.mp4,sit,#2")] == ["a.mp4#1", "a.mp4#2"]
    assert [(row.person, row.subject) for row in read("video,label,person\na.mp4,walk,Ann")] == [(None, "ann")]
    assert [row.subject for row in read("video,label,person\na.mp4,walk,P1\nb.mp4,sit,P2")] == ["p1", "p2"]


def test_what_classify_writes_is_read_back(tmp_path):
    header = ("video", "person", "start", "end", "label", "score", "repetitions")
    write_csv(tmp_path / "a.csv", header, [("-a.mp4", 2, 0.0, 1.5, "=sum", 0.9, 3), ("empty.mp4",)])
    assert [(row.name, row.label) for row in read_table(tmp_path / "a.csv")] == [
        ("-a.mp4@0-1.5#2", "=sum"),
        ("empty.mp4", None),
    ]


def test_columns_and_lines_that_are_left_out_are_named(read):
    notes = Notes()
    read("My clips\nid,Media file,label,category,mood,start note\n1,a.mp4,walk,gait,calm,late", notes=notes)
    assert notes.used == ["Columns of a.csv: Media file (video), label"]
    assert notes.left_out == [
        "columns of a.csv: id, category, mood, start note",
        "lines of a.csv with a title, a comment or a total: 1",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a.mp4,walk", "no header row"),
        ("video,label,start,end\na.mp4,walk,1,5,2,5", "line 2: more cells"),
        ('video,label,start\na.mp4,walk,"1,234"', "line 2: '1,234' could be"),
        ("video,label,start_ms\na.mp4,walk,1.234", "line 2: '1.234' could be"),
        ("video,label,start,end\na.mp4,walk,5,2", "line 2: the end"),
        ("video,label,start,end\na.mp4,walk,NaN,2", "line 2: 'NaN' is not a time"),
        ("video,label,start\na.mp4,walk,soon", "line 2: 'soon' is not a time"),
        ("video,label,split\na.mp4,walk,holdout", "line 2: the split"),
        ("video,label,start,end,duration\na.mp4,walk,1,2,5", "line 2: the duration"),
        ("video,label,start_percent\na.mp4,walk,30", "'start_percent' may change"),
        ("video,label,fold\na.mp4,walk,1", "'fold' may change"),
        ("video,label,is_test\na.mp4,walk,1", "'is_test' may change"),
        ("video,label,usage\na.mp4,walk,test", "'usage' may change.*split"),
        ("video,label,Usage\na.mp4,walk,Training\nb.mp4,sit,PublicTest", "'Usage' may change.*split"),
        ("video,label,group\na.mp4,walk,A\nb.mp4,sit,held-out", "'group' may change.*split"),
        ("video,label,segment\na.mp4,walk,0.5-1.5", "'segment' may change"),
        ("video,t0,label,t1\na.mp4,0,walk,2", "'t0' may change"),
        ("video,von,label,bis\na.mp4,0.5,walk,2", "'von' may change"),
        ("video,label,person\na.mp4,walk,P1\na.mp4,sit,P2", "'person' may change.*lines 2 and 3"),
        ("video,label,exclude\na.mp4,walk,x", "'exclude' may change"),
        ("video,label,offset\na.mp4,walk,3", "'offset' may change"),
        ("video,label,timestamp\na.mp4,walk,3", "'timestamp' may change"),
        ("video,label,Zeit\na.mp4,walk,0:03", "'Zeit' may change"),
        ("video,label,début,fin\na.mp4,walk,1,3", "'début' may change"),
        ("video,label,start,Dauer\na.mp4,walk,1,3", "'Dauer' may change"),
        ("video,label,who\na.mp4,walk,left\na.mp4,sit,right", "'who' may change.*lines 2 and 3"),
    ],
)
def test_an_ambiguous_csv_names_the_cause(read, text, words):
    with pytest.raises(StgcnError, match=rf"a\.csv.*{words}"):
        read(text)


@given(st.integers(0, 9), st.integers(0, 59), st.integers(0, 599), st.sampled_from(".,"))
def test_times(hours, minutes, tenths, point):
    text = f"{hours}:{minutes:02}:{tenths // 10:02}{point}{tenths % 10}"
    assert parse_time(text) == pytest.approx(3600 * hours + 60 * minutes + tenths / 10)
