"""The training loop: it goes through a plan's stages, validating and saving a checkpoint every so often."""

import hashlib
import logging
import math
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from stgcn import cluster
from stgcn.errors import InputError, StgcnError
from stgcn.network.model import Description
from stgcn.network.scoring import Scorer
from stgcn.parallel import progress
from stgcn.training.calibration import calibration
from stgcn.training.checkpoint import Checkpoint, Progress, Tensors, optimiser_tensors, restore_optimiser
from stgcn.training.label_propagation import confident, embed, propagate_labels
from stgcn.training.lessons import answers_of
from stgcn.training.plan import Plan
from stgcn.training.run import Run
from stgcn.training.scoring import shared_scores
from stgcn.training.stages import Kind, Stage
from stgcn.training.step import Stepper, schedule
from stgcn.training.tally import Tally

log = logging.getLogger(__name__)

# A report is a validation, a row of the metrics and a checkpoint.
_REPORTS_IN_A_STAGE = 10
_FEWEST_STEPS_TO_A_REPORT = 25
_MOST_STEPS_TO_A_REPORT = 2000

_STEPS_TO_A_LOSS_CHECK = 25  # each makes the host wait for the device
_SETTLED = 0.6  # the share of a stage after which weights may be its best; an earlier lead is luck
_MOST_GUESSED_TO_A_LABELLED = 4  # past this many, the labelled clips are drawn more often to keep up


class Loop:
    """Trains the plan's model in place, from the run's checkpoint if it has one.

    `digests` are those of the store's clips. The work moves to the CPU if `device` fails, unless it is `required`.
    """

    def __init__(self, plan: Plan, run: Run, digests: Iterable[str], device: torch.device, required: bool) -> None:
        self._plan = plan
        self._run = run
        self._stepper = Stepper(plan, device, required)
        self.device = self._stepper.device
        self._required = required

        data = hashlib.sha256("".join(digests).encode() + plan.targets.tobytes()).hexdigest()
        self.progress = Progress(data)
        self._best: Tensors = {}
        self._targets = plan.targets.copy()  # with the labels spread so far
        if run.checkpoint.exists():
            self._restore(Checkpoint.load(run.checkpoint))

    def finish(self) -> None:
        """Train until the last stage ends; the plan's model then holds the result."""
        plan = self._plan
        with progress(total=plan.steps, initial=self.progress.step, unit="step", show=cluster.rank() == 0) as bar:
            for stage in plan.stages:
                if self.progress.step == stage.start:
                    self._begin(stage)
                self._choose_clips(stage)
                bar.set_description(stage.kind)
                while self.progress.step < stage.end:
                    self._train_to_next_report(stage, bar)
        self._go_back_to_best()
        if plan.stages[-1].kind is not Kind.REFIT:
            self._calibrate()
        plan.model.description = self._calibrated()

    def final_validation(self) -> Tally | None:
        """How the finished weights did on validation; None if they were never measured."""
        if self._plan.stages[-1].kind is Kind.REFIT:
            return None
        return self._best_validation()

    def beliefs(self) -> np.ndarray:
        """(unlabelled clips, classes), spread from the training clips over the network's present embeddings."""
        plan = self._plan
        clips = np.concatenate([plan.training, plan.unlabelled])
        scorer = Scorer(plan.model, self.device, required=self._required)
        embeddings = embed(scorer, self._stepper.bank, clips, mirror=bool(plan.mirrorable.all()))
        beliefs = propagate_labels(embeddings, plan.targets[clips], plan.targets[plan.training].max() + 1)
        return beliefs[len(plan.training) :]

    def _begin(self, stage: Stage) -> None:
        self._go_back_to_best()
        if stage.kind is Kind.SPREAD:
            guesses = cluster.on_first(lambda: confident(self.beliefs(), stage.trusted_share))
            self._targets[self._plan.unlabelled] = guesses
        elif stage.kind is Kind.REFIT:
            self._calibrate()
            with tqdm.external_write_mode():
                log.info(f"Validation before the refit, which trains on those clips too: {self._best_validation()}")

    def _calibrate(self) -> None:
        """While the validation clips are still unseen."""
        plan = self._plan
        self.progress.calibration = cluster.on_first(lambda: calibration(plan, self.device))
        calibrated = replace(plan.model, description=self._calibrated())
        self.progress.answers = cluster.on_first(lambda: answers_of(calibrated, plan, plan.validation, self.device))

    def _calibrated(self) -> Description:
        return Description(**self._plan.model.description.model_dump() | self.progress.calibration)

    def _choose_clips(self, stage: Stage) -> None:
        plan = self._plan
        labelled = plan.training
        if stage.kind is Kind.REFIT:
            labelled = np.concatenate([plan.training, plan.validation])
        guessed = plan.unlabelled[self._targets[plan.unlabelled] >= 0]

        clips = np.concatenate([labelled, guessed])
        emphasis = np.ones(len(clips))
        emphasis[: len(labelled)] = max(1.0, len(guessed) / len(labelled) / _MOST_GUESSED_TO_A_LABELLED)
        self._stepper.draw_from(clips, self._targets, emphasis)

    def _train_to_next_report(self, stage: Stage, bar: tqdm) -> None:
        interval = math.ceil(stage.steps / _REPORTS_IN_A_STAGE)
        interval = int(np.clip(interval, _FEWEST_STEPS_TO_A_REPORT, _MOST_STEPS_TO_A_REPORT))
        row = self._train(stage, min(interval, stage.end - self.progress.step), bar)
        shown = f"loss {row['loss']}"

        row["validation_top1"] = None
        if stage.kind is not Kind.REFIT and len(self._plan.validation):
            validation = self._validate()
            self._keep_if_best(stage, validation.share)
            row["validation_top1"] = round(validation.share, 4)
            shown += f", validation {validation}"

        bar.set_postfix_str(shown)
        self.progress.metrics.append(row)
        cluster.on_first(self._save)

    def _train(self, stage: Stage, steps: int, bar: tqdm) -> dict[str, Any]:
        """Take so many steps, and give their row of the metrics."""
        started = time.perf_counter()
        total_loss = torch.zeros((), device=self.device)
        for done in range(1, steps + 1):
            rate = stage.learning_rate * schedule(self.progress.step - stage.start, stage.steps)
            total_loss += self._stepper(self.progress.step, rate)
            self.progress.step += 1
            bar.update()
            if done % _STEPS_TO_A_LOSS_CHECK == 0 or done == steps:
                loss = sum(cluster.gather(float(total_loss))) / cluster.size() / done
                self._check_finite(loss, rate)
        seconds = time.perf_counter() - started
        return {
            "step": self.progress.step,
            "stage": stage.kind.value,
            "loss": round(loss, 4),
            "learning_rate": float(f"{rate:.3g}"),
            "clips_per_second": round(steps * self._plan.clips_per_step / seconds),
        }

    def _check_finite(self, loss: float, rate: float) -> None:
        if not math.isfinite(loss):
            raise StgcnError(
                f"the loss stopped being finite by step {self.progress.step}: the weights overflowed at a "
                f"learning rate of {rate:.2g}. Lower learning_rate, or set precision: float32"
            )

    @cached_property
    def _validator(self) -> Scorer:
        """One for the whole run, so that its CUDA graphs are captured once."""
        bulk = self._plan.config.precision == "auto"
        return Scorer(self._plan.model, self.device, bulk, self._required)

    def _validate(self) -> Tally:
        plan = self._plan
        if cluster.size() > 1:  # each rank's batch norm has seen other clips
            for buffer in self._stepper.network.buffers():
                torch.distributed.broadcast(buffer, 0)
        self._validator.refresh()
        scores = shared_scores(self._validator, self._stepper.bank, plan.validation)
        return Tally.of(scores.argmax(1) == plan.targets[plan.validation])

    def _keep_if_best(self, stage: Stage, top1: float) -> None:
        has_settled = self.progress.step - stage.start > _SETTLED * stage.steps
        is_best = not self._best or top1 >= (self.progress.best_top1 or 0)
        if has_settled and is_best:
            self._best = {name: tensor.detach().clone() for name, tensor in self._stepper.network.state_dict().items()}
            self.progress.best_top1 = top1

    def _go_back_to_best(self) -> None:
        if self._best:
            self._stepper.network.load_state_dict(self._best)
        self._best = {}

    def _best_validation(self) -> Tally | None:
        if self.progress.best_top1 is None:
            return None
        clips = len(self._plan.validation)
        return Tally(round(self.progress.best_top1 * clips), clips)

    def _save(self) -> None:
        network = self._stepper.network.state_dict()
        optimiser = optimiser_tensors(self._stepper.optimiser)
        Checkpoint(self.progress, network, optimiser, self._best, self._targets).save(self._run.checkpoint)
        self._run.write_metrics(self.progress.metrics)

    def _restore(self, saved: Checkpoint) -> None:
        if saved.progress.data != self.progress.data:
            raise InputError(self._run.folder, "was started on other data, so it cannot be resumed on this")
        try:
            self._stepper.network.load_state_dict(saved.network)
        except RuntimeError:
            raise InputError(self._run.folder, "was started with other --weights or settings") from None
        restore_optimiser(self._stepper.optimiser, saved.optimiser)
        self.progress = saved.progress
        self._best = saved.best
        self._targets = saved.targets
