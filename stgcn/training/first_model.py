"""The model that a run begins with: taught from a start's head, inherited from a start, or untrained."""

from dataclasses import dataclass, field
from typing import Any

from stgcn.devices import seeded
from stgcn.labels import UNKNOWN
from stgcn.network.model import Description, Model
from stgcn.training.config import Config
from stgcn.training.fine_tuning import inherit, knows_many_actions
from stgcn.training.made_up import unlike_any_class, with_made_up_exemplars
from stgcn.training.teaching import Course, Teacher
from stgcn.windows.bank import Bank

_UNKNOWN_SALIENCE = 0.4  # in a user's own weights it is also the waiting around an action

Fields = dict[str, Any]
"""Of a `Description`."""


@dataclass(frozen=True, eq=False)
class FirstModel:
    model: Model
    teacher: Teacher | None = None
    """What fitted its head, if that is all of its training; with the losses on the way."""
    losses: list[float] = field(default_factory=list)
    made_up: Bank | None = None
    """Motion that is none of the classes, to train the network on."""


def with_labels_added(start: Model, course: Course, quiet: dict[str, float], origin: Fields) -> FirstModel:
    """`quiet` has the still classes. As a new label even one of those is an action, but it is not counted."""
    if start.exemplars is None:
        start = with_made_up_exemplars(start, course.sampler.config)
    teacher = Teacher(start, course, add=True)
    new = [label for label in teacher.labels if label not in start.labels]
    counted = [label for label in new if label not in quiet]
    changes = {"labels": (*start.labels, *new), "counted": (*start.description.counted, *counted)}
    taught = teacher.taught(start.description.model_copy(update=origin | changes))
    return FirstModel(taught.model, teacher, taught.losses)


def with_a_new_head(start: Model, course: Course, quiet: dict[str, float], origin: Fields) -> FirstModel:
    """The old labels become `unknown`."""
    teacher = Teacher(start, course, add=False)
    taught = teacher.taught(start.description.model_copy(update=origin | _about(course.labels, quiet)))
    return FirstModel(taught.model, teacher, taught.losses)


def to_train(
    start: Model | None, course: Course, quiet: dict[str, float], origin: Fields, data_dims: int
) -> FirstModel:
    """A network for the loop. `origin` also says what it takes in: its layout, dims and people."""
    config = course.sampler.config
    fields = origin | _about(course.labels, quiet)
    if not config.open_set:
        return FirstModel(_inheriting(start, fields, config))

    # A head that is fitted first shows which made-up motion looks like a class, and is the best one to go on from.
    if start and knows_many_actions(start):
        guide = with_a_new_head(start, course, quiet, {}).model
        model = _inheriting(guide, fields | {"kinds": guide.description.kinds}, config)
    else:
        guide = with_a_new_head(Model.load(), course, quiet, {}).model
        model = _inheriting(start, fields, config)
    return FirstModel(model, made_up=unlike_any_class(guide, data_dims))


def _about(labels: tuple[str, ...], quiet: dict[str, float]) -> Fields:
    salience = quiet | ({UNKNOWN: _UNKNOWN_SALIENCE} if UNKNOWN in labels else {})
    counted = tuple(label for label in labels if label not in salience)
    return {"labels": labels, "kinds": {}, "salience": salience, "counted": counted}


def _inheriting(start: Model | None, fields: Fields, config: Config) -> Model:
    """With the config's shape, and whatever of `start` fits that."""
    details = start.description.details if start else 0
    description = Description(**fields, window=config.window, architecture=config.architecture, details=details)
    with seeded(config.seed):
        model = Model.untrained(description)
    if start:
        inherit(model, start)
    return model
