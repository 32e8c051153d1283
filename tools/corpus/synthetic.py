"""Motion made from joint angles, for what the recordings lack: falls, still poses, and exercises from every side."""

from collections.abc import Iterator

import numpy as np

from stgcn.figure.body import HIPS, SHOULDERS, UPPER_BODY, midpoint
from tools.corpus.labels import ACTIONS
from tools.corpus.motion import Motion
from tools.corpus.performances.aimless import Aimless
from tools.corpus.performances.exercises import Exercises
from tools.corpus.performances.floor_work import FloorWork
from tools.corpus.performances.footwork import Footwork
from tools.corpus.performances.gestures import Gestures
from tools.corpus.performances.transitions import Transitions

_TORSO_CHANGE = (-0.12, 0.15)  # as a fraction of its length


class Inventor(Transitions, Gestures, Footwork, Aimless, Exercises, FloorWork):
    """Each method named after an action gives one random performance of it, as (frames, 13, 3)."""

    def reproportioned(self, points: np.ndarray) -> np.ndarray:
        """With a torso of another length, and the head and arms carried along."""
        torso = midpoint(points, SHOULDERS) - midpoint(points, HIPS)
        result = points.copy()
        result[:, UPPER_BODY] += self.between(*_TORSO_CHANGE) * torso[:, None]
        return result


def motions() -> Iterator[Motion]:
    """As many performances of each action as the table asks for; the same ones every time."""
    for action in ACTIONS:
        inventor = Inventor(np.random.default_rng(list(action.name.encode())))
        for number in range(action.synthetic):
            performance = getattr(inventor, action.name)()
            points = inventor.reproportioned(performance)
            yield Motion(action.name, points, "synthetic", performer="", name=f"synthetic/{action.name}/{number}")
