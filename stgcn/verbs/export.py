"""The `export` verb: the network as ONNX, from raw keypoints to scores."""

import json
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from stgcn.devices import generators_restored
from stgcn.errors import StgcnError, UsageError
from stgcn.files import PathLike, atomic, check_new
from stgcn.network.model import Model
from stgcn.skeleton.sequence import RATE
from stgcn.windows.sampling import HOP

_EXAMPLE_CLIPS = 3  # torch would fix a batch of 1, and take a batch of 2 for the number of people


def export(output: PathLike, *, weights: PathLike | None = None, overwrite: bool = False) -> Path:
    """Write one ONNX file: `keypoints` (batch, people, frames, joints, channels) in; `logits` and `scores` out.

    `output` must end in `.onnx`, and is replaced only with `overwrite`. `weights` is a weights file or a run's
    folder; by default, the shipped weights.
    """
    path = check_new(output, overwrite, (weights,))
    if path.suffix.lower() != ".onnx":
        raise UsageError(f"{path}: export writes only ONNX, so the name must end in .onnx")
    model = Model.load(weights)
    try:
        import onnxscript  # noqa: F401
    except ImportError:
        raise StgcnError("export needs the onnx extra: pip install onnx onnxscript onnxruntime") from None

    program = _traced(model)
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with the user's paths in them
    for key, value in _metadata(model).items():
        program.model.metadata_props[key] = json.dumps(value)
    with atomic(path) as partial:
        partial.write_bytes(program.model_proto.SerializeToString())
    return path


def _metadata(model: Model) -> dict[str, Any]:
    """What `classify` needs beside the network: how to cut windows, and how to get from their scores to labels."""
    description = model.description
    described = description.model_dump(include={"labels", "layout", "window", "threshold", "counted", "smoothing"})
    return described | {
        "salience": dict(zip(model.labels, description.saliences)),
        "spans": [span / RATE for span in description.window.spans],
        "hop": HOP,
        "rate": RATE,
    }


class _Scored(nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.network = model.network.folded()
        self.temperature = model.description.temperature

    def forward(self, keypoints: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.network(keypoints)
        return logits, (logits / self.temperature).softmax(-1)


def _traced(model: Model) -> torch.onnx.ONNXProgram:
    description = model.description
    shape = _EXAMPLE_CLIPS, description.people, description.window.frames, len(model.layout), description.dims + 1
    with _exporter_quiet(), generators_restored():
        program = torch.onnx.export(
            _Scored(model).eval(),
            (torch.rand(shape),),
            input_names=["keypoints"],
            output_names=["logits", "scores"],
            dynamic_shapes=({0: "batch"},),
            dynamo=True,
            verbose=False,
        )
    assert program
    return program


@contextmanager
def _exporter_quiet() -> Iterator[None]:
    """torch's exporter warns about its own insides, and about libraries that we do not use."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
