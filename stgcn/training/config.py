"""Training settings: the keys that a config may have, and where configs are found."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from stgcn.errors import InputError, UsageError, nearest
from stgcn.files import PathLike, bundled
from stgcn.network.architecture import SIZES, Architecture
from stgcn.settings import Settings
from stgcn.text_files import read_yaml
from stgcn.windows.augment import Augmentation
from stgcn.windows.sampling import Window

Chosen = dict[str, Any]
"""The keys of `Config` that a user set, with their checked values."""

_LISTS = ("inputs", "learn", "widths")


class Config(Architecture, Window, Augmentation):
    """docs/training.md explains each field. `recipe` fills in from the data whatever a user leaves out."""

    add: bool = False
    tune: Literal["auto", "head", "network"] = "auto"
    open_set: Literal["auto"] | bool = "auto"
    pairs: Literal["auto"] | bool = "auto"
    joints: Literal["auto", "all", "body13"] = "auto"
    steps: int = Field(4000, ge=1)
    """Those of the first stage; but where `epochs` is set, those of the whole run."""
    epochs: int | None = Field(None, ge=1)
    batch: int = Field(32, ge=2, le=65536)
    optimizer: Literal["adamw", "muon"] = "adamw"
    learning_rate: float = Field(4e-3, gt=0)
    weight_decay: float = Field(0.1, ge=0)
    label_smoothing: float = Field(0.1, ge=0, lt=1)
    balance: float = Field(0.7, ge=0, le=1)
    mirror: Literal["auto"] | bool = "auto"
    validation: float = Field(0.12, ge=0, le=0.5)
    refit: float = Field(0.4, ge=0, le=10)
    spread_rounds: int = Field(3, ge=0, le=20)
    pretrained: bool = True
    precision: Literal["auto", "float32"] = "auto"
    seed: int = Field(0, ge=0, lt=2**32)

    @property
    def architecture(self) -> Architecture:
        return Architecture(**self._values_of(Architecture))

    @property
    def window(self) -> Window:
        return Window(**self._values_of(Window))

    def _values_of(self, part: type[Settings]) -> dict[str, Any]:
        return self.model_dump(include=set(part.model_fields))


KEYS = (*Config.model_fields, "size")
"""All that a config may set. `size` names a set of `widths`."""


def read_config(config: PathLike | Mapping[str, Any] | None) -> Chosen:
    """From a file, the name of one in `configs/`, or a mapping."""
    if config is None:
        return {}
    if isinstance(config, Mapping):
        return _checked(config, "config")
    path = _found(config)
    return _checked(read_yaml(path), path)


def overridden(chosen: Chosen, keywords: Mapping[str, Any]) -> Chosen:
    """`chosen`, with the keys that came as flags or as keywords in place of its own."""
    if "steps" in keywords and "epochs" in keywords:
        raise UsageError("steps and epochs both give the length of the run; pass one of them")
    kept = dict(chosen)
    if "steps" in keywords:
        kept.pop("epochs", None)
    if "size" in keywords:
        kept.pop("widths", None)
    try:
        return _checked(kept | dict(keywords), "keywords")
    except InputError as error:
        raise UsageError(error.reason) from None


def _found(config: PathLike) -> Path:
    if Path(config).is_file():
        return Path(config)
    shipped = {file.stem: file for file in sorted(bundled("configs").glob("*.yaml"))}
    name = str(config).lower().removesuffix(".yaml")
    if name not in shipped:
        raise UsageError(f"{config}: neither a config file nor a config's name; {nearest(str(config), shipped)}")
    return shipped[name]


def _checked(typed: Mapping[str, Any], source: object) -> Chosen:
    values = {key: _as_meant(key, value) for key, value in typed.items()}
    if "size" in values:
        size = str(values.pop("size"))
        if size not in SIZES:
            raise InputError(source, f"unknown size '{size}'; {nearest(size, SIZES)}")
        values.setdefault("widths", SIZES[size])
    return Config.parse(values, source).model_dump(exclude_unset=True)


def _as_meant(key: str, value: Any) -> Any:
    """Allow for capitals, a list without its brackets, and a decimal comma."""
    if isinstance(value, list):
        return [item.lower() if isinstance(item, str) else item for item in value]
    if not isinstance(value, str):
        return value
    text = value.lower()
    if key in _LISTS:
        return text.replace(",", " ").split()
    if key in Config.model_fields and Config.model_fields[key].annotation is float:
        return text.replace(",", ".")
    return text
