"""The settings that decide a network's shape."""

from collections.abc import Collection
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from stgcn.errors import nearest
from stgcn.graph.fixed import FIXED
from stgcn.graph.learned import LEARNED
from stgcn.settings import Settings

SIZES = {"small": (48, 48, 96, 96, 192), "base": (64, 64, 64, 128, 128, 128, 256, 256)}
"""Each block's width, for the sizes that have a name."""
GROUPS = 8
"""A block's channels fall into this many groups, each mixed across the nodes by its own matrix."""

Width = Annotated[int, Field(gt=0, le=1024, multiple_of=GROUPS)]


class Architecture(Settings):
    """docs/graphs.md explains each field."""

    widths: tuple[Width, ...] = Field(SIZES["small"], min_length=1, max_length=24)
    inputs: tuple[Literal["joints", "bones", "motion"], ...] = ("joints", "bones", "motion")
    block: Literal["fast", "classic"] = "fast"
    graph: str = "anatomy"
    order: int = Field(3, ge=1, lt=GROUPS)
    learn: tuple[str, ...] = ("free", "clip")
    aggregate: Literal["sum", "max"] = "sum"
    pool_parts: bool = False
    pair_graph: bool = False
    embedding: Literal["trained", "deepwalk", "node2vec"] = "trained"
    face_forward: bool = False
    dropout: float = Field(0.2, ge=0, lt=1)
    drop_path: float = Field(0.1, ge=0, lt=1)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        _check_known(self.graph, FIXED)
        for name in self.learn:
            _check_known(name, LEARNED)
        if "joints" not in self.inputs and "bones" not in self.inputs:
            raise ValueError("inputs must include joints or bones; motion is the motion of those")
        if self.aggregate == "max" and self.learn:
            raise ValueError("aggregate: max ignores the weights of edges, so it needs learn: []")
        if self.graph == "line" and (self.pool_parts or "spectral" in self.learn):
            raise ValueError("graph: line cannot be combined with pool_parts or a spectral filter")
        return self


def _check_known(name: str, known: Collection[str]) -> None:
    if name not in known:
        raise ValueError(f"unknown graph '{name}'; {nearest(name, known)}")
