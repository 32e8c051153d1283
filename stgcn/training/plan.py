"""Deciding, from the data and the user's settings, what to train and how."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stgcn import cluster
from stgcn.datasets.store import Store
from stgcn.errors import InputError, UsageError
from stgcn.files import PathLike
from stgcn.labels import UNKNOWN, label_key
from stgcn.network.model import Model
from stgcn.skeleton.layout import Layout
from stgcn.training.classes import mirrorable, quiet_salience
from stgcn.training.config import Chosen, Config
from stgcn.training.drawing import Sampler
from stgcn.training.examples import Examples, examples_of
from stgcn.training.fine_tuning import default_start, given_start, knows_many_actions
from stgcn.training.first_model import about_added_labels, about_labels, to_train
from stgcn.training.joints import JointChoice, choose_joints, converted_joints, shared_body
from stgcn.training.made_up import unlike_any_class, with_made_up_exemplars
from stgcn.training.material import Material
from stgcn.training.pairing import people_seen
from stgcn.training.recipe import LARGE, complete_config, is_footage, tunes_the_head_alone
from stgcn.training.stages import Kind, Stage, plan_stages
from stgcn.training.teaching import Teacher
from stgcn.training.trained_on import recorded
from stgcn.training.usable import UsableClips
from stgcn.training.validation import split_off_validation
from stgcn.windows.bank import Bank


@dataclass(eq=False)
class Plan:
    config: Config
    store: Store
    model: Model
    left_behind: list[str]
    """The labels of the starting weights that the model lacks."""
    stages: tuple[Stage, ...]
    """None where the head alone is fitted: `model` is then finished already."""
    teacher: Teacher | None
    teaching_losses: list[float]
    material: Material
    sampler: Sampler
    made_up: Bank | None
    """Motion that is none of the classes."""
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
    def bank(self) -> Bank:
        return self.material.bank

    @property
    def steps(self) -> int:
        """Those of all stages."""
        return self.stages[-1].end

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
    config = config.model_copy(update=_method(store, clips, chosen, start, joints.layout, people))
    material = Material.of(store, joints.layout)
    labels, targets = _labels_and_targets(clips, material, config, start)
    examples = examples_of(material.bank, clips.labelled, clips.targets)
    is_mirrored = np.full(len(labels), config.mirror is not False and bool(joints.layout.mirror_pairs))
    is_mirrored[: len(clips.labels)] = _mirrored_classes(config, examples, clips.labels, joints.layout)
    sampler = Sampler(material.bank, config, is_mirrored[targets])

    if config.tune == "head":
        training, validation = split_off_validation(store, clips.labelled, 0, config.seed)
        stages: tuple[Stage, ...] = ()
        trained_on = taught_on = clips.labelled if config.refit else training
    else:
        training, validation = split_off_validation(store, clips.labelled, config.validation, config.seed)
        stages = plan_stages(config, has_validation=len(validation) > 0, has_unlabelled=len(clips.unlabelled) > 0)
        added_by = {Kind.FIT: training, Kind.SPREAD: clips.unlabelled, Kind.REFIT: validation}
        trained_on = np.concatenate([added_by[stage.kind] for stage in stages])
        taught_on = training

    quiet = quiet_salience(examples, labels[: len(clips.labels)])
    record = recorded(store.digests[trained_on], start.description.trained_on if start else None)
    fields = {"protocol": store.protocol, "trained_on": record} | about_labels(labels, quiet)
    teacher = None
    taught = None
    if config.add or config.open_set:
        pupil = start if start and (config.add or knows_many_actions(start)) else Model.load()
        if pupil.exemplars is None:
            pupil = with_made_up_exemplars(pupil, config)
        teacher = Teacher(pupil, sampler, material.with_gaps(taught_on), targets, material.odds, labels, config.add)
        if config.add:
            fields = {"trained_on": record} | about_added_labels(pupil.description, teacher.labels, quiet)
        taught = teacher.taught(pupil.description.model_copy(update=fields))

    if taught and config.tune == "head":
        model = taught.model
    else:
        fields |= {"layout": joints.layout.to_dict(), "dims": 2 if dims == 2 else 3, "people": people}
        if taught and knows_many_actions(start):  # its head is the best to go on from
            model = to_train(fields | {"kinds": taught.model.description.kinds}, config, taught.model)
        else:
            model = to_train(fields, config, start)

    return Plan(
        config=config,
        store=store,
        model=model,
        left_behind=[label for label in start.labels if label not in (*model.labels, UNKNOWN)] if start else [],
        stages=stages,
        teacher=teacher,
        teaching_losses=taught.losses if taught else [],
        material=material,
        sampler=sampler,
        made_up=unlike_any_class(taught.model, store.dims) if taught and stages else None,
        joints_note=joints.note,
        labels=labels,
        mirrorable=is_mirrored,
        targets=targets,
        training=training,
        validation=validation,
        unlabelled=clips.unlabelled if stages else clips.unlabelled[:0],
    )


def _method(
    store: Store, clips: UsableClips, chosen: Chosen, start: Model | None, layout: Layout, people: int
) -> dict[str, Any]:
    """The keys `open_set` and `tune`, with nothing left on `auto`."""
    if chosen.get("add"):
        if chosen.get("tune") == "network":
            raise UsageError(
                "--add keeps the old labels by leaving the network as it is, so it cannot take tune: network"
            )
        return {"open_set": False, "tune": "head"}

    can_be_open = is_footage(store, chosen) and layout.joints == shared_body().joints
    open_set = chosen.get("open_set", "auto")
    if open_set is True and not can_be_open:
        raise UsageError("open_set needs video, or --for-video, on the 13 joints of body13")
    open_set = can_be_open and open_set is not False

    head_can_do = open_set and knows_many_actions(start)
    if chosen.get("tune") == "head" and not head_can_do:
        raise UsageError("tune: head needs video, and a start that knows many actions, as the default weights do")
    needs_pairs = people > 1 and chosen.get("tune") != "head"
    tunes_the_head = head_can_do and not needs_pairs and tunes_the_head_alone(store, clips, chosen)
    return {"open_set": open_set, "tune": "head" if tunes_the_head else "network"}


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
