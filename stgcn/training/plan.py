"""Deciding, from the data and the user's settings, what to train and how."""

from dataclasses import dataclass

import numpy as np

from stgcn import cluster
from stgcn.datasets.people import MOST_PEOPLE
from stgcn.datasets.store import Store
from stgcn.devices import seeded
from stgcn.errors import InputError, StgcnError
from stgcn.files import PathLike
from stgcn.network.model import Description, Model
from stgcn.skeleton.layout import Layout
from stgcn.training.banks import bank_of
from stgcn.training.classes import mirrorable, quiet_salience
from stgcn.training.config import Chosen, Config
from stgcn.training.examples import Examples, examples_of
from stgcn.training.fine_tuning import default_start, given_start, inherit
from stgcn.training.joints import JointChoice, choose_joints, converted_joints, shared_body
from stgcn.training.recipe import LARGE, complete_config, is_footage
from stgcn.training.stages import Kind, Stage, plan_stages
from stgcn.training.trained_on import recorded
from stgcn.training.validation import split_off_validation
from stgcn.windows.bank import Bank


@dataclass(eq=False)
class Plan:
    config: Config
    model: Model
    stages: tuple[Stage, ...]
    bank: Bank
    joints_note: str
    """Which joints are used and which are left out, where that is not simply all of them."""
    mirrorable: np.ndarray
    """For each class, whether its clips are mirrored at random."""

    # With an entry for each clip of the bank:
    targets: np.ndarray
    """An index into the model's labels, or -1."""
    odds: np.ndarray
    """How often the dataset wants the clip drawn, against the others."""

    # Indices of clips in the bank:
    training: np.ndarray
    validation: np.ndarray
    unlabelled: np.ndarray

    @property
    def steps(self) -> int:
        """Those of all stages."""
        return self.stages[-1].end

    @property
    def clips_per_step(self) -> int:
        """The batch as it is drawn: each rank takes an equal share, of at least the two that batch norm needs."""
        return cluster.size() * max(2, self.config.batch // cluster.size())


@dataclass(frozen=True, eq=False)
class UsableClips:
    """What a store has to train on. Test clips are not among it, nor classes that only they or `val` have."""

    labels: tuple[str, ...]
    targets: np.ndarray
    """For every clip of the store, an index into `labels`, or -1."""
    labelled: np.ndarray
    unlabelled: np.ndarray

    @classmethod
    def of(cls, store: Store) -> "UsableClips":
        is_usable = (store.splits != "test") & (store.frames > 0)
        teaches = is_usable & (store.splits != "val") & (store.targets >= 0)
        classes = np.unique(store.targets[teaches])
        labels = tuple(store.labels[target] for target in classes)
        if len(labels) < 2:
            found = ", ".join(labels) or "none"
            raise StgcnError(f"training needs clips of at least two classes outside the test split; found {found}")
        targets = np.where(np.isin(store.targets, classes), np.searchsorted(classes, store.targets), -1)
        labelled = np.flatnonzero(is_usable & (targets >= 0))
        unlabelled = np.flatnonzero(is_usable & (store.targets < 0))
        return cls(labels, targets, labelled, unlabelled)


def make_plan(store: Store, chosen: Chosen, weights: PathLike | None) -> Plan:
    """`chosen` is what `read_config` gives. `weights` are those to start from, in place of the usual start."""
    clips = UsableClips.of(store)
    dims = 2 if chosen.get("for_video") else store.dims
    start, joints = _start_and_joints(store, clips, chosen, weights)
    if start and start.description.dims != dims:
        advice = "; add --for-video to train on pictures of it" if dims == 3 else ""
        raise InputError(start.source, f"takes {start.description.dims}D keypoints, and the data is {dims}D{advice}")

    config = complete_config(store, clips.labelled, chosen, start)
    training, validation = split_off_validation(store, clips.labelled, config.validation, config.seed)
    stages = plan_stages(config, has_validation=len(validation) > 0, has_unlabelled=len(clips.unlabelled) > 0)
    added_by = {Kind.FIT: training, Kind.SPREAD: clips.unlabelled, Kind.REFIT: validation}
    trained_on = np.concatenate([added_by[stage.kind] for stage in stages])

    bank = bank_of(store, joints.layout)
    examples = examples_of(bank, clips.labelled, clips.targets)
    salience = quiet_salience(examples, clips.labels)
    description = Description(
        labels=clips.labels,
        layout=joints.layout.to_dict(),
        dims=2 if dims == 2 else 3,
        people=min(MOST_PEOPLE, int(store.people[clips.labelled].max())),
        window=config.window,
        architecture=config.architecture,
        salience=salience,
        counted=tuple(label for label in clips.labels if label not in salience),
        protocol=store.protocol,
        trained_on=recorded(store.digests[trained_on], start.description.trained_on if start else None),
    )
    with seeded(config.seed):
        model = Model.untrained(description)
    if start:
        inherit(model, start)

    return Plan(
        config=config,
        model=model,
        stages=stages,
        bank=bank,
        joints_note=joints.note,
        mirrorable=_mirrored_classes(config, examples, clips.labels, joints.layout),
        targets=clips.targets,
        odds=store.weights,
        training=training,
        validation=validation,
        unlabelled=clips.unlabelled,
    )


def _start_and_joints(
    store: Store, clips: UsableClips, chosen: Chosen, weights: PathLike | None
) -> tuple[Model | None, JointChoice]:
    """Weights that were given decide the joints. Otherwise the joints decide whether the shipped ones suit."""
    if weights is not None:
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
