"""One optimisation step: draw clips, cut and augment windows on the device, and update the network."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.parallel import DistributedDataParallel

from stgcn import cluster
from stgcn.allocator import keep_freed_memory
from stgcn.cuda_graphs import CudaGraphRunner
from stgcn.devices import autocast, fast_precision, send
from stgcn.training.plan import Plan
from stgcn.windows.augment import Augmenter
from stgcn.windows.bank import present_bodies


def schedule(step: int, steps: int) -> float:
    """The share of the learning rate: a short warm-up, then a cosine to zero."""
    return min(1.0, (step + 1) / (0.05 * steps + 1)) * 0.5 * (1 + math.cos(math.pi * step / steps))


class Stepper:
    """Everything random in step n follows from the seed and n, so a resumed run continues exactly."""

    def __init__(self, plan: Plan, device: torch.device) -> None:
        self._plan, self._device, config = plan, device, plan.config
        keep_freed_memory()
        self.network = plan.model.network.to(device)
        self.bank = plan.bank.resident(device)
        self._augment = Augmenter(config, plan.model.layout, plan.mirrorable, device)
        self._precision = fast_precision(device) if config.precision == "auto" else torch.float32
        self._scaler = torch.GradScaler(device.type, enabled=self._precision == torch.float16)
        graphed = device.type == "cuda" and cluster.size() == 1 and not self._scaler.is_enabled()

        named = dict(self.network.named_parameters())
        decays = {name for name, value in named.items() if name.endswith("weight") and value.ndim > 1}
        groups = [
            {"params": [named[name] for name in named if name in decays], "weight_decay": config.weight_decay},
            {"params": [named[name] for name in named if name not in decays], "weight_decay": 0.0},
        ]
        self._rate = torch.tensor(config.learning_rate, device=device if graphed else "cpu")
        self.optimiser = torch.optim.AdamW(groups, self._rate, (0.9, 0.98), fused=True, capturable=graphed)
        self._module: nn.Module = self.network
        if cluster.size() > 1:
            cluster.join()
            self._module = DistributedDataParallel(self.network)
        self._update = CudaGraphRunner(self._learn, graphed)
        self.draw_from(plan.training, plan.targets)

    def draw_from(self, clips: np.ndarray, targets: np.ndarray, emphasis: np.ndarray | float = 1.0) -> None:
        """Rare classes are drawn more often: all equally at `balance` 1."""
        weights = self._plan.weights[clips] * emphasis
        weights = weights / np.bincount(targets[clips], weights)[targets[clips]] ** self._plan.config.balance
        self._clips, self._targets, self._cumulative = clips, targets, np.cumsum(weights) / weights.sum()

    def __call__(self, step: int, rate: float) -> Tensor:
        """The loss, left on the device."""
        config, description = self._plan.config, self._plan.model.description
        rng = np.random.default_rng([config.seed, cluster.rank(), step])
        torch.default_generator.manual_seed(int(rng.integers(2**62)))
        count = max(2, config.batch // cluster.size())
        clips = self._clips[np.searchsorted(self._cumulative[:-1], rng.random(count))]
        positions = description.window.random(self.bank.frames[clips], config.speed, config.stutter, rng)
        windows = send(self.bank.gather(clips, positions, description.people), self._device)
        bodies = present_bodies(self.bank.people[clips], description.people, self._device)
        for group in self.optimiser.param_groups:
            group["lr"].fill_(rate)
        self._module.train()
        return self._update(windows, send(self._targets[clips], self._device), bodies)

    def _learn(self, windows: Tensor, labels: Tensor, bodies: Tensor) -> Tensor:
        self.optimiser.zero_grad()
        windows = self._augment(windows, labels)
        with autocast(self._device, self._precision):
            logits = self._module(windows, bodies)
        loss = functional.cross_entropy(logits.float(), labels, label_smoothing=self._plan.config.label_smoothing)
        self._scaler.scale(loss).backward()
        self._scaler.step(self.optimiser)
        self._scaler.update()
        return loss.detach()
