"""Drawing training windows at random: from which clips, and from where in them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from stgcn.devices import CPU, seeded
from stgcn.network.model import Model
from stgcn.training.config import Config
from stgcn.windows.augment import Augmenter
from stgcn.windows.bank import Bank
from stgcn.windows.sampling import Window

_AT_ONCE = 96  # windows; about what stays in the processor's cache


def balanced(odds: np.ndarray, targets: np.ndarray, balance: float) -> np.ndarray:
    """The clips' chances, which sum to 1. Rare classes are drawn more often: all equally at `balance` 1."""
    chances = odds / np.bincount(targets, odds)[targets] ** balance
    return chances / chances.sum()


def random_windows(
    bank: Bank, clips: np.ndarray, window: Window, people: int, config: Config, rng: np.random.Generator
) -> Tensor:
    """One for each of `clips`. In a recording only the window's middle is in the clip, so it may cross a border."""
    positions = window.random(bank.frames[clips], config.speed, config.stutter, rng)
    if bank.context is None or window.sampling == "whole_clip":
        return bank.gather(clips, positions, people)
    before = bank.context.before[clips]
    is_a_stretch = before + bank.context.after[clips] > 0
    middles = before + (bank.frames[clips] - 1) * rng.random(len(clips))
    around = window.random_around(middles, bank.whole.frames[clips], config.speed, rng)
    return bank.whole.gather(clips, np.where(is_a_stretch[:, None], around, positions), people)


@dataclass(frozen=True, eq=False)
class Sampler:
    """Augmented windows of a bank, as training would draw them. It works on the CPU, and always gives the same ones."""

    bank: Bank
    config: Config
    mirrorable: np.ndarray
    """For each clip."""

    def windows(self, model: Model, clips: np.ndarray) -> Iterator[Tensor]:
        """One for each of `clips`, in batches that suit `model`."""
        description = model.description
        augment = Augmenter(self.config, model.layout, self.mirrorable, CPU)
        rng = np.random.default_rng(self.config.seed)
        for some in np.split(clips, range(_AT_ONCE, len(clips), _AT_ONCE)):
            windows = random_windows(self.bank, some, description.window, description.people, self.config, rng)
            with seeded(int(rng.integers(2**62))):
                augmented = augment(windows, torch.from_numpy(some))
            yield augmented

    @torch.no_grad()
    def features(self, model: Model, clips: np.ndarray) -> Tensor:
        """(clips, width): what `model` makes of each window."""
        network = model.network.folded().cpu()
        return torch.cat([network.forward_features(windows) for windows in self.windows(model, clips)])
