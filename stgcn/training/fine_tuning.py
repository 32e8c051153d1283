"""Starting from trained weights: which ones, and what is taken from them."""

import torch
from torch import Tensor

from stgcn.errors import InputError
from stgcn.files import PathLike
from stgcn.labels import UNKNOWN
from stgcn.network.model import Model
from stgcn.training.config import Chosen

_MANY_ROWS = 30  # of a head


def given_start(weights: PathLike | None, chosen: Chosen) -> Model:
    """The weights that a user named or is adding to, which a config must not contradict."""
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


def knows_many_actions(start: Model | None) -> bool:
    """Whether its features will tell new actions apart as they are, and its exemplars show what else there is."""
    if start is None or start.exemplars is None:
        return False
    return UNKNOWN in start.labels and len(start.description.row_labels) >= _MANY_ROWS


def inherit(model: Model, start: Model) -> None:
    """Give `model` every trained tensor of `start` that fits it; the head only if all of its classes are kept."""
    own = model.network.state_dict()
    has_the_same_rows = (start.labels, start.description.kinds) == (model.labels, model.description.kinds)
    keeps_every_class = set(start.labels) <= set(model.labels)
    inherited = {}
    for name, tensor in start.network.state_dict().items():
        if name.startswith("head.") and not has_the_same_rows:
            if keeps_every_class:
                inherited[name] = _rows_by_label(own[name], model, tensor, start)
        elif name in own and own[name].shape == tensor.shape:
            inherited[name] = tensor
        elif name == "stem.layer.weight" and model.network.features.partner:
            inherited[name] = _blind_to_a_partner(tensor, model.description.dims)
    model.network.load_state_dict(inherited, strict=False)


def _blind_to_a_partner(stem: Tensor, dims: int) -> Tensor:
    """A one-person stem, with zeros for the way to a partner, which comes just before "seen" in each of two frames."""
    by_frame = stem.unflatten(1, (2, -1))
    zeros = by_frame.new_zeros(len(stem), 2, dims)
    return torch.cat([by_frame[..., :-1], zeros, by_frame[..., -1:]], -1).flatten(1)


def _rows_by_label(own: Tensor, model: Model, trained: Tensor, start: Model) -> Tensor:
    trained_rows = dict(zip(start.labels, trained))  # the rows of its kinds come last, and are left behind
    return torch.stack([trained_rows.get(label, row) for label, row in zip(model.labels, own)])


def _reshaping_keys(start: Model, chosen: Chosen) -> list[str]:
    shape = start.description.architecture.model_dump(exclude={"dropout", "drop_path"})
    return [key for key, value in shape.items() if key in chosen and chosen[key] != value]
