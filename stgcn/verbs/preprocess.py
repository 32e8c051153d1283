"""The `preprocess` verb."""

from typing import Unpack

from stgcn.datasets.options import ReadKeywords, ReadOptions
from stgcn.datasets.reading import read_into
from stgcn.datasets.store import Store
from stgcn.files import PathLike


def preprocess(input: PathLike, output: PathLike, *, overwrite: bool = False, **reading: Unpack[ReadKeywords]) -> Store:
    """Read the dataset at `input`, in any supported format, into a store in the folder `output`.

    `overwrite` replaces a store that is there already, and keeps whatever else the folder holds.
    `reading` takes the options that docs/datasets.md describes, such as `layout`, `protocol` and `fps`.
    """
    return read_into(input, output, ReadOptions.from_keywords(**reading), overwrite)
