"""Deciding, from the data and the user's settings, what to train and how."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stgcn import cluster
from stgcn.datasets.store import Store
from stgcn.errors import InputError
from stgcn.files import PathLike
from stgcn.labels import UNKNOWN, label_key
from stgcn.network.model import Model
from stgcn.skeleton.layout import Layout
from stgcn.training.classes import mirrorable, quiet_salience
from stgcn.training.config import Chosen, Config
from stgcn.training.drawing import Sampler
from stgcn.training.examples import Examples, examples_of
from stgcn.training.fine_tuning import default_start, given_start
from stgcn.training.first_model import Fields, FirstModel, to_train, with_a_new_head, with_labels_added
from stgcn.training.joints import JointChoice, choose_joints, converted_joints, shared_body
from stgcn.training.material import Material
from stgcn.training.method import choose_method
from stgcn.training.pairing import people_seen
from stgcn.training.recipe import LARGE, complete_config, is_footage
from stgcn.training.stages import Kind, Stage, plan_stages
from stgcn.training.teaching import Course
from stgcn.training.trained_on import recorded
from stgcn.training.usable import UsableClips
from stgcn.training.validation import split_off_validation
from stgcn.windows.bank import Bank


@dataclass(eq=False)
class Plan:
    config: Config
    store: Store
    first: FirstModel
    left_behind: list[str]
    """The labels of the starting weights that the model lacks."""
    stages: tuple[Stage, ...]
    """There are none where the head alone is fitted: the model is then finished already."""
    material: Material
    sampler: Sampler
    joints_note: str
    """Which joints are used and which are left out, where that is not simply all of them."""
    labels: tuple[str, ...]
    """The classes. They are the model's labels, unless they are added to others."""
    mirrorable: np.ndarray
    """For each class, whether its clips are mirrored at random."""
    targets: np.ndarray
    """For each clip of the bank, an index into `labels`, or -1."""

    # Indices of the store's clips:
    training: np.ndarray
    validation: np.ndarray
    unlabelled: np.ndarray

    @property
    def model(self) -> Model:
        """The loop trains it in place."""
        return self.first.model

    @property
    def bank(self) -> Bank:
        return self.material.bank

    @property
    def steps(self) -> int:
        """Those of all stages."""
        return sum(stage.steps for stage in self.stages)

    @property
    def clips_per_step(self) -> int:
        """The batch as it is drawn: each rank takes an equal share, of at least the two that batch norm needs."""
        return cluster.size() * max(2, self.config.batch // cluster.size())


def make_plan(store: Store, chosen: Chosen, weights: PathLike | None) -> Plan:
    """`chosen` is what `read_config` gives. `weights` are those to start from, in place of the usual start."""
    clips = UsableClips.of(store, chosen.get("add", False))
    dims = 2 if chosen.get("for_video") else store.dims
    start, joints = _start_and_joints(store, clips, chosen, weights)
    if start and start.description.dims != dims:
        advice = "; add --for-video to train on pictures of it" if dims == 3 else ""
        raise InputError(start.source, f"takes {start.description.dims}D keypoints, and the data is {dims}D{advice}")

    people = people_seen(store, clips.labelled, chosen.get("pairs", "auto"))
    config = complete_config(store, clips.labelled, chosen, start)
    config = config.model_copy(update=choose_method(store, clips, chosen, start, joints.layout, people))
    material = Material.of(store, joints.layout)
    labels, targets = _labels_and_targets(clips, material, config, start)
    examples = examples_of(material.bank, clips.labelled, clips.targets)
    quiet = quiet_salience(examples, labels[: len(clips.labels)])
    mirrors_background = config.mirror is not False and bool(joints.layout.mirror_pairs)
    is_mirrored = np.full(len(labels), mirrors_background)
    is_mirrored[: len(clips.labels)] = _mirrored_classes(config, examples, clips.labels, joints.layout)
    sampler = Sampler(material.bank, config, np.where(targets >= 0, is_mirrored[targets], mirrors_background))

    schedule = _schedule(store, clips, config)
    course = Course(sampler, material.with_gaps(schedule.taught_on), targets, material.odds, labels)
    record = recorded(store.digests[schedule.trained_on], start.description.trained_on if start else None)
    origin: Fields = {"protocol": store.protocol, "trained_on": record}
    if start and config.add:
        first = with_labels_added(start, course, quiet, origin)
    elif start and config.tune == "head":
        first = with_a_new_head(start, course, quiet, origin)
    else:
        origin |= {"layout": joints.layout.to_dict(), "dims": dims, "people": people}
        first = to_train(start, course, quiet, origin, store.dims)

    return Plan(
        config=config,
        store=store,
        first=first,
        left_behind=[label for label in start.labels if label not in (*first.model.labels, UNKNOWN)] if start else [],
        stages=schedule.stages,
        material=material,
        sampler=sampler,
        joints_note=joints.note,
        labels=labels,
        mirrorable=is_mirrored,
        targets=targets,
        training=schedule.training,
        validation=schedule.validation,
        unlabelled=clips.unlabelled,
    )


class _Schedule(NamedTuple):
    """Which clips are used when."""

    stages: tuple[Stage, ...]
    training: np.ndarray
    validation: np.ndarray
    taught_on: np.ndarray
    """Those that a head is fitted to."""
    trained_on: np.ndarray
    """Those that the weights will have seen in the end."""


def _schedule(store: Store, clips: UsableClips, config: Config) -> _Schedule:
    if config.tune == "head":  # it is checked by cross-validation, so only a dataset's own `val` is set apart
        training, validation = split_off_validation(store, clips.labelled, 0, config.seed)
        taught_on = clips.labelled if config.refit else training
        return _Schedule((), training, validation, taught_on, taught_on)

    training, validation = split_off_validation(store, clips.labelled, config.validation, config.seed)
    stages = plan_stages(config, has_validation=len(validation) > 0, has_unlabelled=len(clips.unlabelled) > 0)
    added_by = {Kind.FIT: training, Kind.SPREAD: clips.unlabelled, Kind.REFIT: validation}
    return _Schedule(stages, training, validation, training, np.concatenate([added_by[stage.kind] for stage in stages]))


def _labels_and_targets(
    clips: UsableClips, material: Material, config: Config, start: Model | None
) -> tuple[tuple[str, ...], np.ndarray]:
    """`Plan.labels` and `Plan.targets`."""
    targets = np.full(len(material.odds), -1)
    targets[: len(clips.targets)] = clips.targets
    if config.add and start:  # the background may show any of the labels that are kept, so it gets none
        spelling = {label_key(label): label for label in start.labels}
        return tuple(spelling.get(label_key(label), label) for label in clips.labels), targets

    labels = clips.labels
    if UNKNOWN not in labels and (config.open_set or material.is_gap.any()):
        labels = (*labels, UNKNOWN)
    if material.is_gap.any():
        targets[material.is_gap] = labels.index(UNKNOWN)
    return labels, targets


def _start_and_joints(
    store: Store, clips: UsableClips, chosen: Chosen, weights: PathLike | None
) -> tuple[Model | None, JointChoice]:
    """Weights that were given decide the joints. Otherwise the joints decide whether the shipped ones suit."""
    if weights is not None or chosen.get("add"):
        given = given_start(weights, chosen)
        asked_for = {"auto": given.layout, "all": store.layout, "body13": shared_body()}[chosen.get("joints", "auto")]
        if set(asked_for.joints) != set(given.layout.joints):
            raise InputError(given.source, "has its own joints; leave that out of the config")
        return given, converted_joints(store.layout, given.layout, "without --weights, `joints: all` keeps them")

    joints = choose_joints(store, clips.labelled, clips.targets, clips.labels, chosen)
    suits_default = joints.layout == shared_body() and is_footage(store, chosen) and len(clips.labelled) < LARGE
    start = default_start(chosen) if suits_default else None
    if start:
        return start, joints._replace(layout=start.layout)
    return None, joints


def _mirrored_classes(config: Config, examples: Examples, labels: tuple[str, ...], layout: Layout) -> np.ndarray:
    if config.mirror != "auto":
        return np.full(len(labels), config.mirror)
    if not layout.mirror_pairs:  # nothing says which joints would change places
        return np.full(len(labels), False)
    return mirrorable(examples, labels, layout)
