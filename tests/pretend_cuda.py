"""Two imitations of CUDA for machines that have none. Neither runs a kernel, so `make cuda` is still needed.

`taped_graphs` runs our graph code on the CPU: a capture records torch's operators, and a replay runs those alone.
`fake_gpu` has tensors with a device, a type and a shape but no values, and notes what a capture would not allow.
"""

from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from unittest.mock import MagicMock, patch

import torch
from torch import Tensor, nn
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from stgcn import cuda_graphs
from stgcn.devices import generators_restored

aten = torch.ops.aten
GPU = torch.device("cuda", 0)


def tensors_in(*trees):
    return [leaf for leaf in tree_leaves(trees) if isinstance(leaf, Tensor)]


def makes_the_host_wait(operator, arguments):
    """Whether it needs a tensor's values, for its result or for its result's shape."""
    if operator.overloadpacket is aten.index:
        return any(index.dtype == torch.bool for index in tensors_in(arguments[1]))
    return torch.Tag.data_dependent_output in operator.tags or torch.Tag.dynamic_output_shape in operator.tags


@contextmanager
def patched(owner, **replacements):
    with ExitStack() as stack:
        for name, value in replacements.items():
            stack.enter_context(patch.object(owner, name, value))
        yield


class Tape(TorchDispatchMode):
    """Stands for `torch.cuda.CUDAGraph`. As there, Python's values are frozen and every address stays the same."""

    replays = 0

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        options = options or {}
        if makes_the_host_wait(operator, arguments):
            raise RuntimeError(f"{operator} is not permitted when stream is capturing\nAdvice on debugging")
        result = operator(*arguments, **options)
        if operator.namespace == "aten" and not operator.is_view:
            # Aliases keep the memory, and the shapes of this moment.
            self.calls.append((operator, *tree_map_only(Tensor, aten.alias, (arguments, options, result))))
        return result

    @torch.no_grad()
    def replay(self):
        Tape.replays += 1
        for operator, arguments, options, result in self.calls:
            for kept, fresh in zip(tensors_in(result), tensors_in(operator(*arguments, **options))):
                if kept.data_ptr() != fresh.data_ptr():
                    kept.data.copy_(fresh)


@contextmanager
def taped_graphs():
    """Within it, whatever would be a CUDA graph on a GPU is a `Tape` on the CPU."""

    @contextmanager
    def capture(tape, pool, stream, capture_error_mode):
        with generators_restored(), tape:
            yield

    Tape.replays = 0
    with (
        patch.object(cuda_graphs, "_GRAPH_DEVICES", ("cpu",)),
        patched(torch.cuda, CUDAGraph=Tape, graph=capture, device=nullcontext, stream=nullcontext),
        patched(torch.cuda, Stream=MagicMock, current_stream=MagicMock, graph_pool_handle=MagicMock),
        patched(torch.cuda, default_generators=[MagicMock()], current_device=lambda: 0),
    ):
        yield Tape


@dataclass
class Findings:
    """How many calls would have been captured, and what was wrong in them."""

    captures: int = 0
    faults: set[str] = field(default_factory=set)


class _CaptureRules(TorchDispatchMode):
    def __init__(self, findings):
        super().__init__()
        self.faults = findings.faults

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        options = options or {}
        if operator.namespace != "aten":
            return operator(*arguments, **options)
        if makes_the_host_wait(operator, arguments):
            raise RuntimeError(f"{operator} makes the host wait")
        result = operator(*arguments, **options)
        if any(tensor.is_cpu for tensor in tensors_in(arguments, options, result)):
            self.faults.add(f"{operator} uses the host's memory")
        if operator.overloadpacket in (aten.mm, aten.bmm, aten.addmm, aten.convolution, aten.lerp, aten.index_copy):
            types = {tensor.dtype for tensor in tensors_in(arguments) if tensor.is_floating_point()}
            if len(types) > 1:
                self.faults.add(f"{operator} mixes types")
        return result


def _subscript(tensor, key):
    parts = list(key) if isinstance(key, tuple) else [key]
    axis = 0
    for place, part in enumerate(parts):
        if isinstance(part, Tensor):
            assert len(parts) == 1, "only a lone tensor is imitated as an index"
            return aten.index(tensor, [part])
        if part is Ellipsis:
            axes_named_later = [later for later in parts[place + 1 :] if later is not None]
            axis = tensor.ndim - len(axes_named_later)
        elif isinstance(part, int):
            tensor = tensor.select(axis, part)
        elif part is None:
            tensor = tensor.unsqueeze(axis)
            axis += 1
        else:
            tensor = aten.slice(tensor, axis, part.start, part.stop, part.step or 1)
            axis += 1
    return tensor


def _on_gpu(name, replacement):
    usual = getattr(Tensor, name)

    def method(tensor, *arguments, **options):
        return (replacement if tensor.is_cuda else usual)(tensor, *arguments, **options)

    return method


# These methods first switch to the tensor's device, which must then exist. The replacements only do the work.
_UNGUARDED = {
    "__getitem__": _on_gpu("__getitem__", _subscript),
    "__invert__": _on_gpu("__invert__", aten.bitwise_not),
    "contiguous": _on_gpu("contiguous", aten.contiguous),
    "copy_": _on_gpu("copy_", aten.copy_),
    "item": _on_gpu("item", aten._local_scalar_dense),
}


def _convert_tensors(module, convert):
    """`Module.to`, which cannot itself put a fake parameter in a real one's place."""
    for part in module.modules():
        for name, parameter in list(part.named_parameters(recurse=False)):
            setattr(part, name, nn.Parameter(convert(parameter.detach()), requires_grad=False))
        for name, buffer in list(part.named_buffers(recurse=False)):
            setattr(part, name, convert(buffer))
    return module


@contextmanager
def fake_gpu(precision, free_memory=1 << 40):
    """Within it, tensors can be put on `GPU`, which multiplies in `precision`. Forward passes only."""
    findings = Findings()

    def capture(runner, *inputs):
        assert all(tensor.is_cuda for tensor in inputs)
        findings.captures += 1
        with _CaptureRules(findings):
            return runner._function(*inputs)

    with (
        patched(cuda_graphs.CudaGraphRunner, __call__=capture),
        patched(nn.Module, _apply=_convert_tensors),
        patched(Tensor, pin_memory=lambda tensor: tensor, **_UNGUARDED),
        patched(torch.cuda, mem_get_info=lambda device: (free_memory, free_memory)),
        patched(torch.cuda, is_bf16_supported=lambda **_: precision == torch.bfloat16),
        patched(torch.cuda.amp.common, amp_definitely_not_available=lambda: False),
        FakeTensorMode(allow_non_fake_inputs=True),
    ):
        yield findings
