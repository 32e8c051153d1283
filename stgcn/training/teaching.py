"""Teaching trained weights a user's classes, with all of the network frozen but for new rows of its head."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from stgcn.errors import StgcnError
from stgcn.labels import UNKNOWN, label_key
from stgcn.network.exemplars import Exemplars
from stgcn.network.model import Description, Model
from stgcn.text import some
from stgcn.training.classes import is_background
from stgcn.training.drawing import Sampler
from stgcn.training.head_rows import Rows
from stgcn.training.remembering import drawn
from stgcn.training.row_fitting import NONE_OF_THEM, Shown, fit_rows

_WINDOWS_OF_A_CLASS = 400
_FEWEST_OF_A_CLASS = 64
_WINDOWS_IN_ALL = 6000

_SAME_ACTION = 0.6  # the mean score, on a class's windows, from which an old row is taken to mean the same
_MIXED_IN = 0.3  # a second class with this much means that the row cannot tell the two apart


class Taught(NamedTuple):
    model: Model
    losses: list[float]


class Course(NamedTuple):
    """The `clips` to teach with. `targets` and `odds` are for every clip of the sampler."""

    sampler: Sampler
    clips: np.ndarray
    targets: np.ndarray
    """Indices into `labels`; -1 for background that may show any of the old labels."""
    odds: np.ndarray
    labels: tuple[str, ...]


class Teacher:
    """Shows `start` a course's clips once, and can then teach it from any of them.

    With `add`, the labels of `start` are kept. Otherwise they become `unknown`, but for those that mean a class.
    """

    def __init__(self, start: Model, course: Course, add: bool) -> None:
        sampler, clips, targets, odds, labels = course
        assert start.exemplars
        self._start = start
        self._add = add
        classes = [target for target in np.unique(targets[clips]) if target >= 0]
        if add:
            classes = [target for target in classes if not _shows_nothing_new(labels[target], start)]
        if not classes:
            raise StgcnError(f"there is nothing to add: {some(labels)} only shows what an action is not")
        self.labels = [labels[target] for target in classes]
        """Those that get a row."""

        new_rows = np.full(len(labels) + 1, NONE_OF_THEM)  # the last is for the target -1
        new_rows[classes] = np.arange(len(classes))
        self._clips = _drawn_by_class(clips, targets, odds)
        features = sampler.features(start, self._clips)
        self._shown = Shown(features, torch.from_numpy(new_rows[targets[self._clips]]), _importance(start, features))
        self._rows = Rows.of(start, start.exemplars)

    def taught(self, description: Description, without: np.ndarray | None = None) -> Taught:
        """Weights of this `description`, which have not seen the clips `without`."""
        shown = self._shown[torch.from_numpy(~np.isin(self._clips, [] if without is None else without))]
        rows = self._rows
        resemblance = self._resemblance(shown)

        # A new row starts as a blend of those that now answer for its windows.
        no_exemplars = Exemplars(shown.features[:0], shown.targets[:0])
        first = Rows(self.labels, self.labels, resemblance @ rows.weight, resemblance @ rows.bias, no_exemplars)
        old = rows if self._add else self._given_way(resemblance)
        fitted = fit_rows(old, first, shown, keeps_labels=self._add)
        return Taught((old + fitted.rows).on(self._start, description), fitted.losses)

    def resembled(self) -> dict[str, str]:
        """For the classes that the start mostly takes for one other label, that label."""
        known = [label for label in self._start.labels if label != UNKNOWN]
        is_of_label = torch.tensor([[row == label for label in known] for row in self._rows.labels])
        scores, best = (self._resemblance(self._shown) @ is_of_label.float()).max(1)
        alike = {label: known[index] for label, score, index in zip(self.labels, scores, best) if score >= _MIXED_IN}
        return {label: other for label, other in alike.items() if other != label}

    def _resemblance(self, shown: Shown) -> Tensor:
        """(new rows, old rows): the mean score of each old row on the windows of each new one."""
        scores = (self._rows.logits(shown.features) / self._start.description.temperature).softmax(1)
        return shown.shares(len(self.labels)) @ scores

    def _given_way(self, resemblance: Tensor) -> Rows:
        """The old rows as kinds of `unknown`. A label's row that means the same as a class goes to it, or goes."""
        spelling = {label_key(label): label for label in self.labels}
        labels = [spelling.get(label_key(label), UNKNOWN) for label in self._rows.labels]
        kept = []
        for row, scores in enumerate(resemblance.T):
            would_be_lost = labels[row] == UNKNOWN and self._rows.labels[row] != UNKNOWN
            is_claimed = would_be_lost and scores.max() >= _SAME_ACTION
            if is_claimed and (scores >= _MIXED_IN).sum() > 1:
                continue
            if is_claimed:
                labels[row] = self.labels[int(scores.argmax())]
            kept.append(row)
        return replace(self._rows, labels=labels).only(kept)


def _shows_nothing_new(label: str, start: Model) -> bool:
    """As `nothing` does, whose clips only show what the new labels are not."""
    return is_background(label) and label != UNKNOWN and label not in start.labels


def _drawn_by_class(clips: np.ndarray, targets: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """A clip for each window, with as many for every class."""
    classes = np.unique(targets[clips])
    count = int(np.clip(_WINDOWS_IN_ALL // len(classes), _FEWEST_OF_A_CLASS, _WINDOWS_OF_A_CLASS))
    by_class = [clips[targets[clips] == target] for target in classes]
    return np.concatenate([drawn(members, odds[members], count) for members in by_class])


@torch.no_grad()
def _importance(start: Model, features: Tensor) -> Tensor:
    """(windows): less for those in which the performer only waits."""
    scores = (start.network.head(features) / start.description.temperature).softmax(1)
    return (scores @ torch.tensor(start.description.saliences).log()).exp().clamp(max=1)
