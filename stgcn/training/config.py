"""Training settings: the keys that a config may have, and where configs are found."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from stgcn.errors import StgcnError, UsageError, nearest
from stgcn.files import PathLike, bundled
from stgcn.network.architecture import SIZES, Architecture
from stgcn.text_files import read_yaml
from stgcn.windows.augment import Augmentation
from stgcn.windows.sampling import Window


class Config(Architecture, Window, Augmentation):
    """docs/training.md explains each field. `plan` fills in from the data whatever a user leaves out."""

    steps: int = Field(4000, ge=1)
    epochs: int | None = Field(None, ge=1)
    batch: int = Field(32, ge=2, le=65536)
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

    def part(self, kind: type[Architecture] | type[Window]) -> dict[str, Any]:
        return self.model_dump(include=set(kind.model_fields))


def read_config(config: PathLike | Mapping[str, Any] | None) -> dict[str, Any]:
    """The keys that a user set, checked: from a file, the name of one in `configs/`, or a mapping."""
    if config is None or isinstance(config, Mapping):
        values, source = dict(config or {}), "config"
    else:
        named = {file.stem: file for file in sorted(bundled("configs").glob("*.yaml"))}
        path = Path(config) if Path(config).is_file() else named.get(str(config).lower().removesuffix(".yaml"))
        if path is None:
            raise UsageError(f"{config}: neither a config file nor a config's name; {nearest(str(config), named)}")
        values, source = read_yaml(path), str(path)
    values = {key: _as_typed(key, value) for key, value in values.items()}
    if "size" in values:
        if (size := str(values.pop("size"))) not in SIZES:
            raise StgcnError(f"{source}: unknown size '{size}'; {nearest(size, SIZES)}")
        values = {"widths": SIZES[size]} | values
    return Config.parse(values, source).model_dump(exclude_unset=True)


def _as_typed(key: str, value: Any) -> Any:
    """Allow for capitals, a decimal comma, and a list without its brackets."""
    if isinstance(value, str) and key in ("inputs", "learn", "widths"):
        value = value.replace(",", " ").split()
    if isinstance(value, list):
        return [item.lower() if isinstance(item, str) else item for item in value]
    if isinstance(value, str):
        field = Config.model_fields.get(key)
        return value.lower().replace(",", ".") if field and field.annotation is float else value.lower()
    return value
