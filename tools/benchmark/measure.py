"""Time and peak memory of one fresh process."""

import json
import os
import subprocess
import sys
import time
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
    return Measured(
        time.perf_counter() - started, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10), printed
    )


def command(*arguments: object) -> Measured:
    return process("-m", "stgcn", *arguments)


def python(setup: str, statement: str) -> Measured:
    """One expression in a fresh process, without the time that `setup` takes."""
    whole = process("-c", _TIMED.format(setup=setup, statement=statement))
    seconds, value = json.loads(whole.value.splitlines()[-1])
    return Measured(seconds, whole.megabytes, value)
