"""A video that has lost much is refused, saying where and why; one with a glitch or a pause is read."""

import functools
import os
import re

import av
import numpy as np
import pytest

from stgcn.errors import InputError
from stgcn.limits import LIMITS
from tests.videos import copy_packets, make_video, moving_pattern, pictures_of

CODECS = {
    "h264.mp4": "libx264",
    "hevc.mp4": "libx265",
    "fragments.mp4": "libx264",
    "h264.mkv": "libx264",
    "vp9.webm": "libvpx-vp9",
    "h264.ts": "libx264",
    "h264.flv": "libx264",
    "mpeg4.avi": "mpeg4",
    "mjpeg.avi": "mjpeg",
    "wmv2.wmv": "wmv2",
    "mpeg2.mpg": "mpeg2video",
}
MP4_LAYOUTS = {"h264.mp4": "faststart", "hevc.mp4": "faststart", "fragments.mp4": "frag_keyframe+empty_moov"}


@pytest.fixture(scope="module")
def sound_copy(tmp_path_factory):
    """Gives four seconds, with a keyframe each half, as the kind of file that a name stands for."""
    folder = tmp_path_factory.mktemp("sound")

    @functools.cache
    def make(name):
        layout = {"movflags": MP4_LAYOUTS[name]} if name in MP4_LAYOUTS else None
        images = moving_pattern(120, grain=30)
        codec = CODECS.get(name, "gif")
        return make_video(folder / name, images, codec, codec_options={"g": "15"}, container_options=layout)

    return make


def positions(path):
    """Where in the file each packet of the picture starts, for those that say."""
    with av.open(path) as container:
        return [packet.pos for packet in container.demux(video=0) if packet.size and packet.pos is not None]


def overwritten(source, target, start, end, fill=bytes):
    content = source.read_bytes()
    target.write_bytes(content[:start] + fill(end - start) + content[end:])
    return target


def noise(count):
    return np.random.default_rng(0).bytes(count)


def refusal(path, **options):
    with pytest.raises(InputError) as caught:
        pictures_of(path, **options)
    assert caught.value.source == str(path)
    return caught.value.reason


def seconds_in(reason):
    return [float(number) for number in re.findall(r"\d+\.\d", reason)]


@pytest.mark.parametrize("fill", [bytes, noise])
@pytest.mark.parametrize("name", CODECS)
@pytest.mark.parametrize("part", ["start", "middle", "end"])
def test_a_video_that_has_lost_a_part_is_refused_saying_where(sound_copy, tmp_path, name, part, fill):
    source = sound_copy(name)
    starts = positions(source)
    count = len(starts)
    start, end, second = {
        "start": (starts[count // 15], starts[count // 3], 0.3),
        "middle": (starts[count // 2], starts[3 * count // 4], 2),
        "end": (starts[count // 2], source.stat().st_size, 2),
    }[part]
    reason = refusal(overwritten(source, tmp_path / name, start, end, fill))
    assert "damaged" in reason
    assert any(abs(named - second) < 0.6 for named in seconds_in(reason)), reason


def test_a_recording_whose_beginning_is_lost_is_refused(sound_copy, tmp_path):
    source = sound_copy("h264.mkv")
    starts = positions(source)
    reason = refusal(overwritten(source, tmp_path / "a.mkv", starts[0] - 4, starts[50]))
    assert reason.startswith("damaged: its first ")


def test_a_gif_that_ends_in_zeros_is_refused(sound_copy, tmp_path):
    source = sound_copy("a.gif")
    path = overwritten(source, tmp_path / "a.gif", positions(source)[60] + 100, source.stat().st_size)
    assert seconds_in(refusal(path)) == [2.0]


@pytest.mark.parametrize(("name", "place"), [("halfdl.mp4", "1.7 to 5.3 s"), ("holed.mp4", "0.3 to 4.8 s")])
def test_real_interrupted_downloads_get_no_label(data, cli, name, place):
    outcome = cli("classify", data / "faults" / name)
    assert outcome.status == 1 and f"{name}: damaged" in outcome.err and place in outcome.err


def test_the_sound_part_of_a_damaged_video_can_be_read(sound_copy, tmp_path):
    source = sound_copy("h264.mp4")
    starts = positions(source)
    path = overwritten(source, tmp_path / "a.mp4", starts[45], starts[75])
    assert len(pictures_of(path, end=1.0)) == len(pictures_of(path, start=3.0)) == 30
    assert "damaged" in refusal(path, start=1.0, end=3.0)


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg4"])
def test_one_lost_frame_is_passed_over(tmp_path, codec, caplog):
    source = make_video(tmp_path / "a.mp4", moving_pattern(60, grain=30), codec, codec_options={"g": "250", "bf": "0"})
    starts = positions(source)
    times = [picture.time for picture in pictures_of(overwritten(source, source, starts[20], starts[21]))]
    assert times == pytest.approx([number / 30 for number in range(60) if number != 20])
    assert not caplog.records


def test_a_small_loss_in_a_long_video_is_reported_and_shifts_no_times(tmp_path, caplog):
    source = make_video(tmp_path / "a.mp4", moving_pattern(60, grain=8) * 25)
    starts = positions(source)
    pictures = pictures_of(overwritten(source, source, starts[300], starts[345]))
    assert pictures[-1].time == pytest.approx(50, abs=0.1)
    assert "a.mp4: damaged: " in caplog.text and "(10.0 to " in caplog.text


@pytest.mark.parametrize(
    ("name", "codec"), [("a.ts", "libx264"), ("a.mkv", "libx264"), ("a.mp4", "libx264"), ("a.ts", "libx265")]
)
def test_a_recording_that_begins_between_keyframes_is_read_from_the_first(tmp_path, name, codec):
    keyframes = {"x265-params": "log-level=none:keyint=30:open-gop=0:scenecut=0"} if codec == "libx265" else {"g": "30"}
    whole = make_video(tmp_path / "whole.ts", moving_pattern(60, grain=8), codec, codec_options=keyframes)
    assert len(pictures_of(copy_packets(whole, tmp_path / name, skip=5))) == 30


@pytest.mark.parametrize(
    ("name", "options"),
    [*((name, None) for name in CODECS if name != "fragments.mp4"), ("h264.ts", {"muxrate": "2000000"})],
)
def test_a_pause_in_a_screen_recording_is_not_damage(tmp_path, name, options):
    numbers = [*range(15), *range(105, 120)]
    images = moving_pattern(30, grain=30)
    path = make_video(tmp_path / name, images, CODECS[name], numbers=numbers, container_options=options)
    assert len(pictures_of(path)) == 30


def test_recordings_that_were_joined_are_not_damage(tmp_path):
    parts = [make_video(tmp_path / "a.ts", moving_pattern(20), first_frame=first).read_bytes() for first in (9, 900, 9)]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    assert len(pictures_of(tmp_path / "a.ts")) == 60


@pytest.mark.parametrize("name", ["h264.mp4", "h264.mkv", "h264.flv", "mpeg4.avi", "wmv2.wmv"])
def test_a_video_cut_anywhere_is_called_truncated(sound_copy, tmp_path, name):
    content = sound_copy(name).read_bytes()
    for size in *range(20, 1000, 20), len(content) // 2:
        (tmp_path / name).write_bytes(content[:size])
        assert refusal(tmp_path / name).startswith("truncated"), size


def test_an_mp4_cut_before_its_index_is_called_truncated(tmp_path):
    path = make_video(tmp_path / "a.mp4", moving_pattern(30))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert refusal(path) == "truncated or damaged: its MP4 header or index is incomplete"


def test_a_real_cut_header_is_not_blamed_on_the_codec(data):
    assert refusal(data / "faults/cut406.mp4").startswith("truncated")


def test_an_unknown_codec_is_named_as_the_cause(sound_copy, tmp_path):
    (tmp_path / "a.avi").write_bytes(sound_copy("mjpeg.avi").read_bytes().replace(b"MJPG", b"QQQQ"))
    assert refusal(tmp_path / "a.avi") == "its video codec is not supported"


def test_encryption_is_named_as_the_cause(tmp_path):
    key = "00112233445566778899aabbccddeeff"
    options = {"encryption_scheme": "cenc-aes-ctr", "encryption_key": key, "encryption_kid": key}
    assert "encrypted" in refusal(make_video(tmp_path / "a.mp4", moving_pattern(10), container_options=options))


@pytest.mark.parametrize("name", [*CODECS, "a.gif"])
def test_frames_over_the_size_limit_are_named_as_the_cause(sound_copy, monkeypatch, name):
    monkeypatch.setitem(LIMITS, "pixels", 10_000)
    assert refusal(sound_copy(name)) == "12,288 pixels is outside the limit of 10,000"


@pytest.mark.parametrize("codec", ["libx264", "mpeg2video"])
def test_frames_that_outgrow_the_limit_are_named_as_the_cause(tmp_path, monkeypatch, codec):
    monkeypatch.setitem(LIMITS, "pixels", 50_000)
    small = make_video(tmp_path / "a.ts", moving_pattern(200), codec).read_bytes()
    large = make_video(tmp_path / "a.ts", [np.zeros((480, 640, 3), np.uint8)] * 30, codec).read_bytes()
    (tmp_path / "a.ts").write_bytes(small + large)
    assert "outside the limit of 50,000" in refusal(tmp_path / "a.ts")


def test_sound_alone_is_no_video(tmp_path):
    assert refusal(make_video(tmp_path / "song.mp4", [], sound="aac", sound_seconds=1)).startswith("has no video")


def test_a_download_that_never_began_is_named_as_such(tmp_path):
    (tmp_path / "a.mp4").write_bytes(bytes(50_000))
    assert "unfinished download" in refusal(tmp_path / "a.mp4")


def test_a_name_that_is_too_long_is_one_bad_input(tmp_path):
    assert refusal(tmp_path / f"{'a' * 300}.mp4").startswith("cannot be opened")


def test_a_playlist_opens_no_other_file(sound_copy, tmp_path):
    os.link(sound_copy("h264.mp4"), tmp_path / "private.mp4")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    assert refusal(tmp_path / "list.mp4").startswith("not a video")
