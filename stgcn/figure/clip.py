"""Videos of drawn figures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stgcn.figure import moves
from stgcn.figure.painting import SHIRTS, paint, room
from stgcn.video.frame import Frame
from stgcn.video.writer import video_writer


@dataclass(frozen=True)
class Actor:
    """One figure doing one thing. Two in a row, at one place and in one shirt, make a person who changes action."""

    move: Callable[[np.ndarray], np.ndarray]
    """Such as those of `moves`."""
    x: float = 0.5
    """Where it first stands, as a fraction of the picture's width."""
    start: float = 0.0
    """When it appears, in seconds."""
    end: float = np.inf
    drift: float = 0.0
    """How far it slides to the right each second, as a fraction of the width."""
    tall: float = 0.65
    """Its height, as a fraction of the picture's."""
    shirt: int = 0
    """An index into `SHIRTS`."""


DEMO = (
    Actor(moves.running, x=0.25, end=3.5),
    Actor(moves.jumping_jacks, x=0.25, start=3.5),
    Actor(moves.waving, x=0.72, end=3.0, tall=0.58, shirt=1),
    Actor(moves.squat, x=0.72, start=3.0, tall=0.58, shirt=1),
)


def drawn_frames(actors: Sequence[Actor], seconds: float, size: tuple[int, int], fps: float) -> Iterator[Frame]:
    """The frames of a room with `actors` in it, later ones in front. `size` is (width, height)."""
    for time in np.arange(round(seconds * fps)) / fps:
        image = room(*size)
        for actor in actors:
            if actor.start <= time < actor.end:
                elapsed = time - actor.start
                (joints,) = actor.move(np.array([elapsed]))
                x = actor.x + actor.drift * elapsed
                paint(image, joints, x, actor.tall, SHIRTS[actor.shirt])
        yield Frame(float(time), image)


def draw_clip(
    path: Path, actors: Sequence[Actor], seconds: float, size: tuple[int, int] = (640, 360), fps: float = 30
) -> Path:
    """Write `drawn_frames` as a video at `path`, and return that path."""
    with video_writer(path, fps) as write:
        for frame in drawn_frames(actors, seconds, size, fps):
            write(frame)
    return path
