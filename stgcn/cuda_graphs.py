"""Replaying work as CUDA graphs: one launch from the host in place of hundreds."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from stgcn.devices import generators_restored
from stgcn.proving import MismatchError, cause_of, check_close, give_way

Function = Callable[..., Tensor]
Shapes = tuple[torch.Size, ...]

_GRAPH_DEVICES = ("cuda",)

WARM_UP_CALLS = 3
"""Libraries choose kernels and make workspaces in their first calls, which a capture must not see."""

# Sums in another order can turn the update of a parameter whose gradient is about zero, so a few may stray.
_STRAY_UPDATE = 0.5  # how far a replayed update may be from the plain one, as a share of its size
_MOST_STRAYS = 0.1  # the share of the tensors that may be further off than that


def can_capture(device: torch.device) -> bool:
    return device.type in _GRAPH_DEVICES


class CudaGraphRunner:
    """Calls `function` with tensors; on CUDA, after a few calls with the same shapes, by replaying a captured graph.

    The function must not make the host wait for the device, nor hang on a Python value that changes. Its result is
    valid until the next call. Each graph's first replay is checked against a plain call. On a mismatch or an error
    the function is called plainly from then on, unless graphs are `required`.

    `state` gives the tensors that the function changes in place. One that draws random numbers must be seeded
    for each call.

    Neither callable may refer to the runner's owner. Such a cycle leaves the graphs to the garbage collector, which
    may destroy them in the middle of another capture.
    """

    def __init__(
        self,
        function: Function,
        enabled: bool = True,
        required: bool = False,
        state: Callable[[], Sequence[Tensor]] = tuple,
    ) -> None:
        self._function = function
        self._enabled = enabled
        self._required = required
        self._state = state
        self._calls: Counter[Shapes] = Counter()
        self._graphs: dict[Shapes, _Graph] = {}
        self._stream: _SideStream | None = None

    def __call__(self, *inputs: Tensor) -> Tensor:
        device = inputs[0].device
        if self._enabled and can_capture(device):
            try:
                with torch.cuda.device(device):
                    return self._graphed(inputs)
            except Exception as error:
                self._enabled = False
                self._graphs.clear()  # they share memory, so none may outlive another
                give_way("CUDA graphs", cause_of(error), "going on without them", self._required)
        return self._function(*inputs)

    def _graphed(self, inputs: Sequence[Tensor]) -> Tensor:
        shapes = tuple(tensor.shape for tensor in inputs)
        if shapes in self._graphs:
            return self._graphs[shapes].replay(inputs)

        if self._stream is None:
            self._stream = _SideStream()
        self._calls[shapes] += 1
        if self._calls[shapes] <= WARM_UP_CALLS:
            return self._stream.run(self._function, inputs)

        before = _copies(self._state())
        try:
            self._graphs[shapes], result = self._proven_graph(self._stream, inputs, before)
        except Exception:
            _assign(self._state(), before)
            raise
        return result

    def _proven_graph(
        self, stream: "_SideStream", inputs: Sequence[Tensor], before: Sequence[Tensor]
    ) -> tuple["_Graph", Tensor]:
        """A new graph and its first result, which is the plain call's from the same state and random numbers."""
        device = inputs[0].device
        with generators_restored(device):
            expected = stream.run(self._function, inputs)
        expected_state = _copies(self._state())

        graph = _Graph(self._function, inputs, stream)
        _assign(self._state(), before)
        with generators_restored(device):
            result = graph.replay(inputs)
        check_close(result, expected)
        _check_updates(before, self._state(), expected_state)
        return graph, result


class _SideStream:
    """Where one runner warms up and captures, and the memory that its graphs share.

    Destroying a graph frees its stream's cuBLAS workspace under any other graph that was captured there
    (pytorch issue 193402), so runners never share torch's default stream for captures.
    """

    def __init__(self) -> None:
        self.stream = torch.cuda.Stream()
        self.pool: Any = torch.cuda.graph_pool_handle()

    def run(self, function: Function, inputs: Sequence[Tensor]) -> Tensor:
        main = torch.cuda.current_stream()
        self.stream.wait_stream(main)
        try:
            with torch.cuda.stream(self.stream):
                return function(*inputs)
        finally:
            main.wait_stream(self.stream)


class _Graph:
    """One captured call. It reads and writes fixed addresses, so inputs are copied in and the result is reused."""

    def __init__(self, function: Function, like: Sequence[Tensor], side: _SideStream) -> None:
        self._inputs = [torch.zeros_like(tensor) for tensor in like]
        self._graph = torch.cuda.CUDAGraph()
        capture = torch.cuda.graph(self._graph, side.pool, side.stream, capture_error_mode="thread_local")
        # A capture that fails leaves its stream current and the generator in capture mode (pytorch issue 171263).
        try:
            with torch.cuda.stream(side.stream), capture:
                self._result = function(*self._inputs)
        except Exception:
            generator = torch.cuda.default_generators[torch.cuda.current_device()]
            generator.graphsafe_set_state(generator.clone_state())
            raise

    def replay(self, inputs: Sequence[Tensor]) -> Tensor:
        _assign(self._inputs, inputs)
        self._graph.replay()
        return self._result


def _copies(tensors: Sequence[Tensor]) -> list[Tensor]:
    return [tensor.detach().clone() for tensor in tensors]


@torch.no_grad()
def _assign(targets: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for target, value in zip(targets, values, strict=True):
        target.copy_(value)


@torch.no_grad()
def _check_updates(before: Sequence[Tensor], found: Sequence[Tensor], expected: Sequence[Tensor]) -> None:
    """Raise a `MismatchError` unless the replay changed the state as the plain call did."""
    strays = 0
    for start, replayed, plain in zip(before, found, expected, strict=True):
        error = (replayed - plain).float().norm()
        update = (plain - start).float().norm()
        if update.isfinite() and not error <= _STRAY_UPDATE * update:
            strays += 1
    if strays > _MOST_STRAYS * len(before):
        raise MismatchError("a replay updates the network wrongly")
