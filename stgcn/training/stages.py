"""The stages of a run, and how its steps are shared among them."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import accumulate

from stgcn.training.config import Config

_SPREAD_LENGTH = 0.7  # each round's, as a share of the first fit's
_REFIT_RATE = 0.5  # as a share of the first fit's learning rate

# The share of the spread labels that is trained on grows with each round, as the embeddings get better.
_TRUSTED_AT_FIRST = 0.4
_TRUST_GAINED = 0.5


class Kind(StrEnum):
    FIT = "fit"
    """On the training clips. It keeps its best weights on validation."""
    SPREAD = "spread"
    """The same, with labels spread to the unlabelled clips."""
    REFIT = "refit"
    """With the validation clips added, so that nothing is left to validate on."""


@dataclass(frozen=True)
class Stage:
    """Steps `start` to `end` of the run, in which the learning rate warms up to `learning_rate` and falls to 0."""

    kind: Kind
    learning_rate: float
    trusted_share: float = 0.0
    """Of the unlabelled clips, the share whose spread labels are trained on."""
    start: int = 0
    end: int = 0

    @property
    def steps(self) -> int:
        return self.end - self.start


def plan_stages(config: Config, has_validation: bool, has_unlabelled: bool) -> tuple[Stage, ...]:
    stages = [Stage(Kind.FIT, config.learning_rate)]
    lengths = [1.0]  # as shares of the first fit's
    if has_unlabelled:
        for round_number in range(1, config.spread_rounds + 1):
            trusted_share = _TRUSTED_AT_FIRST + _TRUST_GAINED * round_number / config.spread_rounds
            stages.append(Stage(Kind.SPREAD, config.learning_rate, trusted_share))
            lengths.append(_SPREAD_LENGTH)
    if has_validation and config.refit:
        stages.append(Stage(Kind.REFIT, _REFIT_RATE * config.learning_rate))
        lengths.append(config.refit)

    if config.epochs:  # the stages share the steps
        ends = [max(1, round(config.steps * so_far / sum(lengths))) for so_far in accumulate(lengths)]
    else:  # the later stages come on top of them
        ends = list(accumulate(math.ceil(length * config.steps) for length in lengths))
    placed = [replace(stage, start=start, end=end) for stage, start, end in zip(stages, [0, *ends], ends)]
    return tuple(stage for stage in placed if stage.steps)
