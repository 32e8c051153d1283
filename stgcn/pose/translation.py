"""The pose models' own weights as torch networks. A translation is cached, and then needs no LiteRT."""

import json
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stgcn.errors import StgcnError
from stgcn.files import cache_folder
from stgcn.pose.models import PoseModels
from stgcn.tensor_files import read_tensors, write_tensors

_ACTIVATIONS = {0: lambda x: x, 1: functional.relu_, 3: functional.relu6}


def _translate(model: Any) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The operators that depend on the picture, and the constants that they use, as LiteRT works those out."""
    from ai_edge_litert import schema_py_generated as schema
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    from stgcn.pose.flatbuffer import pack

    plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
    interpreter = Interpreter(
        model_content=pack(model), experimental_op_resolver_type=plain, experimental_preserve_all_tensors=True
    )
    interpreter.allocate_tensors()
    interpreter.invoke()
    names = {code: name for name, code in vars(schema.BuiltinOperator).items() if isinstance(code, int)}
    graph, steps, constants = model.subgraphs[0], [], {}
    varying = {int(graph.inputs[0])}
    for operator in graph.operators:
        inputs, output = [int(index) for index in operator.inputs], int(operator.outputs[0])
        if varying.intersection(inputs):
            code = model.operatorCodes[operator.opcodeIndex]
            options = {
                key: value
                for key, value in vars(operator.builtinOptions or schema.PadOptionsT()).items()
                if np.isscalar(value)
            }
            step = {"op": names[max(code.builtinCode, code.deprecatedBuiltinCode)], "output": output, **options}
            step |= {"inputs": [i for i in inputs if i in varying], "shape": graph.tensors[output].shape.tolist()[1:]}
            values = [interpreter.get_tensor(index) for index in inputs if index not in varying]
            if "CONV" in step["op"]:
                order = (3, 0, 1, 2) if step["op"].startswith("DEPTHWISE") else (0, 3, 1, 2)
                constants[f"weight{output}"] = torch.tensor(values[0]).permute(order)
                constants[f"bias{output}"] = torch.tensor(values[1])
            elif step["op"] == "PAD":
                step["amounts"] = values[0][[2, 1, 3]].ravel().tolist()
            steps.append(step)
            varying.add(output)
    return {"input": int(graph.inputs[0]), "outputs": [int(i) for i in graph.outputs], "steps": steps}, constants


class Translated(nn.Module):
    """Takes (crops, 3, size, size), and gives the TFLite model's outputs with the channels last, as it does."""

    def __init__(self, models: PoseModels, which: str) -> None:
        super().__init__()
        file = cache_folder("models") / f"{which}-{models.fingerprint}.safetensors"
        try:
            header, constants = read_tensors(file, "pose model")
        except StgcnError:
            from stgcn.pose.flatbuffer import unpack, without_segmentation

            header, constants = _translate(
                unpack(models.detector) if which == "detector" else without_segmentation(models.landmarks)
            )
            write_tensors(file, "pose model", json.loads(json.dumps(header, default=int)), constants)
        self._plan = header
        self._last_use = {index: place for place, step in enumerate(header["steps"]) for index in step["inputs"]}
        for name, tensor in constants.items():
            self.register_buffer(name, tensor)

    def forward(self, crops: Tensor) -> list[Tensor]:
        values = {self._plan["input"]: crops.contiguous(memory_format=torch.channels_last)}
        for place, step in enumerate(self._plan["steps"]):
            result = self._apply_step(step, *(values[index] for index in step["inputs"]))
            values[step["output"]] = _ACTIVATIONS[step.get("fusedActivationFunction", 0)](result)
            for index in set(step["inputs"]) - set(self._plan["outputs"]):
                if self._last_use[index] == place:
                    del values[index]
        return [_channels_last(values[index]) for index in self._plan["outputs"]]

    def _apply_step(self, step: dict[str, Any], x: Tensor, *others: Tensor) -> Tensor:
        match step["op"]:
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                weight, bias = (self.get_buffer(f"{kind}{step['output']}") for kind in ("weight", "bias"))
                x, padding = _padded(x, step, weight.shape[2:])
                return functional.conv2d(
                    x, weight, bias, (step["strideH"], step["strideW"]), padding, 1, x.shape[1] // weight.shape[1]
                )
            case "MAX_POOL_2D":
                return functional.max_pool2d(
                    x, (step["filterHeight"], step["filterWidth"]), (step["strideH"], step["strideW"])
                )
            case "ADD":
                return x + others[0]
            case "PAD":
                return functional.pad(x, step["amounts"])
            case "RESIZE_BILINEAR":
                return functional.interpolate(
                    x, step["shape"][:2], mode="bilinear", align_corners=bool(step["alignCorners"])
                )
            case "DEPTH_TO_SPACE":
                blocks = _channels_last(x).unflatten(3, (step["blockSize"], step["blockSize"], -1))
                return blocks.transpose(2, 3).reshape(-1, *step["shape"]).permute(0, 3, 1, 2)
            case "RESHAPE":
                return _channels_last(x).reshape(-1, *step["shape"])
            case "CONCATENATION":
                return torch.cat([x, *others], step["axis"])
            case "LOGISTIC":
                return x.sigmoid()
        raise StgcnError(f"these pose models use {step['op']}, which only --pose litert can run")


def _channels_last(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1) if x.ndim == 4 else x


def _padded(x: Tensor, step: dict[str, Any], kernel: torch.Size) -> tuple[Tensor, list[int]]:
    """TFLite pads to reach the output's size, and puts an odd pixel at the end."""
    rows, columns = (
        max(0, (size - 1) * step[stride] + reach - have)
        for size, stride, reach, have in zip(step["shape"], ("strideH", "strideW"), kernel, x.shape[2:])
    )
    if rows % 2 == columns % 2 == 0:
        return x, [rows // 2, columns // 2]
    return functional.pad(x, (columns // 2, columns - columns // 2, rows // 2, rows - rows // 2)), [0, 0]
