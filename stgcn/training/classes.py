"""What the training clips say about each class: whether it survives mirroring, and whether it is just keeping still."""

import re
from collections.abc import Sequence

import numpy as np
import torch

from stgcn.labels import label_key
from stgcn.skeleton.layout import Layout
from stgcn.training.examples import Examples
from stgcn.windows.augment import mirrored
from stgcn.windows.geometry import TIME, masked_mean, outline, points_and_seen

_SIDED = re.compile(r"(?<![a-z])(left|right)|clockwise")
_BACKGROUND = ("nothing", "none", "idle", "background", "other", "no action", "unknown")

# Mirroring turns one class into another when it gives this share of its clips a nearest neighbour there,
# at a distance of at most so many times the one between that class's own clips.
_TURNED_SHARE = 0.5
_TURNED_DISTANCE = 1.3

_STILL = 0.12  # in body sizes: a class is still when no joint of its typical clip strays further from its place
_QUIET_SALIENCE = 0.15


def is_background(label: str) -> bool:
    """Whether a class's name says that it is no action."""
    return label_key(label) in _BACKGROUND


def mirrorable(examples: Examples, labels: Sequence[str], layout: Layout) -> np.ndarray:
    """For each class, whether a mirror image is still that class: not if it names a side, or turns into another."""
    windows, targets = examples
    plain = outline(windows[..., :-1])  # (clips, width)
    flipped = outline(mirrored(windows, torch.tensor(layout.mirrored))[..., :-1])
    plain_distances, plain_neighbours = torch.cdist(plain, plain).fill_diagonal_(torch.inf).min(1)
    flipped_distances, flipped_neighbours = torch.cdist(flipped, plain).fill_diagonal_(torch.inf).min(1)

    safe = np.array([not _SIDED.search(label_key(label)) for label in labels])
    for own in range(len(labels)):
        members = targets == own
        taken_for = targets[plain_neighbours[members]]
        flipped_taken_for = targets[flipped_neighbours[members]]
        other = int(flipped_taken_for.mode().values)
        turned_share = (flipped_taken_for == other).float().mean() - (taken_for == other).float().mean()
        usual_distance = plain_distances[targets == other].median()
        is_as_close = flipped_distances[members].median() < _TURNED_DISTANCE * usual_distance
        if other != own and turned_share > _TURNED_SHARE and is_as_close:
            safe[[own, other]] = False
    return safe


def quiet_salience(examples: Examples, labels: Sequence[str]) -> dict[str, float]:
    """A low salience for the classes that are mostly the time between actions; the others are left out."""
    points, seen = points_and_seen(examples.windows)
    from_place = points - masked_mean(points, seen, TIME)
    straying = masked_mean(from_place.square(), seen, TIME).sum(-1).sqrt()  # (clips, 1, 1, joints)
    liveliest = straying.flatten(1).amax(1)  # (clips)

    salience = {}
    for target, label in enumerate(labels):
        is_still = liveliest[examples.targets == target].median() < _STILL
        if is_still or is_background(label):
            salience[label] = _QUIET_SALIENCE
    return salience
