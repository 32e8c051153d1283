"""What is fitted on validation data, once a network is trained: the temperature, and the timelines' smoothing."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from stgcn.labels import UNKNOWN
from stgcn.network.model import Description, Smoothing
from stgcn.network.scoring import Scorer
from stgcn.timeline.agreement import OVERLAPS
from stgcn.timeline.clips import clip_scores
from stgcn.timeline.decisions import Decider
from stgcn.training.plan import Plan
from stgcn.training.timelines import Timelines

_TEMPERATURES = np.arange(0.5, 1.51, 0.05).round(2)
_USUAL_TEMPERATURE = 0.8  # label smoothing leaves scores too low
_USUAL_WEIGHT = 20  # against the clips' total cross-entropy, for each squared log

_FOR_RECORDINGS = Smoothing(switch=4.0, unknown=-0.5, passage=0.0)
"""Where the search starts. A network that has seen the borders needs no passages bridged."""
_SMOOTHINGS = {
    "unknown": (-1.5, -1.0, -0.5, 0.0, 0.5, 1.0),
    "switch": (1.0, 2.2, 4.0, 8.0),
    "passage": (0.0, 0.4, 1.0),
}
_ROUNDS = 2


def fitted_temperature(scorer: Scorer, plan: Plan) -> float:
    """The one that best gives the validation clips' labels. With few of them it stays near the usual one."""
    scores = clip_scores(scorer, plan.bank, plan.validation)
    logits = torch.from_numpy(np.log(scores + 1e-9)) * scorer.model.description.temperature
    truths = torch.from_numpy(plan.targets[plan.validation])

    def loss(temperature: float) -> float:
        cross_entropy = torch.nn.functional.cross_entropy(logits / temperature, truths, reduction="sum")
        return float(cross_entropy + _USUAL_WEIGHT * np.log(temperature / _USUAL_TEMPERATURE) ** 2)

    return float(min(_TEMPERATURES, key=loss))


def fitted_smoothing(scorer: Scorer, plan: Plan) -> Smoothing:
    """The one that gives the validation recordings the best segments, found by trying one setting at a time."""
    description = scorer.model.description
    truths = [plan.labels[target] for target in plan.targets[plan.validation]]
    timelines = Timelines([scorer], plan.store, plan.validation, truths)

    def merit(smoothing: Smoothing) -> float:
        agreement = timelines.agreement(Decider(description.model_copy(update={"smoothing": smoothing})))
        by_class = [figures["f1_25"] for figures in agreement.per_class().values() if figures.get("segments")]
        class_mean = np.mean(by_class or [0.0])  # so that erasing the brief classes does not pay
        return float(np.mean([*map(agreement.f1, OVERLAPS), agreement.kappa, class_mean]))

    best = _FOR_RECORDINGS
    if not len(timelines):
        return best
    best_merit = merit(best)
    least_gain = 2 / len(plan.validation)  # less than two segments' worth is luck
    for name, values in _ROUNDS * list(_SMOOTHINGS.items()):
        for value in values:
            candidate = best.model_copy(update={name: value})
            if candidate != best and (its_merit := merit(candidate)) > best_merit + least_gain:
                best = candidate
                best_merit = its_merit
    return best


def calibration(plan: Plan, device: torch.device) -> dict[str, Any]:
    """Changes to the description of the plan's model, as JSON can hold them."""
    description: Description = plan.model.description
    changes: dict[str, Any] = {}
    if UNKNOWN in description.labels and plan.config.open_set:
        changes["temperature"] = fitted_temperature(Scorer(plan.model, device), plan)
    if plan.store.recordings:
        tempered = replace(plan.model, description=description.model_copy(update=changes))
        changes["smoothing"] = fitted_smoothing(Scorer(tempered, device), plan).model_dump()
    return changes
