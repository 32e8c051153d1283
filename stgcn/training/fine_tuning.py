"""Starting from trained weights: which ones, and what is taken from them."""

import torch
from torch import Tensor

from stgcn.errors import InputError
from stgcn.files import PathLike
from stgcn.network.model import Model
from stgcn.training.config import Chosen


def given_start(weights: PathLike, chosen: Chosen) -> Model:
    """The weights that a user named, which a config must not contradict."""
    start = Model.load(weights)
    if reshaped := _reshaping_keys(start, chosen):
        raise InputError(start.source, f"has its own {', '.join(reshaped)}; leave that out of the config")
    return start


def default_start(chosen: Chosen) -> Model | None:
    """The shipped weights, unless a config declines them or asks for a network of another shape."""
    if not chosen.get("pretrained", True):
        return None
    start = Model.load()
    if _reshaping_keys(start, chosen):
        return None
    return start


def inherit(model: Model, start: Model) -> None:
    """Give `model` every trained tensor of `start` that fits it; the head only if all of its classes are kept."""
    own = model.network.state_dict()
    keeps_every_class = set(start.labels) <= set(model.labels)
    inherited = {}
    for name, tensor in start.network.state_dict().items():
        if name.startswith("head."):
            if keeps_every_class:
                inherited[name] = _rows_by_label(own[name], model, tensor, start)
        elif name in own and own[name].shape == tensor.shape:
            inherited[name] = tensor
    model.network.load_state_dict(inherited, strict=False)


def _rows_by_label(own: Tensor, model: Model, trained: Tensor, start: Model) -> Tensor:
    trained_rows = dict(zip(start.labels, trained))  # the rows of its kinds come last, and are left behind
    return torch.stack([trained_rows.get(label, row) for label, row in zip(model.labels, own)])


def _reshaping_keys(start: Model, chosen: Chosen) -> list[str]:
    shape = start.description.architecture.model_dump(exclude={"dropout", "drop_path"})
    return [key for key, value in shape.items() if key in chosen and chosen[key] != value]
