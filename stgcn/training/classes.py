"""What the training clips say about each class: whether it survives mirroring, and whether it is just keeping still."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from stgcn.labels import label_key
from stgcn.skeleton.layout import Layout
from stgcn.windows.augment import mirrored
from stgcn.windows.bank import Bank
from stgcn.windows.geometry import masked_mean, outline, rms_size

_SIDED = re.compile(r"(?<![a-z])(left|right)|clockwise")
_BACKGROUND = ("nothing", "none", "idle", "background", "other", "no action", "unknown")


def _examples(bank: Bank, clips: np.ndarray, targets: np.ndarray) -> tuple[Tensor, Tensor]:
    """Up to 30 clips of each class, as 16 frames of one person, centred and scaled; and their classes."""
    groups = (clips[targets[clips] == target] for target in np.unique(targets[clips]))
    most = max(2, min(30, 4000 // (targets.max() + 1)))
    some = np.concatenate([group[:: -(-len(group) // most)] for group in groups])
    windows = bank.gather(some, (bank.frames[some, None] - 1) * np.linspace(0, 1, 16), 1)
    points, seen = windows[..., :-1], (windows[..., -1:] > 0).float()
    points = (points - masked_mean(points, seen, (1, 2, 3))) / rms_size(points, seen, (1, 2, 3))
    return torch.cat([points * seen, seen], -1), torch.from_numpy(targets[some])


def mirrorable(bank: Bank, clips: np.ndarray, targets: np.ndarray, labels: Sequence[str], layout: Layout) -> list[bool]:
    """False for a class named after a side, or whose mirror images are as like another class as that is like itself."""
    windows, classes = _examples(bank, clips, targets)
    real, flipped = (outline(batch[..., :-1]) for batch in (windows, mirrored(windows, torch.tensor(layout.mirrored))))
    plain, nearest = torch.cdist(real, real).fill_diagonal_(torch.inf).min(1)
    across, nearest_to_mirror = torch.cdist(flipped, real).fill_diagonal_(torch.inf).min(1)
    safe = [not _SIDED.search(label_key(label)) for label in labels]
    for own in range(len(labels)):
        mine = classes == own
        other = int(classes[nearest_to_mirror[mine]].mode().values)
        shift = (classes[nearest_to_mirror[mine]] == other).float().mean() - (
            classes[nearest[mine]] == other
        ).float().mean()
        if other != own and shift > 0.5 and across[mine].median() < 1.3 * plain[classes == other].median():
            safe[own] = safe[other] = False
    return safe


def salience(bank: Bank, clips: np.ndarray, targets: np.ndarray, labels: Sequence[str]) -> dict[str, float]:
    """A low weight for the classes that are mostly the time between actions."""
    windows, classes = _examples(bank, clips, targets)
    seen = windows[..., -1:]
    wander = masked_mean((windows[..., :-1] - masked_mean(windows[..., :-1], seen, (2,))).square(), seen, (2,))
    liveliest = wander.sum(-1).sqrt().flatten(1).amax(1)
    still = [liveliest[classes == target].median() < 0.12 for target in range(len(labels))]
    return {label: 0.15 for label, calm in zip(labels, still) if calm or label_key(label) in _BACKGROUND}
