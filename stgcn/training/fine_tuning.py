"""Starting from trained weights: which ones, and what is taken from them."""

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
    """Give `model` every trained tensor of `start` that fits it; the head only if the classes are the same."""
    own = model.network.state_dict()
    inherited = {}
    for name, tensor in start.network.state_dict().items():
        fits = name in own and own[name].shape == tensor.shape
        is_for_other_classes = name.startswith("head.") and model.labels != start.labels
        if fits and not is_for_other_classes:
            inherited[name] = tensor
    model.network.load_state_dict(inherited, strict=False)


def _reshaping_keys(start: Model, chosen: Chosen) -> list[str]:
    shape = start.description.architecture.model_dump(exclude={"dropout", "drop_path"})
    return [key for key, value in shape.items() if key in chosen and chosen[key] != value]
