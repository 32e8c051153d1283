"""The batched torch runtime for the pose models, once it has proved itself against the plain one."""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

import numpy as np

from stgcn.devices import CPU, choose_device
from stgcn.figure import moves
from stgcn.figure.painting import paint, room
from stgcn.pose.blazepose import Detection, Pose, Runtime, Sign, Square
from stgcn.pose.models import PoseModels
from stgcn.pose.torch_runtime import TorchRuntime
from stgcn.proving import MismatchError, cause_of, give_way, is_named

T = TypeVar("T")

# The trial is a drawn person, on whom the models are sure, so that rounding cannot tip any decision.
_TRIAL_SIDE = 320
_TRIAL_SQUARE = Square(_TRIAL_SIDE / 2, _TRIAL_SIDE / 2, _TRIAL_SIDE)
_MOST_PIXELS_OFF = 0.01 * _TRIAL_SIDE
_MOST_SCORE_OFF = 0.05


def proven_runtime(models: PoseModels, device: str | None, plain: Callable[[], Runtime], required: bool) -> Runtime:
    """The models in torch on `device` if they agree there with the runtime that `plain` makes; otherwise that one.

    The plain runtime also takes over if torch fails later. If torch is `required`, either is a `StgcnError`.
    """
    where = choose_device(device)
    try:
        reference = plain()
    except ImportError:  # LiteRT has no wheel for some machines
        reference = TorchRuntime(models, CPU)
    if where == CPU and not required:
        return reference

    name = f"the pose models on {where}"
    try:
        fast = TorchRuntime(models, where, is_named(device))
        _check_agreement(fast, reference)
    except Exception as error:
        give_way(name, cause_of(error), "finding poses on the CPU", required)
        return reference
    return _WithFallback(fast, reference, name, required)


@cache
def _trial_picture() -> np.ndarray:
    image = room(_TRIAL_SIDE, _TRIAL_SIDE)
    (joints,) = moves.standing(np.zeros(1))
    paint(image, joints, 0.5)
    return image


def _check_agreement(fast: Runtime, reference: Runtime) -> None:
    image = _trial_picture()
    (found,) = fast.detect(image, [_TRIAL_SQUARE])
    (expected,) = reference.detect(image, [_TRIAL_SQUARE])
    if bool(found) != bool(expected):
        raise MismatchError("the detector finds other people")
    if expected:
        _check_within("the detector's score", found[0].score - expected[0].score, _MOST_SCORE_OFF)
        _check_within(
            "the detector's place", np.subtract(found[0].square[:3], expected[0].square[:3]), _MOST_PIXELS_OFF
        )

    (found_pose,) = fast.landmarks(image, [_TRIAL_SQUARE])
    (expected_pose,) = reference.landmarks(image, [_TRIAL_SQUARE])
    difference = found_pose.keypoints - expected_pose.keypoints  # (joints, x y visibility)
    _check_within("the joints' place", difference[:, :2], _MOST_PIXELS_OFF)
    _check_within("the joints' visibility", difference[:, 2], _MOST_SCORE_OFF)
    _check_within("the pose's presence", found_pose.presence - expected_pose.presence, _MOST_SCORE_OFF)
    _check_within("the heatmap's peaks", (found_pose.signs - expected_pose.signs)[:, Sign.PEAK], _MOST_SCORE_OFF)


def _check_within(what: str, difference: np.ndarray | float, limit: float) -> None:
    mean = np.abs(difference).mean()
    if not mean <= limit:  # which NaN is not
        raise MismatchError(f"{what} is off by {mean:.2g}")


class _WithFallback:
    """Uses `fast` until it fails, as it does when a GPU fills up, and `plain` from then on."""

    def __init__(self, fast: Runtime, plain: Runtime, name: str, required: bool) -> None:
        self._fast = fast
        self._plain = plain
        self._name = name
        self._required = required
        self._failed = False
        self._failing = threading.Lock()

    def detect(self, image: np.ndarray, squares: Sequence[Square]) -> list[list[Detection]]:
        return self._attempt(lambda runtime: runtime.detect(image, squares))

    def landmarks(self, image: np.ndarray, squares: Sequence[Square]) -> list[Pose]:
        return self._attempt(lambda runtime: runtime.landmarks(image, squares))

    def _attempt(self, work: Callable[[Runtime], T]) -> T:
        if not self._failed:
            try:
                return work(self._fast)
            except RuntimeError as error:
                self._give_way(cause_of(error))
        return work(self._plain)

    def _give_way(self, cause: str) -> None:
        with self._failing:  # every thread in the batch gets the same error
            if not self._failed:
                give_way(self._name, cause, "finding poses on the CPU", self._required)
                self._failed = True
