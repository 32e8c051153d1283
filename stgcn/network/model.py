"""A network with everything needed to use it, and the one safetensors file that holds both."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from stgcn.errors import StgcnError
from stgcn.files import PathLike, bundled
from stgcn.limits import LIMITS
from stgcn.network.architecture import Architecture
from stgcn.network.stgcn import STGCN
from stgcn.settings import Settings
from stgcn.skeleton.layout import Layout, from_version_1
from stgcn.tensor_files import read_tensors, write_tensors
from stgcn.windows.sampling import Window


class Description(Settings):
    """A weights file's metadata. docs/architecture.md explains each field."""

    labels: tuple[str, ...] = Field(min_length=1, max_length=LIMITS["classes"])
    layout: dict[str, Any]
    dims: Literal[2, 3] = 2
    people: int = Field(1, ge=1, le=LIMITS["bodies"])
    window: Window = Window()
    architecture: Architecture = Architecture()
    salience: dict[str, PositiveFloat] = Field(default_factory=dict)
    repeated: tuple[str, ...] = ()
    temperature: float = Field(1.0, gt=0)
    threshold: float = Field(0.0, ge=0, le=1)
    protocol: str | None = None

    @model_validator(mode="after")
    def _has_a_layout(self) -> Self:
        Layout.from_dict("layout", self.layout)
        return self


@dataclass(eq=False)
class Model:
    description: Description
    network: STGCN
    source: str = "the model"

    @classmethod
    def untrained(cls, description: Description) -> "Model":
        layout = Layout.from_dict("layout", description.layout)
        shape = len(description.labels), description.dims, description.people
        return cls(description, STGCN(layout, *shape, description.architecture))

    @classmethod
    def load(cls, path: PathLike | None = None) -> "Model":
        """From a weights file or a run's folder; by default, the weights that ship with the package."""
        file = bundled("weights") / "default.safetensors" if path is None else Path(path)
        file = file / "model.safetensors" if file.is_dir() else file
        metadata, tensors = read_tensors(file, "weights")
        description = Description.parse(metadata.get("model"), file)
        if metadata["version"] == 1:
            description = description.model_copy(update={"layout": from_version_1(description.layout)})
        model = cls.untrained(description)
        try:
            model.network.load_state_dict(tensors)
        except RuntimeError:
            raise StgcnError(f"{file}: damaged: its tensors do not fit the network that it describes") from None
        return cls(description, model.network.eval(), str(file))

    def save(self, path: Path) -> None:
        write_tensors(path, "weights", {"model": self.description.model_dump()}, self.network.state_dict())

    @cached_property
    def layout(self) -> Layout:
        return Layout.from_dict("layout", self.description.layout)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.description.labels

    @cached_property
    def salience(self) -> np.ndarray:
        """How much a second of each label counts towards a whole clip's label."""
        return np.array([self.description.salience.get(label, 1.0) for label in self.labels])
