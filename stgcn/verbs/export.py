"""The `export` verb: the network as ONNX, from raw keypoints to scores."""

import json
import logging
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from stgcn.errors import StgcnError
from stgcn.files import PathLike, atomic, check_new
from stgcn.network.model import Model


class _Scored(nn.Module):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self.network, self.temperature = model.network.folded(), model.description.temperature

    def forward(self, keypoints: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.network(keypoints)
        return logits, (logits / self.temperature).softmax(-1)


def export(output: PathLike, *, weights: PathLike | None = None, overwrite: bool = False) -> Path:
    """Write one ONNX file: `keypoints` (batch, people, frames, joints, channels) in; `logits` and `scores` out."""
    path, model = check_new(output, overwrite, (weights,)), Model.load(weights)
    try:
        import onnxscript  # noqa: F401
    except ImportError:
        raise StgcnError("export needs the onnx extra: pip install onnx onnxscript onnxruntime") from None
    description = model.description
    example = torch.rand(3, description.people, description.window.frames, len(model.layout), description.dims + 1)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Scored(model).eval(),
            (example,),
            input_names=["keypoints"],
            output_names=["logits", "scores"],
            dynamic_shapes=({0: "batch"},),
            dynamo=True,
            verbose=False,
        )
    assert program
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with the paths of this machine in them
    metadata = description.model_dump(include={"labels", "layout", "window", "threshold"})
    program.model.metadata_props.update({key: json.dumps(value) for key, value in metadata.items()})
    with atomic(path) as partial:
        partial.write_bytes(program.model_proto.SerializeToString())
    return path
