"""The pose models' own weights as torch networks. A translation is cached, and then needs no LiteRT.

A translation is a plan and its constants. The plan lists the TFLite operators as steps, each with the numbers of its
input and output tensors, its output's shape, and its options under TFLite's own names.
"""

import json
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from filelock import FileLock
from torch import Tensor, nn
from torch.nn import functional

from stgcn.errors import StgcnError
from stgcn.files import cache_folder, check_writable
from stgcn.pose.models import PoseModels
from stgcn.tensor_files import read_tensors, write_tensors

Which = Literal["detector", "landmarks"]
Plan = dict[str, Any]
Step = dict[str, Any]

_KIND = "pose model"
_ACTIVATIONS = {0: lambda x: x, 1: functional.relu_, 3: functional.relu6}  # by TFLite's codes


class TranslatedModel(nn.Module):
    """Takes (crops, 3, size, size), and gives the TFLite model's outputs with the channels last, as it does."""

    def __init__(self, models: PoseModels, which: Which) -> None:
        super().__init__()
        self._plan, constants = _cached_translation(models, which)
        for name, tensor in constants.items():
            self.register_buffer(name, tensor)
        self._last_use = {}
        for place, step in enumerate(self._plan["steps"]):
            for index in step["inputs"]:
                self._last_use[index] = place

    def forward(self, crops: Tensor) -> list[Tensor]:
        outputs = self._plan["outputs"]
        values = {self._plan["input"]: crops.contiguous(memory_format=torch.channels_last)}
        for place, step in enumerate(self._plan["steps"]):
            inputs = [values[index] for index in step["inputs"]]
            activation = _ACTIVATIONS[step.get("fusedActivationFunction", 0)]
            values[step["output"]] = activation(self._operate(step, *inputs))
            for index in set(step["inputs"]):
                if self._last_use[index] == place and index not in outputs:
                    del values[index]  # a batch's activations would not all fit in memory
        return [_channels_last(values[index]) for index in outputs]

    def _operate(self, step: Step, x: Tensor, *others: Tensor) -> Tensor:
        match step["op"]:
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                return self._convolve(step, x)
            case "MAX_POOL_2D":
                return functional.max_pool2d(x, (step["filterHeight"], step["filterWidth"]), _stride(step))
            case "ADD":
                return x + others[0]
            case "PAD":
                return functional.pad(x, step["amounts"])
            case "RESIZE_BILINEAR":
                size = step["shape"][:2]
                return functional.interpolate(x, size, mode="bilinear", align_corners=bool(step["alignCorners"]))
            case "DEPTH_TO_SPACE":
                side = step["blockSize"]
                blocks = _channels_last(x).unflatten(3, (side, side, -1))  # (crops, rows, columns, side, side, rest)
                return blocks.transpose(2, 3).reshape(-1, *step["shape"]).permute(0, 3, 1, 2)
            case "RESHAPE":
                return _channels_last(x).reshape(-1, *step["shape"])
            case "CONCATENATION":
                return torch.cat([x, *others], step["axis"])
            case "LOGISTIC":
                return x.sigmoid()
        raise StgcnError(f"these pose models use {step['op']}, which only --pose litert can run")

    def _convolve(self, step: Step, x: Tensor) -> Tensor:
        weight = self.get_buffer(f"weight{step['output']}")
        bias = self.get_buffer(f"bias{step['output']}")
        groups = x.shape[1] // weight.shape[1]
        rows, columns = _padding_needed(step, x.shape[2:], weight.shape[2:])
        if rows % 2 == 0 and columns % 2 == 0:
            return functional.conv2d(x, weight, bias, _stride(step), (rows // 2, columns // 2), groups=groups)
        # TFLite puts an odd pixel at the end, which torch's own padding cannot do.
        x = functional.pad(x, (columns // 2, columns - columns // 2, rows // 2, rows - rows // 2))
        return functional.conv2d(x, weight, bias, _stride(step), groups=groups)


def _channels_last(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1) if x.ndim == 4 else x


def _stride(step: Step) -> tuple[int, int]:
    return step["strideH"], step["strideW"]


def _padding_needed(step: Step, input_size: torch.Size, kernel: torch.Size) -> list[int]:
    """The rows and columns to add, for a convolution to reach the step's output size."""
    needed = []
    for wanted, stride, reach, given in zip(step["shape"], _stride(step), kernel, input_size):
        needed.append(max(0, (wanted - 1) * stride + reach - given))
    return needed


def _cached_translation(models: PoseModels, which: Which) -> tuple[Plan, dict[str, Tensor]]:
    file = cache_folder("models") / f"{which}-{models.fingerprint}.safetensors"
    if cached := _read(file):
        return cached
    check_writable(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_name("lock")):  # processes that start together translate once
        if cached := _read(file):
            return cached
        try:
            plan, constants = _translate(models, which)
        except ImportError:
            advice = f"install ai-edge-litert, or copy {file.name} from a machine that has it to {file.parent}"
            raise StgcnError(f"the pose models need LiteRT once, to be translated for torch: {advice}") from None
        write_tensors(file, _KIND, plan, constants)
    return plan, constants


def _read(file: Path) -> tuple[Plan, dict[str, Tensor]] | None:
    """None if the file is missing or damaged."""
    try:
        return read_tensors(file, _KIND)
    except StgcnError:
        return None


def _translate(models: PoseModels, which: Which) -> tuple[Plan, dict[str, Tensor]]:
    """The operators that depend on the picture, and the constants that they use, as LiteRT works those out."""
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    from stgcn.pose.flatbuffer import pack, unpack, without_segmentation

    model = unpack(models.detector) if which == "detector" else without_segmentation(models.landmarks)
    interpreter = Interpreter(
        model_content=pack(model),
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()
    interpreter.invoke()  # the weights are stored packed, and operators of the model unpack them

    graph = model.subgraphs[0]
    picture = int(graph.inputs[0])
    varying = {picture}
    steps = []
    constants = {}
    for operator in graph.operators:
        inputs = [int(index) for index in operator.inputs]
        if varying.isdisjoint(inputs):
            continue
        step = _step(model, operator)
        step["inputs"] = [index for index in inputs if index in varying]
        fixed = [interpreter.get_tensor(index) for index in inputs if index not in varying]
        if step["op"] in ("CONV_2D", "DEPTHWISE_CONV_2D"):
            # To (outputs, inputs, rows, columns). TFLite has a depthwise kernel's outputs last, and others' first.
            order = (3, 0, 1, 2) if step["op"] == "DEPTHWISE_CONV_2D" else (0, 3, 1, 2)
            constants[f"weight{step['output']}"] = torch.tensor(fixed[0]).permute(order)
            constants[f"bias{step['output']}"] = torch.tensor(fixed[1])
        elif step["op"] == "PAD":
            _, rows, columns, channels = fixed[0].tolist()
            step["amounts"] = [*columns, *rows, *channels]
        steps.append(step)
        varying.add(step["output"])

    plan = {"input": picture, "outputs": list(graph.outputs), "steps": steps}
    return json.loads(json.dumps(plan, default=int)), constants  # NumPy's integers become plain ones


def _step(model: Any, operator: Any) -> Step:
    """An operator's name, output and options."""
    from ai_edge_litert.schema_py_generated import BuiltinOperator

    from stgcn.pose.flatbuffer import code_of

    code = code_of(model, operator)
    name = next(name for name, value in vars(BuiltinOperator).items() if name.isupper() and value == code)
    output = int(operator.outputs[0])
    shape = model.subgraphs[0].tensors[output].shape.tolist()[1:]
    options = vars(operator.builtinOptions) if operator.builtinOptions else {}
    scalars = {key: value for key, value in options.items() if np.isscalar(value)}
    return {"op": name, "output": output, "shape": shape, **scalars}
