"""The training loop: its stages, validation and checkpoints."""

import hashlib
import math
import time
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from stgcn import cluster
from stgcn.errors import StgcnError
from stgcn.network.scoring import Scorer
from stgcn.parallel import progress
from stgcn.training.evaluation import shared_scores
from stgcn.training.label_propagation import confident, embed, propagate_labels
from stgcn.training.plan import Plan
from stgcn.training.run import Progress, Run, optimiser_tensors, restore_optimiser
from stgcn.training.step import Stepper, schedule

_REPORTS = 10  # in each stage, at least; each is also a checkpoint
_CHECK = 25  # steps between looks at the loss, since each makes the host wait for the device


@dataclass(frozen=True)
class Stage:
    """`fit` keeps its best weights on validation; `spread` adds unlabelled clips; `refit` adds the validation clips."""

    name: str
    first: int
    steps: int
    rate: float


def stages(plan: Plan) -> list[Stage]:
    config = plan.config
    shares = [("fit", 1.0, 1.0)] + [("spread", 0.7, 1.0)] * config.spread_rounds * bool(len(plan.unlabelled))
    if config.refit and len(plan.validation):
        shares.append(("refit", config.refit, 0.5))
    found: list[Stage] = []
    for name, length, rate in shares:
        first = sum(stage.steps for stage in found)
        found.append(Stage(name, first, math.ceil(length * config.steps), rate * config.learning_rate))
    return found


class Loop:
    def __init__(self, plan: Plan, run: Run, device: torch.device, data: str) -> None:
        self._plan, self._run, self._device = plan, run, device
        self._stepper = Stepper(plan, device)
        self._best: dict[str, Tensor] = {}
        self._targets = plan.targets.copy()  # with the labels spread so far
        self.progress = Progress(hashlib.sha256(data.encode() + plan.targets.tobytes()).hexdigest())
        if run.checkpoint.exists():
            self._resume()
        torch.manual_seed(plan.config.seed + 7919 * (self.progress.step + 1) + cluster.rank())

    def _resume(self) -> None:
        saved, groups = self._run.load()
        if saved.data != self.progress.data:
            raise StgcnError(f"{self._run.folder}: was started on other data, so it cannot be resumed on this")
        try:
            self._stepper.network.load_state_dict(groups["network"])
        except RuntimeError:
            raise StgcnError(f"{self._run.folder}: was started with other --weights or settings") from None
        restore_optimiser(self._stepper.optimiser, groups["optimiser"])
        self.progress, self._best, self._targets = saved, groups.get("best", {}), groups["labels"]["targets"].numpy()

    def finish(self) -> None:
        """Train until the last stage ends; the plan's model then holds the result."""
        planned = stages(self._plan)
        total = sum(stage.steps for stage in planned)
        with progress(total=total, initial=self.progress.step, unit="step", show=cluster.rank() == 0) as bar:
            for number, stage in enumerate(planned):
                if self.progress.step == stage.first and number:
                    self._begin(stage, number)
                self._choose_clips(stage)
                interval = min(2000, max(_CHECK, math.ceil(stage.steps / _REPORTS)))
                while self.progress.step < stage.first + stage.steps:
                    bar.set_description(stage.name)
                    row = self._train(stage, min(interval, stage.first + stage.steps - self.progress.step), bar)
                    row["validation_top1"] = self._validate(stage)
                    bar.set_postfix(loss=row["loss"], top1=row["validation_top1"])
                    self.progress.metrics.append(row)
                    cluster.on_first(self._save)
        self._keep_best()

    def _begin(self, stage: Stage, number: int) -> None:
        self._keep_best()
        if stage.name == "spread":
            share = 0.4 + 0.5 * number / self._plan.config.spread_rounds
            self._targets[self._plan.unlabelled] = cluster.on_first(lambda: confident(self.beliefs(), share))

    def beliefs(self) -> np.ndarray:
        """(unlabelled clips, classes), spread from the training clips over the network's present embeddings."""
        plan = self._plan
        clips = np.concatenate([plan.training, plan.unlabelled])
        embeddings = embed(Scorer(plan.model, self._device), self._stepper.bank, clips, bool(plan.mirrorable.all()))
        return propagate_labels(embeddings, plan.targets[clips], len(plan.model.labels))[len(plan.training) :]

    def _choose_clips(self, stage: Stage) -> None:
        plan = self._plan
        given = np.concatenate([plan.training, plan.validation]) if stage.name == "refit" else plan.training
        guessed = plan.unlabelled[self._targets[plan.unlabelled] >= 0]
        emphasis = np.repeat([max(1.0, len(guessed) / len(given) / 4), 1.0], [len(given), len(guessed)])
        self._stepper.draw_from(np.concatenate([given, guessed]), self._targets, emphasis)

    def _train(self, stage: Stage, steps: int, bar: tqdm) -> dict[str, object]:
        started, total = time.perf_counter(), torch.zeros((), device=self._device)
        for done in range(1, steps + 1):
            rate = stage.rate * schedule(self.progress.step - stage.first, stage.steps)
            total += self._stepper(self.progress.step, rate)
            self.progress.step += 1
            bar.update()
            if done % _CHECK == 0 or done == steps:
                loss = sum(cluster.gather(float(total))) / cluster.size() / done
                if not math.isfinite(loss):
                    raise StgcnError(
                        f"the loss stopped being finite by step {self.progress.step}: the weights overflowed at a "
                        f"learning rate of {rate:.2g}. Lower learning_rate, or set precision: float32"
                    )
        speed = round(steps * self._plan.config.batch / (time.perf_counter() - started))
        values = {"loss": round(loss, 4), "learning_rate": float(f"{rate:.3g}"), "clips_per_second": speed}
        return {"step": self.progress.step, "stage": stage.name, **values}

    def _validate(self, stage: Stage) -> float | None:
        plan = self._plan
        if stage.name == "refit" or not len(plan.validation):
            return None
        if cluster.size() > 1:  # each rank's batch norm has seen other clips
            for buffer in self._stepper.network.buffers():
                torch.distributed.broadcast(buffer, 0)
        scores = shared_scores(
            Scorer(plan.model, self._device, bulk=plan.config.precision == "auto"), self._stepper.bank, plan.validation
        )
        top1 = float(np.mean(scores.argmax(1) == plan.targets[plan.validation]))
        settled = self.progress.step - stage.first > 0.6 * stage.steps  # an earlier lead is luck
        if settled and (not self._best or top1 >= (self.progress.best_top1 or 0)):
            self._best = {name: tensor.detach().clone() for name, tensor in self._stepper.network.state_dict().items()}
            self.progress.best_top1 = top1
        return round(top1, 4)

    def _keep_best(self) -> None:
        if self._best:
            self._stepper.network.load_state_dict(self._best)
        self._best = {}

    def _save(self) -> None:
        groups = {
            "network": self._stepper.network.state_dict(),
            "optimiser": optimiser_tensors(self._stepper.optimiser),
            "best": self._best,
            "labels": {"targets": torch.from_numpy(self._targets)},
        }
        self._run.save(self.progress, groups)
