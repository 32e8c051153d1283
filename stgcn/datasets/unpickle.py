"""Reading pickles of plain data and numeric arrays without letting them call anything."""

import codecs
import pickle
from typing import IO, Any, ClassVar

import numpy as np

from stgcn.datasets.clips import parsing
from stgcn.errors import StgcnError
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
    array = np.frombuffer(data.encode("latin1") if isinstance(data, str) else data, np.dtype(kind.dtype.str))
    return array.reshape(shape, order=order) if axes is None else array.reshape(shape).transpose(axes)


class _Array:
    """Stands in for `numpy.ndarray`; `np.asarray` gives the array."""

    def __init__(self, *unused: object) -> None:
        self._array = np.zeros(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, kind, fortran, data = state
        self._array = _from_buffer(data, kind, shape, "F" if fortran else "C")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self._array, dtype)


_ALLOWED = {
    ("numpy", "dtype"): _Type,
    ("numpy", "ndarray"): _Array,
    ("numpy", "_reconstruct"): _Array,
    ("numpy", "_frombuffer"): lambda *parts: _wrapped(_from_buffer(*parts)),
    ("numpy", "scalar"): lambda kind, data: _from_buffer(data, kind, (), "C").item(),
    ("_codecs", "encode"): lambda text, encoding: codecs.encode(text, "latin1"),
    ("collections", "OrderedDict"): dict,
}


def _wrapped(array: np.ndarray) -> _Array:
    wrapper = _Array()
    wrapper._array = array
    return wrapper


class _Unpickler(pickle._Unpickler):  # the Python one: the C one allocates whatever a memo index asks for
    dispatch: ClassVar = dict(pickle._Unpickler.dispatch)
    source: object

    def find_class(self, module: str, name: str) -> Any:
        if allowed := _ALLOWED.get((module.split(".")[0], name)):
            return allowed if allowed is _Array and name == "ndarray" else lambda *values: allowed(*values)  # type: ignore[operator]
        raise StgcnError(f"{self.source}: refused: this pickle names {module}.{name}, and only plain data is read")

    def load_bytearray8(self: Any) -> None:
        size = int.from_bytes(self.read(8), "little")
        check_limit("bytes", size, self.source)
        self.append(self.read(size))

    dispatch[pickle.BYTEARRAY8[0]] = load_bytearray8


def load_data(file: IO[bytes], source: object) -> Any:
    unpickler = _Unpickler(file, encoding="latin1")
    unpickler.source = source
    with parsing(source, "a pickle of plain data"):
        return unpickler.load()
