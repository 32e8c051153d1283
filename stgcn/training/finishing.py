"""From a plan to the weights that a run leaves: by fitting a head alone, or by training the whole network."""

import logging
from collections import Counter
from dataclasses import replace

import numpy as np

from stgcn import cluster
from stgcn.labels import UNKNOWN
from stgcn.network.model import Model
from stgcn.text import some
from stgcn.training.drawing import Sampler
from stgcn.training.lessons import Answers, answers_of, cross_validated, lessons_of
from stgcn.training.loop import Loop
from stgcn.training.plan import Plan
from stgcn.training.remembering import drawn, exemplars_of, remembering
from stgcn.training.run import Run
from stgcn.training.tally import Tally, counted_clips
from stgcn.training.trained import Trained, count_flops, count_parameters

log = logging.getLogger(__name__)

_MADE_UP_EXEMPLARS = 1000


def finish_head(plan: Plan, run: Run) -> Trained:
    """The plan has fitted it. What is left is to check it."""
    how = "Adding to the starting weights" if plan.config.add else "Fitting a new head to the starting weights"
    clips = counted_clips(len(plan.training) + len(plan.validation))
    log.info(f"{how}, from {clips}; the rest of the network stays as it is")
    _say_what_changes(plan)
    validation = None
    if len(plan.validation) and not plan.config.refit:
        answers: Answers = answers_of(plan.model, plan, plan.validation)
        validation = Tally.of(np.array([truth == answer for truth, answer in answers]))
    else:
        answers = cross_validated(plan)

    def write() -> None:
        empty = dict.fromkeys(("validation_top1", "learning_rate", "clips_per_second"))
        steps = enumerate(plan.first.losses, 1)
        metrics = [{"step": step, "stage": "head", "loss": round(loss, 4), **empty} for step, loss in steps]
        run.write_metrics(metrics)
        run.write_curves(metrics)
        if not run.model.exists():
            plan.model.save(run.model)

    cluster.on_first(write)
    lessons = lessons_of(plan, answers)
    return Trained(
        run.model, plan.model.labels, validation, count_parameters(plan.model), count_flops(plan.model), lessons
    )


def finish_network(plan: Plan, run: Run, loop: Loop, parameters: int, flops: int) -> Trained:
    if cluster.on_first(run.model.exists):
        if loop.progress.step == plan.steps:  # the reports can be made again, unless the checkpoint was deleted
            loop.finish()
            cluster.on_first(lambda: _write_reports(run, plan, loop))
    else:
        _announce(plan, loop, parameters, flops)
        loop.finish()
        cluster.on_first(lambda: _write_reports(run, plan, loop))
        cluster.on_first(lambda: _with_exemplars(plan).save(run.model))
    lessons = lessons_of(plan, loop.progress.answers)
    return Trained(run.model, plan.model.labels, loop.final_validation(), parameters, flops, lessons)


def _with_exemplars(plan: Plan) -> Model:
    clips = plan.material.with_gaps(plan.training)
    model = remembering(plan.model, plan.sampler, clips, plan.targets, plan.material.odds)
    if plan.first.made_up is None or model.exemplars is None:
        return model
    count = len(plan.first.made_up.frames)
    sampler = Sampler(plan.first.made_up, plan.config, np.ones(count, bool))
    shown = drawn(np.arange(count), np.ones(count), _MADE_UP_EXEMPLARS)
    others = exemplars_of(model, sampler, shown, np.full(len(shown), model.labels.index(UNKNOWN)))
    return replace(model, exemplars=model.exemplars + others)


def _say_what_changes(plan: Plan) -> None:
    if plan.left_behind:
        names = some(plan.left_behind, 3)
        log.warning(f"The starting weights' labels are left behind ({names}); to keep them, pass --add")
    if idle := [label for label in plan.labels if label not in plan.model.labels]:
        log.info(f"Not a new label, but what the new ones are not: {some(idle)}")
    if plan.model.description.people > 1 and plan.store.has_neighbours:
        log.info("Some actions are between two people, so both are trained on; `pairs: false` in a config takes one")
    sided = np.array(plan.labels)[~plan.mirrorable].tolist()
    if sided and plan.mirrorable.any():
        log.info(f"Not mirrored, since that would change their meaning: {some(sided)}")


def _announce(plan: Plan, loop: Loop, parameters: int, flops: int) -> None:
    classes = np.unique(plan.targets[plan.material.with_gaps(plan.training)])
    clips = f"{counted_clips(len(plan.training))} of {len(classes)} classes"
    other_clips = f"{len(plan.validation)} more to validate, {len(plan.unlabelled)} unlabelled"
    steps = f"{plan.steps} steps of {plan.clips_per_step}"
    if len(plan.stages) > 1:
        steps_by_kind: Counter[str] = Counter()
        for stage in plan.stages:
            steps_by_kind[stage.kind] += stage.steps
        steps += f" ({', '.join(f'{kind} {count}' for kind, count in steps_by_kind.items())})"
    cost = f"{parameters / 1e6:.2f} M parameters, {flops / 1e9:.3f} GFLOPs a person and window"
    log.info(f"Training on {clips} ({other_clips}): {steps} on {loop.device}; {cost}")

    _say_what_changes(plan)
    if plan.store.recordings and not len(plan.validation):
        log.info("With too few recordings or subjects to set any aside, the smoothing keeps its usual settings")
    if loop.progress.step:
        log.info(f"Resuming after step {loop.progress.step}")


def _write_reports(run: Run, plan: Plan, loop: Loop) -> None:
    run.write_metrics(loop.progress.metrics)
    run.write_curves(loop.progress.metrics)
    if not len(plan.unlabelled):
        return
    beliefs = loop.beliefs()
    least_sure_first = beliefs.max(1).argsort()
    names = plan.store.names[plan.unlabelled[least_sure_first]].tolist()
    guesses = [plan.model.labels[target] for target in beliefs[least_sure_first].argmax(1)]
    confidences = beliefs[least_sure_first].max(1).round(3)
    run.write_to_label(zip(names, guesses, confidences))
    log.info(f"Most worth labelling next: {some(names, 5)} (all in {run.to_label})")
