"""Mangle a valid file of each kind that we read, and report anything but a result or a clear error.

python -m tools.fuzz [READER...] --seconds 600
"""

import argparse
import random
import re
import shutil
import time
import traceback
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from stgcn.errors import StgcnError
from tools.fuzz_readers import READERS, Files

_INTACT = 0  # the seed that mangles nothing, and so checks that the sample itself is read
_SLOW_SECONDS = 2.0  # of CPU time, for a sample of a few kilobytes

# Each is drawn from at random.
_EDIT_COUNTS = (1, 1, 2, 5)
_EDIT_LENGTHS = (1, 1, 4, 40)  # bytes
_SKEWS = (1, 3)  # powers of an edit's place; 3 favours the header, which matters most
_EDITS = ("replace a word", "scramble", "saturate", "delete", "duplicate", "truncate")
_AWKWARD_WORDS = b'0 -1 1e999 nan 1000000000 99999999999999999999 null [] {} "" true [[]] - : , \xff'.split()

_WORD = re.compile(rb"[\w.]+")


def mangled(content: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.choice(_EDIT_COUNTS)):
        content = _edited(content, rng)
    return content


def _edited(content: bytes, rng: random.Random) -> bytes:
    start = int(len(content) * rng.random() ** rng.choice(_SKEWS))
    end = start + rng.choice(_EDIT_LENGTHS)
    edit = rng.choice(_EDITS)
    if edit == "replace a word" and (word := _WORD.search(content, start)):
        start, end = word.span()
    replacements = {
        "replace a word": rng.choice(_AWKWARD_WORDS),
        "scramble": rng.randbytes(end - start),
        "saturate": b"\xff" * (end - start),
        "delete": b"",
        "duplicate": content[start:end] * 2,
    }
    if edit == "truncate":
        return content[:start]
    return content[:start] + replacements[edit] + content[end:]


def _write_case(sample: Files, seed: int, folder: Path) -> None:
    """Make `folder` hold the sample and nothing else, with one of its files mangled."""
    files = dict(sample)
    if seed != _INTACT:
        rng = random.Random(seed)
        name = rng.choice(sorted(files))
        files[name] = mangled(files[name], rng)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)


def failures(reader: str, scratch: Path, seeds: Iterable[int]) -> list[str]:
    """One entry for each place in the code that let something other than a clear error out, and one if any was slow.

    `reader` is a key of `READERS`. Each seed makes one case, in a folder under `scratch`.
    """
    make_sample, read = READERS[reader]
    sample = make_sample()
    folder = scratch / reader
    found = {}
    for seed in seeds:
        _write_case(sample, seed, folder)
        started = time.process_time()
        try:
            with warnings.catch_warnings(action="ignore"):
                read(folder)
        except Exception as error:
            if seed == _INTACT or not isinstance(error, StgcnError):
                innermost = traceback.extract_tb(error.__traceback__)[-1]
                place = f"{innermost.filename}:{innermost.lineno}"
                found[place] = f"{reader}, seed {seed}: {error!r:.200} at {place}"
        seconds = time.process_time() - started
        if seed != _INTACT and seconds > _SLOW_SECONDS:  # the intact case comes first, and pays for the imports
            found["slow"] = f"{reader}, seed {seed}: took {seconds:.0f} s"
    return list(found.values())


def _fuzz(reader: str, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    tried = 0

    def seeds() -> Iterator[int]:
        nonlocal tried
        while time.monotonic() < deadline:
            yield tried
            tried += 1

    with TemporaryDirectory() as scratch:
        found = failures(reader, Path(scratch), seeds())
    print(f"{reader}: {tried} files, {len(found)} failures", *found, sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", default=list(READERS))
    parser.add_argument("--seconds", type=float, default=600, help="for each reader")
    arguments = parser.parse_args()
    for reader in arguments.readers:
        _fuzz(reader, arguments.seconds)


if __name__ == "__main__":
    main()
