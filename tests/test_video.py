"""Sound video files come out upright, square-pixelled, rightly coloured and rightly timed, and can be saved."""

import os
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stgcn.errors import InputError, WriteError
from stgcn.video.frame import Frame
from stgcn.video.pace import Pace
from stgcn.video.reader import Video, read_frames
from stgcn.video.writer import video_writer
from tests.support import encode
from tests.videos import copy_packets, make_video, moving_pattern, pictures_of


@pytest.fixture(scope="module")
def images(jacks):
    return [frame.image for frame in read_frames(jacks)]


def difference(image, other):
    return np.abs(image.astype(int) - other).mean()


def assert_alike(frames, images, tolerance=6):
    assert len(frames) == len(images)
    assert difference(frames[7].image, images[7]) < tolerance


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


# A display matrix (a, b, c, d) shows the stored pixel (x, y) at (a x + c y, b x + d y).
DISPLAY_MATRICES = {
    (1, 0, 0, 1): lambda image: image,
    (-1, 0, 0, 1): np.fliplr,
    (1, 0, 0, -1): np.flipud,
    (-1, 0, 0, -1): lambda image: np.rot90(image, 2),
    (0, -1, 1, 0): lambda image: np.rot90(image, 1),
    (0, 1, -1, 0): lambda image: np.rot90(image, -1),
    (0, 1, 1, 0): lambda image: image.swapaxes(0, 1),
    (0, -1, -1, 0): lambda image: np.rot90(image, 2).swapaxes(0, 1),
}


@pytest.mark.parametrize("matrix", DISPLAY_MATRICES)
@pytest.mark.parametrize(("name", "aspect"), [("a.mp4", 1), ("a.mkv", 1), ("a.mp4", 2), ("a.mkv", 2)])
def test_every_display_matrix_is_applied(tmp_path, name, aspect, matrix):
    (image,) = moving_pattern(1)
    stored = [image[:, ::aspect]] * 2
    frames = read_frames(make_video(tmp_path / name, stored, matrix=matrix, aspect=Fraction(aspect)))
    expected = DISPLAY_MATRICES[matrix](image)
    assert frames[1].image.shape == expected.shape
    assert difference(frames[1].image, expected) < 6


def test_a_front_camera_clip_is_mirrored_and_not_upside_down(data):
    with av.open(data / "faults/hflip.mp4") as container:
        stored = next(container.decode(video=0)).to_ndarray(format="rgb24")
    assert difference(read_frames(data / "faults/hflip.mp4")[0].image, np.fliplr(stored)) < 1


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


def disc(width, height, pixel_aspect=1):
    """A white disc in the middle of a grey picture, half as high as the picture once its pixels are square."""
    image = np.full((height, width, 3), 100, np.uint8)
    radii = round(height / 4 / pixel_aspect), height // 4
    return cv2.ellipse(image, (width // 2, height // 2), radii, 0, 0, 360, (255, 255, 255), -1)


def disc_in(image):
    """Its centre's x and y, its width and its height."""
    x, y, width, height = cv2.boundingRect((image[..., 1] > 180).astype(np.uint8))
    return x + width / 2, y + height / 2, width, height


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize(
    ("width", "height", "aspect", "diameter"),
    [(640, 360, 1, 90), (160, 90, 1, 90), (240, 180, 1, 90), (180, 320, 1, 90), (160, 180, 2, 90), (320, 180, 2, 45)],
)
def test_a_change_of_size_or_shape_keeps_places_and_proportions(tmp_path, width, height, aspect, diameter, threads):
    before = make_video(tmp_path / "1.ts", [disc(320, 180)] * 10)
    after = make_video(tmp_path / "2.ts", [disc(width, height, aspect)] * 10, aspect=Fraction(aspect))
    frames = [picture.frame for picture in pictures_of(joined(tmp_path / "a.ts", before, after), threads=threads)]
    assert {(frame.image.shape, frame.scale) for frame in frames} == {((180, 320, 3), 1.0)}
    expected = [(160, 90, 90, 90)] * 10 + [(160, 90, diameter, diameter)] * 10
    assert np.abs(np.array([disc_in(frame.image) for frame in frames]) - expected).max() <= 3


def test_a_turn_in_the_middle_is_shown_upright_on_the_same_canvas(tmp_path):
    (image,) = moving_pattern(1)
    level = make_video(tmp_path / "1.ts", [image] * 5)
    turned = copy_packets(level, tmp_path / "2.ts", bitstream="h264_metadata=display_orientation=insert:rotate=90")
    last = read_frames(joined(tmp_path / "a.ts", level, turned))[-1].image
    assert last.shape == (96, 128, 3)
    assert difference(last[:, 28:100], cv2.resize(np.rot90(image), (72, 96))) < 6
    assert not last[:, :28].any() and not last[:, 100:].any()


def test_the_canvas_is_the_same_wherever_reading_starts(tmp_path):
    large = make_video(tmp_path / "1.ts", [disc(320, 180)] * 30)
    small = make_video(tmp_path / "2.ts", [disc(160, 90)] * 30, first_frame=33)
    path = copy_packets(joined(tmp_path / "a.ts", large, small), tmp_path / "a.mkv")
    assert {picture.frame.image.shape for picture in pictures_of(path, start=1.5)} == {(180, 320, 3)}


def test_a_person_stays_one_through_a_change_of_resolution(tmp_path, images, recognizer):
    small = make_video(tmp_path / "1.ts", images[:30])
    large = make_video(tmp_path / "2.ts", [cv2.resize(image, (852, 480)) for image in images[30:]])
    (person,) = recognizer.classify(joined(tmp_path / "a.ts", small, large)).people
    assert [segment.label for segment in person.segments] == ["jumping_jacks"]


def test_saved_frames_of_another_shape_are_not_stretched(tmp_path):
    with video_writer(tmp_path / "a.mp4") as write:
        write(Frame(0, disc(320, 180)))
        write(Frame(1, disc(360, 640)))
    assert disc_in(read_frames(tmp_path / "a.mp4")[1].image) == pytest.approx((160, 90, 90, 90), abs=3)


def tagged_planes(path, planes, colour_space, colour_range):
    """A lossless video whose Y, U and V planes hold exactly these three values."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 30, {"qp": "0"}, width=32, height=32, pix_fmt="yuv444p")
        stream.codec_context.colorspace = colour_space
        stream.codec_context.color_range = colour_range
        array = np.broadcast_to(np.round(planes).astype(np.uint8)[:, None, None], (3, 32, 32))
        container.mux(stream.encode(av.VideoFrame.from_ndarray(array.copy(), "yuv444p")) + stream.encode())
    return path


@pytest.mark.parametrize(("colour_range", "black", "luma", "chroma"), [(1, 16, 219, 224), (2, 0, 255, 255)])
def test_ycgco_has_its_true_colours(tmp_path, colour_range, black, luma, chroma):
    red, green, blue = np.array([200, 120, 40]) / 255
    y = red / 4 + green / 2 + blue / 4
    cg = green / 2 - red / 4 - blue / 4
    co = red / 2 - blue / 2
    path = tagged_planes(tmp_path / "a.mp4", [black + luma * y, 128 + chroma * cg, 128 + chroma * co], 8, colour_range)
    assert read_frames(path)[0].image[16, 16].tolist() == pytest.approx([200, 120, 40], abs=3)


@pytest.mark.parametrize("colour_space", range(1, 15))
def test_grey_is_grey_in_every_colour_space(tmp_path, colour_space):
    path = tagged_planes(tmp_path / "a.mp4", [126, 128, 128], colour_space, colour_range=1)
    assert read_frames(path)[0].image[16, 16].tolist() == pytest.approx([128] * 3, abs=2)


def test_frames_that_cannot_be_converted_are_refused_by_name(tmp_path, monkeypatch):
    class Scaler:
        def reformat(self, *arguments, **options):
            raise av.FFmpegError(95, "Operation not supported")

    monkeypatch.setattr("stgcn.video.picture.VideoReformatter", Scaler)
    with pytest.raises(InputError, match=r"a.mp4: its 128x96 yuv420p frames cannot be converted"):
        read_frames(make_video(tmp_path / "a.mp4", moving_pattern(2)))


@pytest.mark.parametrize(
    ("name", "codec", "sound"),
    [
        ("a.mp4", "libx264", "aac"),
        ("a.mkv", "libx264", "aac"),
        ("a.wmv", "wmv2", "wmav2"),
        ("a.flv", "libx264", "aac"),
        ("a.avi", "mpeg4", "mp2"),
        ("a.ts", "libx264", "aac"),
        ("a.mpg", "mpeg2video", "mp2"),
    ],
)
def test_a_longer_sound_track_is_not_truncation(tmp_path, name, codec, sound):
    with Video.file(make_video(tmp_path / name, moving_pattern(30), codec, sound=sound, sound_seconds=4)) as video:
        assert len(list(video.pictures())) == 30
        assert video.duration == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("name", "codec", "repeats"),
    [
        ("a.mkv", "mjpeg", 1),
        ("a.mkv", "mjpeg", 30),
        ("a.mp4", "libx264", 1),
        ("a.mov", "mjpeg", 1),
        ("a.avi", "mjpeg", 1),
        ("a.ts", "libx264", 1),
    ],
)
def test_a_still_first_track_is_passed_over(tmp_path, name, codec, repeats):
    images = moving_pattern(30)
    path = make_video(tmp_path / name, images, "mpeg4", first_track=(codec, [disc(320, 180)] * repeats))
    assert_alike(read_frames(path), images)


def test_of_two_moving_tracks_the_first_is_read(tmp_path):
    first = [np.flipud(image) for image in moving_pattern(30)]
    assert_alike(read_frames(make_video(tmp_path / "a.mkv", moving_pattern(60), first_track=("libx264", first))), first)


def test_a_real_cover_is_passed_over(data):
    assert len(read_frames(data / "faults/coverfirst.mkv")) == 74


def test_tags_that_are_not_utf8(tmp_path, images):
    path = encode(tmp_path / "old.avi", images[:10], codec="mpeg4")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"caf\xe9"))
    assert len(read_frames(path)) == 10


def test_a_failed_write_leaves_nothing(tmp_path, images):
    with pytest.raises(ZeroDivisionError), video_writer(tmp_path / "a.mp4") as write:
        write(Frame(0, images[0]))
        raise ZeroDivisionError
    assert not list(tmp_path.iterdir())


def test_what_cannot_be_encoded_is_a_write_error(tmp_path):
    with pytest.raises(WriteError, match=r"a.mp4: cannot be written"), video_writer(tmp_path / "a.mp4") as write:
        write(Frame(0, np.zeros((2, 20_000, 3), np.uint8)))
    with pytest.raises(WriteError, match="no frames"), video_writer(tmp_path / "a.mp4"):
        pass
    assert not list(tmp_path.iterdir())


@given(st.floats(15, 240))
def test_pace_gives_its_rate_at_any_frame_rate(fps):
    pace = Pace(15)
    assert sum(pace.is_due(number / fps) for number in range(int(10 * fps))) == pytest.approx(150, abs=2)
