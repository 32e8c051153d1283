"""Frames of the training footage, with the teacher's boxes around their people."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from stgcn.files import atomic, cache_folder, sha256
from stgcn.pose.exposure import Exposure
from stgcn.video.reader import read_frames
from tools.judge.teacher import people_in

MOMENTS = (0.75, 0.25)
"""How far into each clip its stills are."""

# How often a still is changed to what the training footage lacks.
_TURNED = 0.15
_SHRUNK = 0.2
_SHRUNK_SIDES = (120, 240)  # pixels
_GREY = 0.1


@dataclass(frozen=True)
class Still:
    """`boxes` is (people, 5): left, top, right, bottom and the teacher's score."""

    image: np.ndarray
    boxes: np.ndarray


def stills_of(clip: Path) -> list[Still]:
    """Brightened as the tracker would. The teacher is asked only once about each."""
    frames = read_frames(clip)
    stills = []
    for moment in MOMENTS:
        frame = frames[int(moment * len(frames))]
        file = cache_folder("teacher") / f"{sha256(clip)}-{moment}.npy"
        if not file.is_file():
            with atomic(file, shared=True) as partial, partial.open("wb") as stream:
                np.save(stream, people_in(frame.image))
        stills.append(Still(Exposure().corrected(frame).image, np.load(file)))
    return stills


def varied(still: Still, random: np.random.Generator) -> Still:
    """Now and then turned on its side or its head, made tiny, or made grey."""
    image = still.image
    boxes = still.boxes.copy()
    if random.random() < _TURNED:
        for _ in range(random.integers(1, 4)):
            left, top, right, bottom, score = boxes.T
            boxes = np.column_stack([top, image.shape[1] - right, bottom, image.shape[1] - left, score])
            image = np.rot90(image)
    if random.random() < _SHRUNK:
        zoom = random.uniform(*_SHRUNK_SIDES) / max(image.shape)
        image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        boxes[:, :4] *= zoom
    if random.random() < _GREY:
        image = np.dstack([cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)] * 3)
    return Still(np.ascontiguousarray(image), boxes)
