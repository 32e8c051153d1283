"""Cameras and network streams."""

import http.server
import threading
import time
from contextlib import closing, contextmanager, suppress
from itertools import islice

import cv2
import numpy as np
import pytest

from stgcn.errors import InputError
from stgcn.video import sources
from stgcn.video.reader import read_frames
from tests.support import wait_for
from tests.videos import copy_packets, make_video, moving_pattern


class FakeCamera:
    """Stands in for `cv2.VideoCapture`: gives `images` at 100 a second, then behaves as if unplugged."""

    def __init__(self, images):
        self.images, self.given, self.released = iter(images), 0, False

    def read(self):
        time.sleep(0.01)
        image = next(self.images, None)
        self.given += 1
        return image is not None, image

    def release(self):
        self.released = True


@pytest.fixture
def camera(monkeypatch):
    def plug_in(images, others=None):
        fake = FakeCamera(images)
        monkeypatch.setattr(cv2, "VideoCapture", lambda index: fake)
        monkeypatch.setattr("stgcn.video.camera.cameras", lambda: others or {})
        return fake

    return plug_in


def test_a_slow_consumer_always_gets_the_newest_frame(camera):
    fake = camera(np.full((8, 8, 3), number % 256, np.uint8) for number in range(10**6))
    with closing(sources.frames_of(0, True)) as frames:
        next(frames)
        for behind in 20, 40, 60:
            wait_for(lambda behind=behind: fake.given > behind)
            assert next(frames).image[0, 0, 0] >= behind - 1
    wait_for(lambda: fake.released)


def test_the_camera_is_opened_on_the_callers_thread(monkeypatch):
    threads = []

    def open_camera(index):
        threads.append(threading.current_thread())
        return FakeCamera([np.zeros((8, 8, 3), np.uint8)])

    monkeypatch.setattr(cv2, "VideoCapture", open_camera)
    with closing(sources.frames_of(0, True)) as frames:
        next(frames)
    assert threads == [threading.current_thread()]


def test_an_unplugged_camera_says_so_and_leaves_a_mirrored_file(camera, cli, tmp_path):
    image = np.zeros((240, 320, 3), np.uint8)
    image[:, :160] = 255
    camera([image] * 50)
    outcome = cli("webcam", "--no-window", "--save", tmp_path / "a.mp4")
    assert outcome.status == 1 and "unplugged" in outcome.err
    assert read_frames(tmp_path / "a.mp4")[-1].image[200, [10, 310], 0].tolist() == pytest.approx([0, 255], abs=9)


@pytest.mark.parametrize(
    ("found", "words"),
    [({}, "no camera was found"), ({2: "Brio"}, "is busy"), ({0: "Brio", 4: "Kiyo"}, "0 (Brio), 4 (Kiyo)")],
)
def test_why_a_camera_does_not_open(camera, cli, found, words):
    camera([], found)
    outcome = cli("webcam", 2, "--no-window")
    assert outcome.status == 1 and words in outcome.err


def test_a_camera_that_does_not_exist_through_the_real_library(cli):
    outcome = cli("webcam", 97, "--no-window")
    assert outcome.status == 1 and "no camera" in outcome.err


@contextmanager
def serving(answer):
    """The address of a server on this machine, which calls `answer` with each request."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(ConnectionError):
                answer(self)

        def log_message(self, *message):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def reply(request, body=b"", status=200, **headers):
    request.send_response(status)
    for name, value in headers.items():
        request.send_header(name.replace("_", "-"), value)
    request.end_headers()
    request.wfile.write(body)


def test_a_dropped_stream_reconnects_and_its_password_is_never_shown(cli, jacks, monkeypatch, tmp_path):
    pictures = [cv2.imencode(".jpg", frame.image)[1].tobytes() for frame in read_frames(jacks)[:30]]
    visits = []

    def camera(request):
        visits.append(request.headers["Authorization"])
        if len(visits) > 2:
            reply(request, status=503)
            return
        reply(request, Content_Type="multipart/x-mixed-replace;boundary=edge")
        for picture in pictures:
            head = b"--edge\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(picture)
            request.wfile.write(head + picture + b"\r\n")
            time.sleep(1 / 30)

    monkeypatch.setattr("stgcn.video.stream.RECONNECT", 1.0)
    with serving(camera) as address:
        url = f"http://me:s3cret@{address}/live?token=s3cret"
        outcome = cli("webcam", url, "--no-window", "--save", tmp_path / "a.mp4")
    assert outcome.status == 1 and outcome.err.count("reconnecting") == 2 and "did not come back" in outcome.err
    assert read_frames(tmp_path / "a.mp4")[-1].time > 1
    wrong_usage = cli("webcam", url, url).err
    assert "s3cret" not in outcome.out + outcome.err + wrong_usage + (tmp_path / "a.mp4").read_text("latin1")


@pytest.fixture(scope="module")
def segments(tmp_path_factory):
    """Twenty seconds of MPEG-TS, a second at a time. `number_of` tells which frame a picture is."""
    folder = tmp_path_factory.mktemp("segments")
    made = []
    for second in range(20):
        images = [np.zeros((32, 64, 3), np.uint8) for _ in range(30)]
        for number, image in enumerate(images):
            image[:, :32] = 8 * second
            image[:, 32:] = 8 * number
        options = {"qp": "1", "bf": "0"}
        made.append(make_video(folder / "a.ts", images, codec_options=options, first_frame=30 * second).read_bytes())
    return made


def number_of(frame):
    second, number = np.round(frame.image[16, [16, 48], 1] / 8).astype(int)
    return 30 * second + number


def frames_up_to(number, url):
    seen = []
    with closing(sources.frames_of(url, True)) as frames:
        while not seen or number_of(seen[-1]) < number:
            seen.append(next(frames))
    return seen


def assert_evenly_played(frames):
    """Each frame has its own time, and few are dropped though the consumer takes only the newest."""
    numbers = np.array([number_of(frame) for frame in frames])
    times = np.array([frame.time for frame in frames])
    assert times - times[0] == pytest.approx((numbers - numbers[0]) / 30, abs=0.005)
    assert len(frames) > 0.5 * (numbers[-1] - numbers[0]) > 20


def test_live_hls_is_played_at_the_pace_of_its_timestamps(segments):
    started = time.monotonic()

    def broadcast(request):
        if request.path.endswith(".ts"):
            body = segments[int(request.path[1:-3])]
        else:
            ready = min(1 + int(time.monotonic() - started), len(segments))
            lines = ["#EXTM3U", "#EXT-X-TARGETDURATION:1", "#EXT-X-MEDIA-SEQUENCE:0"]
            lines += [f"#EXTINF:1.0,\n{number}.ts" for number in range(ready)]
            body = "\n".join([*lines, ""]).encode()
        reply(request, body, Content_Length=len(body))

    with serving(broadcast) as address:
        assert_evenly_played(frames_up_to(100, f"http://{address}/live.m3u8"))


def test_a_stream_that_arrives_in_bursts_is_played_evenly(segments):
    def bursts(request):
        reply(request)
        for segment in segments:
            request.wfile.write(segment)
            time.sleep(1)

    with serving(bursts) as address:
        assert_evenly_played(frames_up_to(80, f"http://{address}/live.ts"))


def test_a_backlog_is_skipped_rather_than_played_late(segments):
    live = b"".join(segments[15:])
    has_ended = threading.Event()

    def backlog_then_steady(request):
        reply(request, b"".join(segments[:15]))
        for piece in np.array_split(np.frombuffer(live, np.uint8), 150):
            request.wfile.write(piece.tobytes())
            time.sleep(1 / 30)
        has_ended.set()

    with serving(backlog_then_steady) as address:
        latest = frames_up_to(15 * 30, f"http://{address}/live.ts")[-1]
        assert not has_ended.is_set()
    assert latest.time == pytest.approx(number_of(latest) / 30, abs=0.005)


def test_a_stream_that_returns_at_another_size_keeps_its_canvas_and_its_clock(tmp_path, monkeypatch):
    sizes = [(128, 96), (256, 144)]
    visits = [make_video(tmp_path / "a.ts", [np.zeros((h, w, 3), np.uint8)] * 10).read_bytes() for w, h in sizes]

    def restarting(request):
        if visits:
            reply(request, visits.pop(0))
        else:
            reply(request, status=503)

    monkeypatch.setattr("stgcn.video.stream.RECONNECT", 0.1)
    frames = []
    with serving(restarting) as address, pytest.raises(InputError, match="did not come back"):
        for frame in sources.frames_of(f"http://{address}/live.ts", True):
            frames.append(frame)
    assert {frame.image.shape for frame in frames} == {(96, 128, 3)}
    assert np.diff([frame.time for frame in frames]).min() > 0
    assert frames[-1].time > 0.8  # the second visit's 0.3 s, after a wait of 0.5 s


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.flv"])
def test_a_file_on_a_server_is_played_once(tmp_path, name):
    body = copy_packets(make_video(tmp_path / "b.ts", moving_pattern(15)), tmp_path / name).read_bytes()
    with serving(lambda request: reply(request, body, Content_Length=len(body))) as address:
        frames = list(islice(sources.frames_of(f"http://{address}/{name}", True), 16))
    assert frames[-1].time == pytest.approx(14 / 30, abs=0.005)
