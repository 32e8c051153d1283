"""Reading pickles of plain data and numeric arrays without letting them call anything."""

import codecs
import pickle
from collections.abc import Callable
from typing import IO, Any, ClassVar

import numpy as np

from stgcn.datasets.clips import parsing
from stgcn.errors import InputError
from stgcn.limits import check_limit


class _Type:
    """Stands in for `numpy.dtype`, so that a pickle cannot describe an array of pointers."""

    def __init__(self, code: str, *flags: object) -> None:
        self.dtype = np.dtype(str(code))
        if self.dtype.kind not in "biufUS":
            raise ValueError(f"an array of {self.dtype}")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = np.dtype(self.dtype.str).newbyteorder(state[1])


def _from_buffer(data: Any, kind: _Type, shape: tuple[int, ...], order: Any, axes: Any = None) -> np.ndarray:
    """Takes the arguments of NumPy's own `_frombuffer`."""
    if isinstance(data, str):  # Python 2 pickled bytes as text
        data = data.encode("latin1")
    array = np.frombuffer(data, np.dtype(kind.dtype.str))
    if axes is None:
        return array.reshape(shape, order=order)
    return array.reshape(shape).transpose(axes)


class _Array:
    """Stands in for `numpy.ndarray`; `np.asarray` gives the array."""

    def __init__(self, *unused: object) -> None:
        self._array = np.zeros(0)

    @classmethod
    def from_buffer(cls, *arguments: Any) -> "_Array":
        array = cls()
        array._array = _from_buffer(*arguments)
        return array

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, kind, fortran, data = state
        self._array = _from_buffer(data, kind, shape, "F" if fortran else "C")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self._array, dtype)


# What a pickle may name, by package and name, and what it gets instead.
_STAND_INS: dict[tuple[str, str], Callable[..., object]] = {
    ("numpy", "dtype"): _Type,
    ("numpy", "ndarray"): _Array,
    ("numpy", "_reconstruct"): _Array,
    ("numpy", "_frombuffer"): _Array.from_buffer,
    ("numpy", "scalar"): lambda kind, data: _from_buffer(data, kind, (), "C").item(),
    ("_codecs", "encode"): lambda text, encoding: codecs.encode(text, "latin1"),
    ("collections", "OrderedDict"): dict,
}


class _Unpickler(pickle._Unpickler):
    """Built on Python's own, since the one in C allocates whatever a memo index asks for."""

    dispatch: ClassVar = dict(pickle._Unpickler.dispatch)
    source: object

    def find_class(self, module: str, name: str) -> Any:
        package, _, _ = module.partition(".")
        stand_in = _STAND_INS.get((package, name))
        if stand_in is None:
            raise InputError(self.source, f"refused: this pickle names {module}.{name}, and only plain data is read")
        if name == "ndarray":
            return stand_in
        return lambda *arguments: stand_in(*arguments)  # a fresh function, since a pickle can set what it is given

    def load_bytearray8(self: Any) -> None:
        """Python's own allocates the stated size before reading anything."""
        size = int.from_bytes(self.read(8), "little")
        check_limit("bytes", size, self.source)
        self.append(self.read(size))

    dispatch[pickle.BYTEARRAY8[0]] = load_bytearray8


def load_data(file: IO[bytes], source: object) -> Any:
    """What the pickle holds. Its arrays are stand-ins, for `np.asarray`."""
    unpickler = _Unpickler(file, encoding="latin1")
    unpickler.source = source
    with parsing(source, "a pickle of plain data"):
        return unpickler.load()
