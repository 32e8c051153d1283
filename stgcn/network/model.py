"""A network with everything needed to use it, and the one safetensors file that holds both."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from stgcn.devices import generators_restored
from stgcn.errors import InputError
from stgcn.files import PathLike, bundled
from stgcn.limits import LIMITS
from stgcn.network.architecture import Architecture
from stgcn.network.exemplars import PREFIX, Exemplars
from stgcn.network.stgcn import STGCN
from stgcn.settings import Settings
from stgcn.skeleton.layout import Layout, from_version_1
from stgcn.tensor_files import read_tensors, write_tensors
from stgcn.windows.sampling import Window


class Smoothing(Settings):
    """How the scores of moments become segments. Times are in seconds."""

    switch: float = Field(2.2, ge=0)
    """The nats that a change of label costs; by default, less than a clear one-second event gains."""
    unknown: float = 0.0
    """The nats that each moment of `unknown` gains."""
    passage: float = Field(1.0, ge=0)
    """So little `unknown` is just the way from one action to the next."""


class Description(Settings):
    """A weights file's metadata. docs/architecture.md explains each field."""

    labels: tuple[str, ...] = Field(min_length=1, max_length=LIMITS["classes"])
    kinds: dict[str, str] = Field(default_factory=dict, max_length=LIMITS["classes"], repr=False)
    layout: dict[str, Any]
    dims: Literal[2, 3] = 2
    people: int = Field(1, ge=1, le=LIMITS["bodies"])
    window: Window = Window()
    architecture: Architecture = Architecture()
    details: int = Field(0, ge=0, le=1024)
    salience: dict[str, PositiveFloat] = Field(default_factory=dict)
    counted: tuple[str, ...] = ()
    temperature: float = Field(1.0, gt=0)
    threshold: float = Field(0.0, ge=0, le=1)
    smoothing: Smoothing = Smoothing()
    protocol: str | None = None
    attention_first: bool = True
    trained_on: str | None = Field(None, repr=False)

    @model_validator(mode="after")
    def _has_a_layout(self) -> Self:
        Layout.from_dict("layout", self.layout)
        return self

    @model_validator(mode="after")
    def _kinds_have_labels(self) -> Self:
        if not set(self.kinds.values()) <= set(self.labels):
            raise ValueError("each kind must belong to one of the labels")
        return self

    @property
    def row_labels(self) -> list[int]:
        """For each row of the head, the index of its label."""
        places = {label: place for place, label in enumerate(self.labels)}
        return [*range(len(self.labels)), *(places[label] for label in self.kinds.values())]

    @property
    def saliences(self) -> list[float]:
        """For each label, how much a second of it counts towards a whole clip's label."""
        return [self.salience.get(label, 1.0) for label in self.labels]


def _from_version_1(old: Any) -> Any:
    """A description as format 1 stored it, in today's terms. One that is damaged is left for parsing to refuse."""
    if not isinstance(old, dict):
        return old
    new = old | {"attention_first": False}
    new["counted"] = new.pop("repeated", ())
    return new


@dataclass(eq=False)
class Model:
    """`source` names the model in messages."""

    description: Description
    network: STGCN
    source: str = "the model"
    exemplars: Exemplars | None = None

    @classmethod
    def untrained(cls, description: Description) -> "Model":
        """With parameters drawn from torch's generator, as any new module's are."""
        layout = Layout.from_dict("layout", description.layout)
        classes = len(description.labels)
        kinds = description.row_labels[classes:]
        network = STGCN(
            layout, classes, description.dims, description.people, description.architecture, kinds, description.details
        )
        if not description.attention_first:
            for graph in network.graphs():
                graph.order = list(graph.learned)
        return cls(description, network)

    @classmethod
    def load(cls, path: PathLike | None = None) -> "Model":
        """From a weights file or a run's folder; by default, the weights that ship with the package."""
        file = bundled("weights") / "default.safetensors" if path is None else Path(path)
        if file.is_dir():
            file = file / "model.safetensors"
        header, tensors = read_tensors(file, "weights")
        if header["version"] == 1:
            description = Description.parse(_from_version_1(header.get("model")), file)
            description = description.model_copy(update={"layout": from_version_1(description.layout)})
        else:
            description = Description.parse(header.get("model"), file)

        with generators_restored():  # the caller's random numbers are not ours to use up
            network = cls.untrained(description).network
        remembered = {name: tensors.pop(name) for name in list(tensors) if name.startswith(PREFIX)}
        try:
            network.load_state_dict(tensors)
            head = network.head
            exemplars = Exemplars.from_tensors(remembered, head.in_features, head.out_features) if remembered else None
        except (RuntimeError, ValueError):
            raise InputError(file, "damaged: its tensors do not fit the network that it describes") from None
        return cls(description, network.eval(), str(file), exemplars)

    def save(self, path: PathLike) -> None:
        tensors = self.network.state_dict() | (self.exemplars.to_tensors() if self.exemplars else {})
        write_tensors(Path(path), "weights", {"model": self.description.model_dump()}, tensors)

    @cached_property
    def layout(self) -> Layout:
        return Layout.from_dict("layout", self.description.layout)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.description.labels
