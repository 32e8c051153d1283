"""Fitting new rows of a head to a few clips, by logistic regression against the exemplars of its old rows.

The numbers here were chosen on the training videos of actions that the starting weights had left out.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from stgcn.labels import UNKNOWN
from stgcn.network.exemplars import Exemplars
from stgcn.training.head_rows import Rows
from stgcn.training.remembering import EXEMPLARS_OF_A_CLASS, within_groups

NONE_OF_THEM = -1
"""The target of a window that shows none of the new rows' actions, whatever else it shows."""

_ITERATIONS = 40
_SHRINKAGE = 1.0  # added to each direction's variance before whitening, in mean variances
_DECAY = 3e-3
_EXEMPLARS_WEIGHT = 7.0  # of all of them together, against 1 for each new row's windows
_UNKNOWN_WEIGHT = 0.2  # of an exemplar of `unknown`, which costs less to lose than a label's

# A few clips show less than all of their action. So a new row is raised until it takes these shares of the exemplars.
_TAKEN_OF_A_LABEL = 0.04
_TAKEN_OF_ALL_LABELS = 0.01
_TAKEN_OF_UNKNOWN = 0.08
_TAKEN_TOGETHER = 0.1  # by all the new rows, where `unknown` is all that is left of the old labels
_MOST_RAISED = 4.0  # in logits
_OWN_LEAD = 1.0  # whatever it takes, it leads by this on the typical one of its own windows


@dataclass(frozen=True, eq=False)
class Shown:
    """Windows of a user's clips."""

    features: Tensor  # (windows, width)
    targets: Tensor  # (windows): the new row that each is for, or `NONE_OF_THEM`
    weights: Tensor  # (windows)

    def __getitem__(self, which: Tensor) -> "Shown":
        return Shown(self.features[which], self.targets[which], self.weights[which])

    def shares(self, rows: int) -> Tensor:
        """(rows, windows): each window's share of its row's."""
        weights = self.weights * (self.targets == torch.arange(rows)[:, None])
        return weights / weights.sum(1, keepdim=True).clamp(min=1e-12)


class Fitted(NamedTuple):
    rows: Rows
    losses: list[float]


def fit_rows(old: Rows, first: Rows, shown: Shown, keeps_labels: bool) -> Fitted:
    """The rows `first`, moved as little as lets them win their own windows, and leave `old` its exemplars.

    Where the old rows `keeps_labels` of their own, each is protected. Otherwise only `unknown` is, as a whole.
    """
    exemplars = old.exemplars
    deviations = within_groups(exemplars.features, exemplars.rows)
    generator = torch.Generator().manual_seed(0)
    others_habits = deviations[torch.randint(len(deviations), shown.targets.shape, generator=generator)]
    varied = replace(shown, features=shown.features + others_habits)  # as if other people had shown them

    moved, losses = _regressed(old, first, varied, _whitening(deviations))
    raised = _raised_apart(old, moved) if keeps_labels else _raised_together(old, moved)
    raised = torch.maximum(raised, _OWN_LEAD - _typical_leads(old, moved, shown))
    return Fitted(replace(moved, bias=moved.bias + raised, exemplars=_some_of(varied, len(first))), losses)


def _whitening(deviations: Tensor) -> Tensor:
    """(width, width): after it, the ways in which one action varies anyway count for less, and have length 1."""
    variances, directions = torch.linalg.eigh(deviations.T @ deviations / len(deviations))
    whitening = directions / (variances + _SHRINKAGE * variances.mean() + 1e-12).sqrt()
    return whitening / (deviations @ whitening).square().sum(1).mean().sqrt().clamp(min=1e-6)


def _regressed(old: Rows, first: Rows, shown: Shown, whitening: Tensor) -> tuple[Rows, list[float]]:
    features = torch.cat([shown.features, old.exemplars.features])
    weights = torch.cat([_window_weights(shown, len(first)), _exemplar_weights(old)])
    centre = old.exemplars.features.mean(0)
    whitened = (features - centre) @ whitening

    # The old rows stay as they are, so two sums of them are enough: those that would be right, and all.
    is_right = _right_rows(old, first, shown)  # (examples, old and new rows)
    old_logits = old.logits(features)
    old_all = old_logits.logsumexp(1, keepdim=True)
    old_right = old_logits.masked_fill(~is_right[:, : len(old)], -1e4).logsumexp(1, keepdim=True)
    wrong_penalty = torch.where(is_right[:, len(old) :], 0.0, -1e4)
    first_logits = first.logits(features)

    change = torch.zeros(len(first), whitening.shape[1], requires_grad=True)
    offset = torch.zeros(len(first), requires_grad=True)
    optimiser = torch.optim.LBFGS([change, offset], max_iter=_ITERATIONS, line_search_fn="strong_wolfe")
    losses = []

    def loss() -> Tensor:
        optimiser.zero_grad()
        logits = first_logits + whitened @ change.T + offset
        everything = torch.cat([old_all, logits], 1).logsumexp(1)
        right = torch.cat([old_right, logits + wrong_penalty], 1).logsumexp(1)
        total = (everything - right) @ weights + _DECAY * change.square().sum()
        total.backward()
        losses.append(total.item())
        return total

    optimiser.step(loss)
    added = change.detach() @ whitening.T
    return replace(first, weight=first.weight + added, bias=first.bias + offset.detach() - added @ centre), losses


def _window_weights(shown: Shown, rows: int) -> Tensor:
    is_none = shown.targets == NONE_OF_THEM
    return shown.shares(rows).sum(0) + is_none / is_none.sum().clamp(min=1)


def _exemplar_weights(old: Rows) -> Tensor:
    weights = torch.where(_are_unknown(old)[old.exemplars.rows], _UNKNOWN_WEIGHT, 1.0)
    return _EXEMPLARS_WEIGHT * weights / weights.sum()


def _right_rows(old: Rows, new: Rows, shown: Shown) -> Tensor:
    """(windows and exemplars, old and new rows). Only a window of a new row can find an old row wrong."""
    same_label = _same_label(old.labels + new.labels, old.labels + new.labels)
    is_old = torch.arange(len(same_label)) < len(old)
    for_windows = torch.where((shown.targets == NONE_OF_THEM)[:, None], is_old, same_label[len(old) + shown.targets])
    return torch.cat([for_windows, same_label[old.exemplars.rows] | is_old])


def _raised_apart(old: Rows, new: Rows) -> Tensor:
    """(new rows): how far each can be raised. A row that corrects a label has the old rows to cover the rest."""
    labels = sorted(set(old.labels))
    leads, own_rows = _leads_on_exemplars(old, new)
    is_unknown = _are_unknown(old)[own_rows]
    groups = [(~is_unknown, _TAKEN_OF_ALL_LABELS), (is_unknown, _TAKEN_OF_UNKNOWN)]
    for label, members in zip(labels, _same_label(labels, old.labels)):
        if label != UNKNOWN:
            groups.append((members[own_rows], _TAKEN_OF_A_LABEL))

    raised = torch.where(_same_label(new.labels, labels).any(1), 0.0, _MOST_RAISED)
    for members, share in groups:
        if members.any():
            raised = torch.minimum(raised, -leads[members].quantile(1 - share, dim=0))
    return raised


def _raised_together(old: Rows, new: Rows) -> Tensor:
    """All by as much, so that the borders between them stay."""
    leads, own_rows = _leads_on_exemplars(old, new)
    on_unknown = leads[_are_unknown(old)[own_rows]].amax(1)
    if not len(on_unknown):
        return torch.zeros(len(new))
    return (-on_unknown.quantile(1 - _TAKEN_TOGETHER)).clamp(max=_MOST_RAISED).expand(len(new))


def _leads_on_exemplars(old: Rows, new: Rows) -> tuple[Tensor, Tensor]:
    """Of the exemplars that the old rows get right: each wrong row's lead (exemplars, new rows); and their own rows."""
    best = old.logits(old.exemplars.features).max(1)
    are_right = _same_label(old.labels, old.labels)[best.indices, old.exemplars.rows]
    right = old.exemplars[are_right]
    leads = new.logits(right.features) - best.values[are_right, None]
    return leads.masked_fill(_same_label(old.labels, new.labels)[right.rows], -1e4), right.rows


def _typical_leads(old: Rows, new: Rows, shown: Shown) -> Tensor:
    """(new rows): the median of each one's lead over the old rows of other labels, on its own windows."""
    leads = []
    for row, is_own in enumerate(_same_label(new.labels, old.labels)):
        features = shown.features[shown.targets == row]
        rivals = old.logits(features).masked_fill(is_own, -1e4).amax(1)
        leads.append((new.logits(features)[:, row] - rivals).median())
    return torch.stack(leads)


def _some_of(shown: Shown, rows: int) -> Exemplars:
    kept = []
    for row in range(rows):
        own = (shown.targets == row).nonzero()[:, 0]
        kept.append(own[torch.linspace(0, len(own) - 1, min(len(own), EXEMPLARS_OF_A_CLASS)).long()])
    return Exemplars(shown.features, shown.targets)[torch.cat(kept)]


def _are_unknown(rows: Rows) -> Tensor:
    return _same_label([UNKNOWN], rows.labels)[0]


def _same_label(first: list[str], second: list[str]) -> Tensor:
    """(first, second)"""
    numbers = {label: number for number, label in enumerate({*first, *second})}
    return torch.tensor([numbers[label] for label in first])[:, None] == torch.tensor(
        [numbers[label] for label in second]
    )
