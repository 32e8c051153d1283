"""Opening a TFLite file, and cutting it down to the work that we need."""

from copy import copy
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

_LAST_FEATURES = (1, 8, 8, 288)  # the landmark model's, on which its regression head starts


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


def narrow(model: Any, width: int) -> None:
    """Make the full landmark model take only so many of its crop's middle columns, for that much less work.

    It is convolutional up to its regression head, whose missing columns are filled in by mirroring.
    """
    graph = model.subgraphs[0]
    picture = graph.tensors[graph.inputs[0]]
    _, side, _, channels = picture.shape
    picture.shape = [1, side, width, channels]  # LiteRT works out the other shapes from this
    for operator in graph.operators:
        if code_of(model, operator) == schema.BuiltinOperator.RESIZE_BILINEAR:
            _, rows, columns, _ = graph.tensors[operator.outputs[0]].shape
            operator.inputs = [operator.inputs[0], _constant(model, [rows, columns * width // side])]

    shapes = [tuple(graph.tensors[operator.outputs[0]].shape) for operator in graph.operators]
    place = shapes.index(_LAST_FEATURES)
    (features,) = graph.operators[place].outputs
    narrow_features = _added(graph.tensors, copy(graph.tensors[features]))
    graph.operators[place].outputs = [narrow_features]

    missing = _LAST_FEATURES[2] * (side - width) // side // 2  # on each side
    code = schema.BuiltinOperator.MIRROR_PAD
    kind = table(schema.OperatorCodeT, builtinCode=code, deprecatedBuiltinCode=code)
    mirror = table(
        schema.OperatorT,
        opcodeIndex=_added(model.operatorCodes, kind),
        inputs=[narrow_features, _constant(model, [[0, 0], [0, 0], [missing, missing], [0, 0]])],
        outputs=[features],
        builtinOptionsType=schema.BuiltinOptions.MirrorPadOptions,
        builtinOptions=table(schema.MirrorPadOptionsT, mode=schema.MirrorPadMode.SYMMETRIC),
    )
    graph.operators.insert(place + 1, mirror)


def code_of(model: Any, operator: Any) -> int:
    codes = model.operatorCodes[operator.opcodeIndex]
    return max(codes.builtinCode, codes.deprecatedBuiltinCode)  # a file fills in one or the other, by its age


def table(kind: Any, **fields: Any) -> Any:
    """One of FlatBuffers' generated classes, whose constructors may take no arguments."""
    made = kind()
    vars(made).update(fields)
    return made


def _constant(model: Any, integers: list[Any]) -> int:
    """The index of a new tensor that holds them."""
    values = np.array(integers, "<i4")
    buffer = _added(model.buffers, table(schema.BufferT, data=values.view(np.uint8).ravel()))
    tensor = table(schema.TensorT, type=schema.TensorType.INT32, shape=values.shape, buffer=buffer)
    return _added(model.subgraphs[0].tensors, tensor)


def _added(items: list[Any], item: Any) -> int:
    items.append(item)
    return len(items) - 1
