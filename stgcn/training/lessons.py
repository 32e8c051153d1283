"""What a run learned of each class, as clips that were left out of its training show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from stgcn.devices import CPU
from stgcn.network.model import Model
from stgcn.network.scoring import Scorer
from stgcn.timeline.clips import clip_scores
from stgcn.timeline.decisions import Decider
from stgcn.training.plan import Plan
from stgcn.training.tally import Tally

ENOUGH_CLIPS = 5
_GOOD_ENOUGH = 0.8
_FOLDS = 5
_MOST_CHECKED = 40  # clips of a class in one fold

Answers = list[tuple[str, str]]
"""The true label and the answer, for some clips that the answering weights were not trained on."""


@dataclass(frozen=True)
class Lesson:
    label: str
    clips: int
    checked: Tally | None
    """On clips that were left out. None where there were too few for that."""
    mistaken_for: dict[str, int]
    """How many of those got each other label, the commonest first."""
    resembles: str | None = None
    """A label that was kept, and that the starting weights gave to these clips."""

    @property
    def needs_more_clips(self) -> bool:
        return self.clips < ENOUGH_CLIPS or (self.checked is not None and self.checked.share < _GOOD_ENOUGH)


def lessons_of(plan: Plan, answers: Answers) -> tuple[Lesson, ...]:
    labelled = np.concatenate([plan.training, plan.validation])
    counts = Counter(plan.labels[target] for target in plan.targets[labelled])
    resembled = plan.first.teacher.resembled() if plan.first.teacher and plan.config.add else {}
    lessons = []
    for label in plan.labels:
        if label in counts and label in plan.model.labels:
            own = [answer for truth, answer in answers if truth == label]
            checked = Tally(own.count(label), len(own)) if own else None
            mistakes = Counter(answer for answer in own if answer != label)
            lessons.append(Lesson(label, counts[label], checked, dict(mistakes.most_common()), resembled.get(label)))
    return tuple(lessons)


def answers_of(model: Model, plan: Plan, clips: np.ndarray, device: torch.device = CPU) -> Answers:
    if not len(clips):
        return []
    decider = Decider(model.description)
    scores = clip_scores(Scorer(model, device), plan.bank, clips)
    return [(plan.labels[plan.targets[clip]], decider.decide(own)[0]) for clip, own in zip(clips, scores)]


def cross_validated(plan: Plan) -> Answers:
    """For weights whose head alone is fitted, which is quick enough to do again without each part of the clips."""
    assert plan.first.teacher
    clips = np.concatenate([plan.training, plan.validation])
    folds = np.full(len(clips), -1)
    for target in np.unique(plan.targets[clips]):
        members = np.flatnonzero(plan.targets[clips] == target)
        folds[members] = _folds(plan.store.groups[clips[members]], plan.store.digests[clips[members]])

    answers = []
    for fold in range(folds.max() + 1):
        left_out = clips[folds == fold]
        by_class = [left_out[plan.targets[left_out] == target] for target in np.unique(plan.targets[left_out])]
        checked = np.concatenate([members[:_MOST_CHECKED] for members in by_class])
        model = plan.first.teacher.taught(plan.model.description, without=left_out).model
        answers += answers_of(model, plan, checked)
    return answers


def _folds(groups: Sequence[str] | np.ndarray, digests: Sequence[str] | np.ndarray) -> np.ndarray:
    """For one class's clips: by performer or recording if there are several. All -1 if nothing would be left."""
    units = [group or digest for group, digest in zip(groups, digests)]
    distinct, numbers = np.unique(units if len(set(units)) > 1 else list(digests), return_inverse=True)
    return numbers % _FOLDS if len(distinct) > 1 else np.full(len(numbers), -1)
