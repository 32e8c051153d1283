"""Fitting what turns a network's logits into a clip's answer, on real clips that it was not trained on."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import softmax

from stgcn.devices import choose_device
from stgcn.errors import InputError, StgcnError
from stgcn.labels import UNKNOWN
from stgcn.network.architecture import Architecture
from stgcn.network.model import Description, Model
from stgcn.network.scoring import Scorer
from stgcn.timeline.decisions import Decider
from stgcn.windows.bank import Bank
from stgcn.windows.sampling import HOP
from tools.corpus import stills
from tools.corpus.entries import Role
from tools.corpus.footage import clip_of
from tools.corpus.labels import LABELS, TABLE
from tools.corpus.motion import Motion, skeletons_of

_FITTED_ROLES = (Role.POSTURE, Role.GAIT, Role.EVENT)  # their saliences are relative to an activity's
_SALIENCE_PULL = 0.02  # towards 1, for each squared log

# Public clips are trimmed to their action, and users' are not. So each is also tried after so many seconds of these.
_LEAD_INS = {Role.POSTURE: 5.0, Role.GAIT: 3.0}

_UNKNOWN_CAUGHT = 0.5
"""Of the first round's unseen actions. The second round, with all the kinds, then catches about two thirds."""
_UNKNOWN_BIASES = np.arange(-2, 2.01, 0.125).tolist()
_THRESHOLDS = (0.2, 0.25, 0.3, 0.35, 0.4)

_FALL_ODDS = 0.5
"""Falls are rarer in life than in training. Too few are held out to fit this, so it is chosen on validation clips."""


@dataclass(frozen=True)
class Calibration:
    temperature: float = 1.0
    unknown_bias: float = 0.0
    """Added to the logits of `unknown` and its kinds."""
    saliences: tuple[float, ...] = (1.0,) * len(_FITTED_ROLES)
    threshold: float = 0.0

    def described(self, description: Description) -> Description:
        by_role = dict(zip(_FITTED_ROLES, self.saliences))
        roles = {label: TABLE[label].role for label in description.labels}
        salience = {label: by_role[role] for label, role in roles.items() if role in by_role}
        changes = {"temperature": self.temperature, "salience": salience, "threshold": self.threshold}
        return description.model_copy(update=changes)


def answering(trained: Model, calibration: Calibration) -> Model:
    """From weights with a class for every kind, those that answer with the table's labels."""
    labels = tuple(label for label in trained.labels if label in TABLE)
    if UNKNOWN not in labels or trained.labels[: len(labels)] != labels:
        raise InputError(trained.source, "was not trained on a pooled corpus")
    architecture = trained.description.architecture
    changes = {
        "labels": labels,
        "kinds": dict.fromkeys(trained.labels[len(labels) :], UNKNOWN),
        "counted": tuple(label for label in labels if TABLE[label].repeats),
        "architecture": architecture.model_copy(update={"drop_path": Architecture().drop_path}),  # for fine-tuning
        "trained_on": None,  # it was trained on pieces, which no user's clip would match
    }
    model = Model.untrained(calibration.described(trained.description.model_copy(update=changes)))
    model.network.load_state_dict(trained.network.state_dict())
    with torch.no_grad():
        model.network.head.bias[labels.index(UNKNOWN) :] += calibration.unknown_bias
        model.network.head.bias[labels.index("falling")] += math.log(_FALL_ODDS)
    model.network.eval()
    return model


class _Clip(NamedTuple):
    truth: str
    timeline: np.ndarray
    """(moments, labels): the scores before any calibration."""


def fit(trained: Model, people: Sequence[Motion]) -> Calibration:
    """`people` are whole tracks, from recordings and of kinds that `trained` has not seen."""
    model = answering(trained, Calibration())
    main_people = _main_people(people)
    still = [motion for person in main_people for motion in stills.motions(person)]
    clips = _scored(model, main_people)
    pooling = _fit_pooling(model.description, _with_lead_ins(clips + _scored(model, still)))
    return _fit_unknown(model.description, clips, pooling)


def _fit_pooling(description: Description, clips: list[_Clip]) -> Calibration:
    """The temperature and the saliences that give the clips' scores the least cross-entropy. Each role counts alike."""
    truths = [description.labels.index(clip.truth) for clip in clips]
    role_counts = Counter(TABLE[clip.truth].role for clip in clips)
    weights = [1 / role_counts[TABLE[clip.truth].role] for clip in clips]

    def calibration_at(logs: np.ndarray) -> Calibration:
        temperature, *saliences = np.exp(logs).round(3).tolist()
        return Calibration(temperature=temperature, saliences=tuple(saliences))

    def loss(logs: np.ndarray) -> float:
        scores = _pooled(description, clips, calibration_at(logs))
        cross_entropy = np.average(-np.log(scores[np.arange(len(clips)), truths] + 1e-6), weights=weights)
        return float(cross_entropy + _SALIENCE_PULL * np.square(logs[1:]).sum())

    start = np.zeros(1 + len(_FITTED_ROLES))
    return calibration_at(minimize(loss, start, method="BFGS", options={"eps": 0.02, "gtol": 2e-3}).x)


def _fit_unknown(description: Description, clips: list[_Clip], pooling: Calibration) -> Calibration:
    """Of the biases and thresholds that catch enough unseen actions, those that cost the fewest right answers."""
    truths = np.array([clip.truth for clip in clips])
    is_unseen = truths == UNKNOWN
    if not is_unseen.any():
        raise StgcnError("no clip of an unseen kind is held out, so `unknown` cannot be calibrated")
    merits = {}
    for bias in _UNKNOWN_BIASES:
        scores = _pooled(description, clips, replace(pooling, unknown_bias=bias))
        for threshold in _THRESHOLDS:
            candidate = replace(pooling, unknown_bias=bias, threshold=threshold)
            decider = Decider(candidate.described(description))
            is_right = truths == [decider.decide(one)[0] for one in scores]
            caught = is_right[is_unseen].mean()
            merits[candidate] = min(caught, _UNKNOWN_CAUGHT), is_right[~is_unseen].sum()
    return max(merits, key=merits.__getitem__)


def _main_people(people: Sequence[Motion]) -> list[Motion]:
    by_clip = defaultdict(list)
    for person in people:
        by_clip[clip_of(person)].append(person)
    return [max(together, key=lambda person: person.share) for together in by_clip.values()]


def _scored(model: Model, people: Sequence[Motion]) -> list[_Clip]:
    if not people:
        return []
    bank = Bank.of([skeletons_of(person.points) for person in people])
    timelines = Scorer(model, choose_device()).timelines(bank, np.arange(len(people)))
    truths = [person.action if person.action in LABELS else UNKNOWN for person in people]
    return list(map(_Clip, truths, timelines))


def _with_lead_ins(clips: list[_Clip]) -> list[_Clip]:
    """The clips; and again, each with the moments of another person's posture or gait before it."""
    joined = list(clips)
    outranked: set[Role] = set()
    for role, seconds in _LEAD_INS.items():
        outranked.add(role)
        lead_ins = [clip.timeline for clip in clips if TABLE[clip.truth].role is role]
        actions = [clip for clip in clips if TABLE[clip.truth].role not in outranked]
        for action, lead_in in zip(actions, cycle(lead_ins)):
            repeated = np.resize(lead_in, (round(seconds / HOP), lead_in.shape[1]))
            joined.append(_Clip(action.truth, np.concatenate([repeated, action.timeline])))
    return joined


def _pooled(description: Description, clips: list[_Clip], calibration: Calibration) -> np.ndarray:
    """(clips, labels): nearly the scores that `classify` would give, without running the network again."""
    decider = Decider(calibration.described(description))
    bias = calibration.unknown_bias * (np.array(description.labels) == UNKNOWN)
    scores = []
    for clip in clips:
        logits = np.log(clip.timeline + 1e-12) + bias
        anybody = clip.timeline.any(1, keepdims=True)
        scores.append(decider.pooled(softmax(logits / calibration.temperature, axis=1) * anybody))
    return np.array(scores)
