"""One optimisation step: draw clips, cut and augment windows on the device, and update the network."""

import copy
import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.parallel import DistributedDataParallel

from stgcn import cluster
from stgcn.cuda_graphs import CudaGraphRunner, can_capture
from stgcn.devices import CPU, autocast, fast_precision, leave_device, proven_device, seeded, send
from stgcn.errors import StgcnError
from stgcn.labels import UNKNOWN
from stgcn.training.drawing import balanced, random_windows
from stgcn.training.optimiser import Optimiser
from stgcn.training.plan import Plan
from stgcn.windows.augment import Augmenter
from stgcn.windows.bank import Bank, present_bodies

_WARM_UP_SHARE = 0.05  # of a stage's steps
_MOST_BACKGROUND = 0.4  # of the windows
_MADE_UP_SHARE = 0.25  # of a batch
_TRIAL_CLIPS = 4  # how many are scored on both a GPU and the CPU, before the GPU is trusted


def schedule(step: int, steps: int) -> float:
    """The share of the learning rate: a short warm-up, then a cosine to zero."""
    warm_up = min(1.0, (step + 1) / (_WARM_UP_SHARE * steps + 1))
    return warm_up * 0.5 * (1 + math.cos(math.pi * step / steps))


class _Batch(NamedTuple):
    windows: Tensor  # (clips, people, time, joints, channels)
    labels: Tensor  # (clips)
    bodies: Tensor  # the indices into clips x people that are worth computing


class Stepper:
    """Trains the plan's network in place, on `device` if a trial step works there, and otherwise on the CPU.

    `self.device` says which. If the device is `required`, its failure is a `StgcnError`, as is that of its CUDA graphs.

    Everything random in step n follows from the seed and n, so a resumed run continues exactly.
    """

    def __init__(self, plan: Plan, device: torch.device, required: bool = False) -> None:
        self._plan = plan
        self.draw_from(plan.training, plan.targets)
        self.device = self._agreed_device(proven_device(device, self._trial, required), required)
        self.network = plan.model.network.to(self.device)
        self.bank = plan.bank.resident(self.device)

        learner = _Learner(self.network, plan, self.device, distributed=cluster.size() > 1)
        self.optimiser = learner.optimiser
        self._learn = CudaGraphRunner(learner, learner.capturable, required, learner.state)

    def draw_from(self, clips: np.ndarray, targets: np.ndarray, emphasis: np.ndarray | float = 1.0) -> None:
        """Train on `clips`, each `emphasis` times as often, and on their background. `targets` is for all the bank."""
        self._clips = self._plan.material.with_gaps(clips)
        self._targets = targets
        odds = self._plan.material.odds[self._clips]
        odds[: len(clips)] *= emphasis
        chances = balanced(odds, targets[self._clips], self._plan.config.balance)

        is_gap = self._plan.material.is_gap[self._clips]
        if is_gap.any():  # background is many things, so it needs more than one class's share
            frames = self._plan.bank.frames[self._clips]
            share = min(frames[is_gap].sum() / frames.sum(), _MOST_BACKGROUND)
            chances = np.where(is_gap, share / chances[is_gap].sum(), (1 - share) / chances[~is_gap].sum()) * chances
        self._cumulative_odds = np.cumsum(chances)

    def __call__(self, step: int, rate: float) -> Tensor:
        """Take step number `step` at the learning rate `rate`. The loss is left on the device."""
        rng = np.random.default_rng([self._plan.config.seed, cluster.rank(), step])
        torch_seed = int(rng.integers(2**62))
        self.optimiser.set_rate(rate)
        self.network.train()
        try:
            batch = self._draw(self.bank, self.device, rng)
            with seeded(torch_seed, self.device):
                return self._learn(*batch)
        except torch.OutOfMemoryError:
            advice = "free some and pass --resume, or start again with a lower batch"
            raise StgcnError(f"the device {self.device} ran out of memory at step {step}; {advice}") from None

    def _draw(self, bank: Bank, device: torch.device, rng: np.random.Generator) -> _Batch:
        plan = self._plan
        description = plan.model.description
        count = plan.clips_per_step // cluster.size()
        made_up_count = int(_MADE_UP_SHARE * count) if plan.first.made_up else 0

        clips = self._clips[np.searchsorted(self._cumulative_odds[:-1], rng.random(count - made_up_count))]
        windows = send(random_windows(bank, clips, description.window, description.people, plan.config, rng), device)
        labels = self._targets[clips]
        people = bank.people[clips]
        if plan.first.made_up and made_up_count:
            clips = rng.integers(len(plan.first.made_up.frames), size=made_up_count)
            made_up = random_windows(
                plan.first.made_up, clips, description.window, description.people, plan.config, rng
            )
            windows = torch.cat([windows, send(made_up, device)])
            labels = np.concatenate([labels, np.full(made_up_count, plan.labels.index(UNKNOWN))])
            people = np.concatenate([people, plan.first.made_up.people[clips]])
        return _Batch(windows, send(labels, device), present_bodies(people, description.people, device))

    def _trial(self, device: torch.device) -> Tensor:
        """Logits of a few clips, from a copy of the network. On a GPU it takes a whole step too, to see that it can."""
        network = copy.deepcopy(self._plan.model.network).to(device)
        batch = self._draw(self._plan.bank, device, np.random.default_rng(0))
        windows = batch.windows[:_TRIAL_CLIPS]
        dims = self._plan.model.description.dims
        windows = torch.cat([windows[..., :dims], windows[..., -1:]], -1)  # 2D weights may be trained on 3D clips
        with torch.no_grad():
            logits = network.eval()(windows)
        if device != CPU:
            learner = _Learner(network.train(), self._plan, device, distributed=False)
            with seeded(0, device):
                learner(*batch).item()  # reading it brings out an error that the device has yet to report
        return logits

    @staticmethod
    def _agreed_device(own: torch.device, required: bool) -> torch.device:
        """Gradients cannot be shared between a GPU and a CPU, so if one rank falls back, all do."""
        types = cluster.gather(own.type)
        if own.type != "cpu" and "cpu" in types:
            return leave_device(own, f"the GPU of rank {types.index('cpu')} failed", required)
        return own


class _Learner:
    """The part of a step that runs on the device, and that a CUDA graph can hold."""

    def __init__(self, network: nn.Module, plan: Plan, device: torch.device, distributed: bool) -> None:
        config = plan.config
        self._device = device
        self._label_smoothing = config.label_smoothing
        self._augment = Augmenter(config, plan.model.layout, plan.mirrorable, device)
        self._network = DistributedDataParallel(network) if distributed else network
        self._precision = fast_precision(device) if config.precision == "auto" else torch.float32
        self._scaler = torch.GradScaler(device.type, enabled=self._precision == torch.float16)
        is_plain = config.optimizer == "adamw" and not distributed and not self._scaler.is_enabled()
        self.capturable = can_capture(device) and is_plain
        self.optimiser = Optimiser(network, config, device, self.capturable)

    def __call__(self, windows: Tensor, labels: Tensor, bodies: Tensor) -> Tensor:
        self.optimiser.zero_grad()
        windows = self._augment(windows, labels)
        with autocast(self._device, self._precision):
            logits = self._network(windows, bodies)
        loss = functional.cross_entropy(logits.float(), labels, label_smoothing=self._label_smoothing)
        self._scaler.scale(loss).backward()
        self.optimiser.step(self._scaler)
        return loss.detach()

    def state(self) -> list[Tensor]:
        """Everything that a step changes in place."""
        moments = [tensor for named in self.optimiser.moments().values() for tensor in named.values()]
        return [*self._network.parameters(), *self._network.buffers(), *moments]
