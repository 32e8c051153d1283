"""Videos of drawn figures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stgcn.figure import moves
from stgcn.figure.painting import SHIRTS, paint, room
from stgcn.video.reader import Frame
from stgcn.video.writer import video_writer


@dataclass(frozen=True)
class Actor:
    """Does `move` from `start` to `end`, at the fraction `x` of the width, drifting by `drift` of it each second."""

    move: Callable[[np.ndarray], np.ndarray]
    x: float = 0.5
    start: float = 0.0
    end: float = np.inf
    drift: float = 0.0
    tall: float = 0.65
    shirt: int = 0


DEMO = (
    Actor(moves.running, 0.25, end=3.5),
    Actor(moves.jumping_jacks, 0.25, start=3.5),
    Actor(moves.waving, 0.72, end=3.0, tall=0.58, shirt=1),
    Actor(moves.squat, 0.72, start=3.0, tall=0.58, shirt=1),
)


def drawn_frames(actors: Sequence[Actor], seconds: float, size: tuple[int, int], fps: float) -> Iterator[Frame]:
    for time in np.arange(round(seconds * fps)) / fps:
        image = room(*size)
        for actor in actors:
            if actor.start <= time < actor.end:
                (joints,) = actor.move(np.array([time - actor.start]))
                paint(image, joints, actor.x + actor.drift * (time - actor.start), actor.tall, SHIRTS[actor.shirt])
        yield Frame(float(time), image)


def draw_clip(
    path: Path, actors: Sequence[Actor], seconds: float, size: tuple[int, int] = (640, 360), fps: float = 30
) -> Path:
    with video_writer(path, fps) as write:
        for frame in drawn_frames(actors, seconds, size, fps):
            write(frame)
    return path
