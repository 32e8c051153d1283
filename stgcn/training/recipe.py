"""The settings that follow from the data, for whatever a user leaves out."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from stgcn.datasets.store import Store
from stgcn.network.architecture import SIZES
from stgcn.network.model import Model
from stgcn.skeleton.sequence import RATE
from stgcn.training.config import Chosen, Config
from stgcn.windows.augment import FAULTS_OF_A_PICTURE

LARGE = 10_000
"""Labelled clips from which a dataset is large: it has enough to train a bigger network from scratch."""

_FOR_LARGE = {"widths": SIZES["base"], "frames": 64, "batch": 128, "refit": 0, "validation": 0.05}
_FOR_FOOTAGE = {"frames": 32, "rotation": 0.12}  # cameras are nearly level
_FOR_RECORDINGS = {"frames": 32}
_POSE_FAULTS = {2: FAULTS_OF_A_PICTURE, 3: 1.0}  # by the data's dims
_SECONDS_LIKE_A_CLIP = 4  # of a recording, background and all, in deciding how long to train
_FINE_TUNING_RATE = 1e-3
_WINDOW_SECONDS = (0.1, 600)  # what `Window` accepts


@dataclass(frozen=True)
class _Length:
    """How long a first fit is: some passes over the data, held between two numbers of steps."""

    epochs: int
    fewest_steps: int = 1
    most_steps: float = math.inf

    def steps(self, steps_per_epoch: int) -> int:
        return int(np.clip(self.epochs * steps_per_epoch, self.fewest_steps, self.most_steps))


_ON_LARGE = _Length(epochs=80)
_FINE_TUNING = _Length(epochs=40, fewest_steps=300, most_steps=3000)
_FROM_SCRATCH = _Length(epochs=120, fewest_steps=1200, most_steps=5000)


def is_footage(store: Store, chosen: Chosen) -> bool:
    """Whether the network is to see what a camera gives: 2D joints, moving at their real speed."""
    return chosen.get("for_video", False) or (store.timed and store.dims == 2)


def steps_per_epoch(clips: int, batch: int) -> int:
    return math.ceil(clips / batch)


def complete_config(store: Store, labelled: np.ndarray, chosen: Chosen, start: Model | None) -> Config:
    """Every setting for training on the `labelled` clips of `store`, from `start` if there is one."""
    is_large = len(labelled) >= LARGE
    values: dict[str, Any] = {}
    if is_large:
        values |= _FOR_LARGE
    if is_footage(store, chosen):
        values |= _FOR_FOOTAGE
        values["pose_faults"] = _POSE_FAULTS[store.dims]
    elif store.recordings:
        values |= _FOR_RECORDINGS
    else:
        typical_seconds = np.median(store.frames[labelled]) / RATE
        values["sampling"] = "whole_clip"
        values["seconds"] = round(float(np.clip(typical_seconds, *_WINDOW_SECONDS)), 2)
    if start:
        values |= start.description.architecture.model_dump()
        values |= start.description.window.model_dump()
        values["learning_rate"] = _FINE_TUNING_RATE
    config = Config.parse(values | chosen, "config")

    per_epoch = steps_per_epoch(len(labelled), config.batch)
    seconds = sum(recording.duration for recording in store.recordings)
    per_pass = max(per_epoch, steps_per_epoch(round(seconds / _SECONDS_LIKE_A_CLIP), config.batch))
    if config.epochs:
        steps = config.epochs * per_epoch
    elif "steps" in chosen:
        steps = config.steps
    elif is_large:
        steps = _ON_LARGE.steps(per_pass)
    elif start:
        steps = _FINE_TUNING.steps(per_pass)
    else:
        steps = _FROM_SCRATCH.steps(per_pass)
    return config.model_copy(update={"steps": steps})
