"""Reading `.npy` files of numbers, with their size known before any memory is spent."""

import math
from collections.abc import Iterator
from typing import IO

import numpy as np

from stgcn.datasets.clips import parsing
from stgcn.datasets.entries import Entry
from stgcn.limits import check_limit


def shape_of(entry: Entry) -> tuple[int, ...]:
    with parsing(entry, "an array"), entry.open() as file:
        shape, _, _ = _header(file)
    return shape


def whole(entry: Entry) -> np.ndarray:
    with parsing(entry, "an array"), entry.open() as file:
        shape, is_fortran, dtype = _header(file)
        return _next_array(file, shape, dtype, entry, is_fortran)


def rows_of(entry: Entry) -> Iterator[np.ndarray]:
    """Along the first axis, with one row in memory at a time."""
    with parsing(entry, "an array"), entry.open() as file:
        shape, is_fortran, dtype = _header(file)
        if is_fortran:  # each row is spread over the whole file
            yield from np.frombuffer(file.read(), dtype).reshape(shape, order="F")
            return
        for _ in range(shape[0]):
            yield _next_array(file, shape[1:], dtype, entry)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    major_version, _ = np.lib.format.read_magic(file)
    if major_version == 1:
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
    else:
        shape, is_fortran, dtype = np.lib.format.read_array_header_2_0(file)
    if dtype.kind not in "biuf":
        raise ValueError(f"an array of {dtype}")
    return shape, is_fortran, dtype


def _next_array(
    file: IO[bytes], shape: tuple[int, ...], dtype: np.dtype, source: object, is_fortran: bool = False
) -> np.ndarray:
    size = math.prod(shape) * dtype.itemsize
    check_limit("bytes", size, source)
    return np.frombuffer(file.read(size), dtype).reshape(shape, order="F" if is_fortran else "C")
