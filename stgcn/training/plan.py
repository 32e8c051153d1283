"""Deciding, from the data and the user's settings, what to train and how."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from stgcn.datasets.store import Store
from stgcn.errors import StgcnError
from stgcn.files import PathLike
from stgcn.network.architecture import SIZES, Architecture
from stgcn.network.model import Description, Model
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.conversion import converts
from stgcn.skeleton.sequence import RATE
from stgcn.training.classes import mirrorable, salience
from stgcn.training.config import Config
from stgcn.training.validation import split_off_validation
from stgcn.windows.bank import Bank
from stgcn.windows.sampling import Window

LARGE = 10_000
"""Training clips from which a dataset gets the Base network, and no refit."""


@dataclass(eq=False)
class Plan:
    """The index arrays select clips of `bank`; `targets` indexes the model's labels, or is -1."""

    config: Config
    model: Model
    bank: Bank
    targets: np.ndarray
    weights: np.ndarray
    training: np.ndarray
    validation: np.ndarray
    unlabelled: np.ndarray
    mirrorable: np.ndarray


def make_plan(store: Store, chosen: dict[str, Any], weights: PathLike | None) -> Plan:
    usable = (store.splits != "test") & (store.frames > 0)
    classes = np.unique(store.targets[usable & (store.splits != "val") & (store.targets >= 0)])
    if len(classes) < 2:
        found = ", ".join(store.labels[i] for i in classes) or "none"
        raise StgcnError(f"training needs clips of at least two classes outside the test split; found {found}")
    targets = np.where(np.isin(store.targets, classes), np.searchsorted(classes, store.targets), -1)
    labelled = np.flatnonzero(usable & (targets >= 0))
    unlabelled = np.flatnonzero(usable & (store.targets < 0))
    people = min(2, int(store.people[labelled].max()))

    for_video = chosen.get("for_video", False)
    footage = for_video or (store.timed and store.dims == 2)
    layout = (
        get_layout("body13")
        if footage and (for_video or converts(store.layout, get_layout("body13")))
        else store.layout
    )
    start = _starting_model(store, chosen, weights, layout.name == "body13" and footage and len(labelled) < LARGE)
    layout, dims = start.layout if start else layout, 2 if for_video else store.dims
    if start and start.description.dims != dims:
        advice = "; add --for-video to train on pictures of it" if dims == 3 else ""
        raise StgcnError(f"{start.source}: takes {start.description.dims}D keypoints, and the data is {dims}D{advice}")

    config = _resolved(store, labelled, chosen, start, footage)
    bank = Bank.packed(store.rows, store.frames, store.people).converted(store.layout, layout)
    labels = tuple(store.labels[i] for i in classes)
    quiet = salience(bank, labelled, targets, labels)
    description = Description(
        labels=labels,
        layout=layout.to_dict(),
        dims=2 if dims == 2 else 3,
        people=people,
        window=Window(**config.part(Window)),
        architecture=Architecture(**config.part(Architecture)),
        salience=quiet,
        counted=tuple(label for label in labels if label not in quiet),
        protocol=store.protocol,
    )
    torch.manual_seed(config.seed)
    model = Model.untrained(description)
    if start:
        _inherit(model, start)
    training, validation = split_off_validation(store, labelled, config.validation, config.seed)
    safe = (
        mirrorable(bank, labelled, targets, labels, layout)
        if config.mirror == "auto"
        else [config.mirror] * len(labels)
    )
    flips = np.array(safe, bool) & bool(layout.mirror_pairs or config.mirror is True)
    return Plan(config, model, bank, targets, store.weights, training, validation, unlabelled, flips)


def _starting_model(
    store: Store, chosen: dict[str, Any], weights: PathLike | None, suits_default: bool
) -> Model | None:
    if weights is None and not (suits_default and chosen.get("pretrained", True)):
        return None
    model = Model.load(weights)
    shape = model.description.architecture.model_dump(exclude={"dropout", "drop_path"})
    changed = [key for key, value in shape.items() if chosen.get(key, value) != value]
    if changed and weights is not None:
        raise StgcnError(f"{model.source}: has its own {', '.join(changed)}; leave that out of the config")
    return None if changed else model


def _resolved(store: Store, clips: np.ndarray, chosen: dict[str, Any], start: Model | None, footage: bool) -> Config:
    large = len(clips) >= LARGE
    values: dict[str, Any] = (
        {"widths": SIZES["base"], "frames": 64, "batch": 128, "refit": 0, "validation": 0.05} if large else {}
    )
    if footage:
        values |= {"frames": 32, "rotation": 0.12, "pose_faults": 1.0 if store.dims == 3 else 0.5}
    else:
        typical = float(np.clip(np.median(store.frames[clips]) / RATE, 0.1, 600))
        values |= {"sampling": "whole_clip", "seconds": round(typical, 2)}
    if start:
        values |= start.description.architecture.model_dump() | start.description.window.model_dump()
        values["learning_rate"] = 1e-3
    values |= chosen
    per_epoch = -(-len(clips) // values.get("batch", 32))
    if values.get("epochs"):
        values["steps"] = values["epochs"] * per_epoch
    usual = (
        80 * per_epoch
        if large
        else np.clip(40 * per_epoch, 300, 3000)
        if start
        else np.clip(120 * per_epoch, 1200, 5000)
    )
    return Config.parse({"steps": int(usual)} | values | {"epochs": None}, "config")


def _inherit(model: Model, start: Model) -> None:
    """Take every trained tensor that still fits; the head only if the classes are the same."""
    own, same_classes = model.network.state_dict(), model.labels == start.labels
    fitting = {
        name: tensor
        for name, tensor in start.network.state_dict().items()
        if name in own and own[name].shape == tensor.shape and (same_classes or not name.startswith("head."))
    }
    model.network.load_state_dict(fitting, strict=False)
