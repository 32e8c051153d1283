"""Opening a TFLite file, and cutting it down to the outputs that we use."""

from typing import Any

import flatbuffers
from ai_edge_litert import schema_py_generated as schema


def unpack(model: bytes) -> Any:
    return schema.ModelT.InitFromPackedBuf(model, 0)


def pack(model: Any) -> bytes:
    builder = flatbuffers.Builder(1 << 23)
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def without_segmentation(landmarks: bytes) -> Any:
    """The landmark model with just its points, presence and heatmap: a third less work."""
    model = unpack(landmarks)
    graph = model.subgraphs[0]
    by_shape = {tuple(graph.tensors[index].shape): int(index) for index in graph.outputs}
    graph.outputs = [by_shape[1, 195], by_shape[1, 1], by_shape[1, 64, 64, 39]]
    needed = set(graph.outputs)
    kept = []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators = kept[::-1]
    model.signatureDefs = None  # they name the outputs that are gone
    return model
