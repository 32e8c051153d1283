"""A few clips of each class, made comparable, for finding out about the classes before training."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from stgcn.windows.bank import Bank
from stgcn.windows.geometry import centred, points_and_seen, rms_size

_FRAMES = 16
_MOST_OF_A_CLASS = 30
_MOST_IN_ALL = 4000  # every pair of them is compared
_FEWEST_OF_A_CLASS = 2  # so that each has a neighbour of its own class


class Examples(NamedTuple):
    windows: Tensor
    """(clips, 1, time, joints, channels): the first person over the whole clip, centred and in body sizes."""
    targets: Tensor
    """(clips)"""


def examples_of(bank: Bank, clips: np.ndarray, targets: np.ndarray) -> Examples:
    """Taken evenly from among `clips`. `targets` has a class for all of the bank."""
    class_count = targets.max() + 1
    most = np.clip(_MOST_IN_ALL // class_count, _FEWEST_OF_A_CLASS, _MOST_OF_A_CLASS)
    by_class = []
    for target in np.unique(targets[clips]):
        members = clips[targets[clips] == target]
        by_class.append(members[:: math.ceil(len(members) / most)])
    taken = np.concatenate(by_class)

    positions = (bank.frames[taken, None] - 1) * np.linspace(0, 1, _FRAMES)
    points, seen = points_and_seen(bank.gather(taken, positions, people=1))
    points = centred(points, seen) / rms_size(points, seen)
    return Examples(torch.cat([points * seen, seen], -1), torch.from_numpy(targets[taken]))
