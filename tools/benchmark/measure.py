"""Measuring: the time and peak memory of a fresh process, and the speed of repeated work."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_TIMED = """
import json, time
{setup}
started = time.perf_counter()
value = {statement}
print(json.dumps([time.perf_counter() - started, value], default=lambda _: None))
"""


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    value: Any = None

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def process(*arguments: object) -> Measured:
    """A whole Python process, start-up included. Its value is what it printed."""
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    units_a_megabyte = 1 << 20 if sys.platform == "darwin" else 1 << 10
    return Measured(time.perf_counter() - started, usage.ru_maxrss / units_a_megabyte, printed)


def command(*arguments: object) -> Measured:
    return process("-m", "stgcn", *arguments)


def python(setup: str, statement: str) -> Measured:
    """One expression in a fresh process, without the time that `setup` takes."""
    whole = process("-c", _TIMED.format(setup=setup, statement=statement))
    seconds, value = json.loads(whole.value.splitlines()[-1])
    return Measured(seconds, whole.megabytes, value)


def call(function: Callable[..., Any], *arguments: object) -> Any:
    """What a module's function returns in a fresh process. Its arguments and its result must be plain data."""
    name = function.__name__
    return python(f"from {function.__module__} import {name}", f"{name}(*{arguments!r})").value


def clips_per_second(work: Callable[[], object], clips: int, seconds: float = 3.0, warm_up: int = 2) -> float:
    """For `work` on so many `clips`, called at least twice and for `seconds`, after `warm_up` calls."""
    import torch

    def now() -> float:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        return time.perf_counter()

    for _ in range(warm_up):
        work()
    started = now()
    calls = 0
    while calls < 2 or time.perf_counter() - started < seconds:
        work()
        calls += 1
    return calls * clips / (now() - started)
