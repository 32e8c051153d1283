"""Made-up data and small conveniences that several test files share."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.store import write_store
from stgcn.figure import moves
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons

ROOT = Path(__file__).parents[1]
BODY = get_layout("body13")
QUICK = {"widths": [16, 32], "frames": 16, "steps": 50, "batch": 16, "learning_rate": 0.01, "pretrained": False}


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


def require(condition, reason):
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def start(*arguments, **options):
    """The command line in a process of its own."""
    command = [sys.executable, "-m", "stgcn", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def finish(process):
    out, err = process.communicate(timeout=300)
    return Outcome(process.returncode, out, err)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def pixels(move, seconds, fps=30, x=300):
    """A drawn move's (frames, 13, 2) in pixels."""
    return move(np.arange(round(seconds * fps)) / fps)[..., :2] * (150, -150) + (x, 400)


def gesture(name, rng, dims=2):
    """Standing, with at most one joint going round in circles."""
    frames = rng.integers(30, 50)
    points = (
        moves.standing(np.arange(frames) / 30) + rng.normal(0, 0.02, (13, 3)) + rng.normal(0, 0.003, (frames, 13, 3))
    )
    if name in BODY.joints:
        phase = np.arange(frames) * rng.uniform(0.2, 0.3) * rng.choice((-1, 1)) + rng.uniform(0, 7)
        points[:, BODY.joints.index(name), :2] += 0.2 * np.stack([np.cos(phase), np.sin(phase)], 1)
    return Skeletons.of((points + 2 if dims == 3 else points[..., :2] * (150, -150) + 400)[:, None], BODY)


def gesture_store(path, names=("still", "right_wrist", "left_ankle"), count=20, dims=2):
    """Five performers, of whom the last is the test split."""
    rng = np.random.default_rng(0)
    clips = [
        Clip(f"{name}/{i}", name, gesture(name, rng, dims), "test" if i % 5 == 4 else "train", str(i % 5))
        for name in names
        for i in range(count)
    ]
    return write_store(Dataset("gestures", clips), path, path)


def encode(path, images, times=None, codec="libx264", pixel_format="yuv420p", rotation=0, aspect=None, options=None):
    """Write RGB images in any way that a camera or an editor might."""
    import av

    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w", options=options) as container:
        stream = container.add_stream(codec, 30)
        coder = stream.codec_context
        (coder.height, coder.width), coder.pix_fmt = images[0].shape[:2], pixel_format
        base = coder.time_base = Fraction(1, 30 if times is None else 1000)
        if codec == "libx264":
            coder.options = {"preset": "veryfast", "crf": "18"}
        if aspect:
            coder.sample_aspect_ratio = aspect
        if rotation:
            stream.set_display_rotation(rotation)
        for number, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts, frame.time_base = number if times is None else round(times[number] * 1000), base
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
