"""Ordinary video files come out upright, square-pixelled and rightly timed; bad ones are named."""

import os
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stgcn.errors import StgcnError
from stgcn.video.reader import Frame, Pace, Video
from stgcn.video.writer import video_writer
from tests.support import encode, read_frames


@pytest.fixture(scope="module")
def images(jacks):
    return [frame.image for frame in read_frames(jacks)]


def assert_alike(frames, images, tolerance=6):
    assert len(frames) == len(images)
    assert np.abs(frames[7].image.astype(int) - images[7]).mean() < tolerance


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"),
    [
        ("a.MOV", "libx264", "yuv420p"),
        ("a.mkv", "libx265", "yuv420p"),
        ("ten bit.mp4", "libx265", "yuv420p10le"),
        ("a.webm", "libvpx", "yuv420p"),
        ("av1.mp4", "libsvtav1", "yuv420p"),
        ("a.avi", "mpeg4", "yuv420p"),
        ("a.ts", "libx264", "yuv420p"),
        ("no timestamps.h264", "libx264", "yuv420p"),
        ("a.gif", "gif", "rgb8"),
        ("grey.mkv", "ffv1", "gray"),
    ],
)
def test_containers_and_codecs(tmp_path, images, name, codec, pixel_format):
    frames = read_frames(encode(tmp_path / name, images[:20], codec=codec, pixel_format=pixel_format))
    assert_alike(frames, images[:20], 25 if pixel_format in ("rgb8", "gray") else 6)
    assert frames[-1].time - frames[0].time == pytest.approx(19 / 30, abs=0.02)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotated_clips_come_out_upright(tmp_path, images, turns):
    stored = [np.rot90(image, -turns) for image in images[:10]]
    assert_alike(read_frames(encode(tmp_path / "phone.mp4", stored, rotation=90 * turns)), images[:10])


def test_non_square_pixels_are_stretched(tmp_path, images):
    squeezed = [cv2.resize(image, (284, 240), interpolation=cv2.INTER_AREA) for image in images[:10]]
    assert_alike(read_frames(encode(tmp_path / "dv.mp4", squeezed, aspect=Fraction(3, 2))), images[:10])


def test_variable_timestamps_are_kept(tmp_path, images):
    times = [0, 0.03, 0.2, 0.21, 0.6, 1.5]
    assert [frame.time for frame in read_frames(encode(tmp_path / "v.mp4", images[:6], times))] == pytest.approx(times)


def test_odd_sizes_are_read_and_saved(tmp_path, images):
    odd = [image[:239, :425] for image in images[:10]]
    frames = read_frames(encode(tmp_path / "odd.mkv", odd, pixel_format="yuv444p"))
    assert_alike(frames, odd)
    with video_writer(tmp_path / "saved.mp4") as write:
        for frame in frames:
            write(frame)
    with av.open(tmp_path / "saved.mp4") as saved:
        stream = saved.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt, stream.frames) == ("h264", "yuv420p", 10)


def test_large_frames_report_keypoints_in_source_pixels(tmp_path, images, recognizer):
    large = encode(tmp_path / "4k.mp4", [cv2.resize(image, (3834, 2160)) for image in images[:3]])
    small = encode(tmp_path / "small.mp4", images[:3])
    found = [recognizer.classify(path).people[0].skeletons.keypoints[0, 0, 11:, :2] for path in (large, small)]
    assert np.median(np.abs(found[0] / 9 - found[1])) < 3


@pytest.mark.parametrize("name", ["with space.mp4", "12:30.mp4", "café 日本.mp4", "-dash.mp4", "100%d.mp4"])
def test_awkward_names(tmp_path, jacks, name, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    os.link(jacks, name)
    outcome = cli("classify", "--json", "--end", "1", "--save", f"./out {name}", "--", name)
    assert (outcome.status, outcome.json[0]["source"], outcome.json[0]["label"]) == (0, name, "jumping_jacks")
    assert len(read_frames(f"out {name}")) == 30


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", None),
        ("b.mp4", "libx264", {"movflags": "faststart"}),
        ("a.mkv", "libx264", None),
        ("a.avi", "mpeg4", None),
    ],
)
def test_a_truncated_video_is_reported_as_such(tmp_path, images, name, codec, options):
    path = encode(tmp_path / name, images * 2, codec=codec, options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(StgcnError, match=rf"{name}: truncated"):
        read_frames(path)


def add_sound(container, seconds):
    stream = container.add_stream("aac", 8000)
    sound = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), np.float32), "fltp", "mono")
    sound.sample_rate = 8000
    return [*stream.encode(sound), *stream.encode()]


def test_audio_only(tmp_path):
    with av.open(tmp_path / "song.mp4", "w") as container:
        container.mux(add_sound(container, 1))
    with pytest.raises(StgcnError, match="has no video"):
        Video.file(tmp_path / "song.mp4")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_longer_sound_track_is_not_truncation(tmp_path, jacks, name):
    with av.open(jacks) as source, av.open(tmp_path / name, "w") as container:
        stream = container.add_stream_from_template(source.streams.video[0])
        container.mux(add_sound(container, 5))
        for packet in (packet for packet in source.demux(video=0) if packet.size):
            packet.stream = stream
            container.mux(packet)
    assert len(read_frames(tmp_path / name)) == 60


def test_tags_that_are_not_utf8(tmp_path, images):
    path = encode(tmp_path / "old.avi", images[:10], codec="mpeg4")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"caf\xe9"))
    assert len(read_frames(path)) == 10


def test_a_playlist_opens_no_other_file(tmp_path, jacks):
    os.link(jacks, tmp_path / "private.mp4")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    with pytest.raises(StgcnError, match="not a video"):
        Video.file(tmp_path / "list.mp4")


def test_a_failed_write_leaves_nothing(tmp_path, images):
    with pytest.raises(ZeroDivisionError), video_writer(tmp_path / "a.mp4") as write:
        write(Frame(0, images[0]))
        raise ZeroDivisionError
    assert not list(tmp_path.iterdir())


@given(st.floats(15, 240))
def test_pace_gives_its_rate_at_any_frame_rate(fps):
    pace = Pace(15)
    assert sum(pace.is_due(number / fps) for number in range(int(10 * fps))) == pytest.approx(150, abs=2)
