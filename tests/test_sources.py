"""Cameras and network streams."""

import http.server
import threading
import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from stgcn.video import sources
from stgcn.video.reader import read_frames
from tests.support import wait_for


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


def test_a_dropped_stream_reconnects_and_its_password_is_never_shown(cli, jacks, monkeypatch, tmp_path):
    pictures, visits = [cv2.imencode(".jpg", frame.image)[1].tobytes() for frame in read_frames(jacks)[:30]], []

    class Camera(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            visits.append(self.headers["Authorization"])
            self.send_response(200 if len(visits) <= 2 else 503)
            self.send_header("Content-Type", "multipart/x-mixed-replace;boundary=edge")
            self.end_headers()
            for picture in pictures * (len(visits) <= 2):
                self.wfile.write(
                    b"--edge\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(picture), picture)
                )
                time.sleep(1 / 30)

        def log_message(self, *message):
            pass

    monkeypatch.setattr("stgcn.video.stream.RECONNECT", 1.0)
    with http.server.HTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://me:s3cret@127.0.0.1:{server.server_port}/live?token=s3cret"
        outcome = cli("webcam", url, "--no-window", "--save", tmp_path / "a.mp4")
        server.shutdown()
    assert outcome.status == 1 and outcome.err.count("reconnecting") == 2 and "did not come back" in outcome.err
    assert read_frames(tmp_path / "a.mp4")[-1].time > 1
    assert "s3cret" not in outcome.out + outcome.err + cli("webcam", url, url).err + (tmp_path / "a.mp4").read_text(
        "latin1"
    )
