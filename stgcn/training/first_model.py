"""The model that a run begins with: taught from a start's head, inherited from a start, or untrained."""

from collections.abc import Sequence
from typing import Any

from stgcn.devices import seeded
from stgcn.labels import UNKNOWN
from stgcn.network.model import Description, Model
from stgcn.training.classes import is_background
from stgcn.training.config import Config
from stgcn.training.fine_tuning import inherit

_UNKNOWN_SALIENCE = 0.4  # in a user's own weights it is also the waiting around an action


def about_labels(labels: Sequence[str], quiet: dict[str, float]) -> dict[str, Any]:
    """The fields of a description for new weights with these labels. `quiet` has the saliences of the still ones."""
    salience = quiet | ({UNKNOWN: _UNKNOWN_SALIENCE} if UNKNOWN in labels else {})
    counted = tuple(label for label in labels if label not in salience)
    return {"labels": tuple(labels), "kinds": {}, "salience": salience, "counted": counted}


def about_added_labels(start: Description, labels: Sequence[str], quiet: dict[str, float]) -> dict[str, Any]:
    """The same, for weights that keep all of a start's labels. A new one is an action, even if it is a still pose."""
    new = [label for label in labels if label not in start.labels]
    counted = [label for label in new if label not in quiet and not is_background(label)]
    return {"labels": (*start.labels, *new), "counted": (*start.counted, *counted)}


def to_train(fields: dict[str, Any], config: Config, start: Model | None) -> Model:
    """A network with these `fields` of a description and the config's shape, and whatever of `start` fits it."""
    shape: dict[str, Any] = {"window": config.window, "architecture": config.architecture}
    if start:
        shape["details"] = start.description.details
    with seeded(config.seed):
        model = Model.untrained(Description(**fields, **shape))
    if start:
        inherit(model, start)
    return model
