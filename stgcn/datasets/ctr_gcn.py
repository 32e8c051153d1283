"""CTR-GCN's `.npz` of NTU: for each split, `x` of (clips, frames, people x joints x 3) and one-hot labels `y`."""

from collections.abc import Iterator

import numpy as np

from stgcn.datasets import npy, ntu
from stgcn.datasets.clips import Clip, Dataset, Notes
from stgcn.datasets.entries import Entry, Listing, open_zip
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.people import main_people_of
from stgcn.datasets.splits import toolkit_splits
from stgcn.errors import InputError
from stgcn.limits import check_clip
from stgcn.skeleton.catalogue import layout_for
from stgcn.skeleton.sequence import Skeletons
from stgcn.text import some

_PEOPLE = 2
_WIDTH = _PEOPLE * ntu.JOINTS * 3
_NTU_CLASS_COUNTS = (60, 120)


def recognise(listing: Listing, options: ReadOptions) -> Dataset | None:
    entry = listing.only(r".*\.npz", ".npz files")
    if entry is None:
        return None
    layout = layout_for(ntu.JOINTS, options.keypoints.layout or ntu.LAYOUT, entry)
    members = {name.removesuffix(".npy") for name in open_zip(entry.file).namelist()}
    parts = [part for part in ("train", "val", "test") if {f"x_{part}", f"y_{part}"} <= members]
    if not parts:
        raise InputError(entry, "not a CTR-GCN file, which holds x_train, y_train, x_test and y_test")
    notes = Notes()
    if others := members - {f"{array}_{part}" for array in "xy" for part in parts}:
        notes.left_out.append(f"arrays of {entry.name}: {some(sorted(others))}")

    def clips() -> Iterator[Clip]:
        for part, split in toolkit_splits(parts).items():
            for number, (positions, label) in enumerate(_labelled(entry, part)):
                everybody = Skeletons.of(positions, layout, fps=options.keypoints.fps)
                skeletons, left_out = main_people_of(everybody, tracked=True)
                yield Clip(f"{part}_{number}", label, skeletons, split, left_out=left_out)

    keywords = frozenset({"fps", "up"})
    return Dataset("CTR-GCN arrays", clips(), None, ntu.actions(), files=[entry], keywords=keywords, notes=notes)


def _labelled(entry: Entry, part: str) -> Iterator[tuple[np.ndarray, str]]:
    """Each clip's (frames, people, joints, 3) and its label."""
    x = Entry(f"x_{part}.npy", entry.file, zipped=True)
    y = Entry(f"y_{part}.npy", entry.file, zipped=True)
    shape = npy.shape_of(x)
    if len(shape) != 3 or shape[2] != _WIDTH or npy.shape_of(y)[:-1] != shape[:1]:
        raise InputError(x, f"shape {shape} is not (clips, frames, {_WIDTH}) with one one-hot label each")
    check_clip((shape[1], _PEOPLE, ntu.JOINTS), x)
    for row, one_hot in zip(npy.rows_of(x), npy.rows_of(y)):
        positions = row.reshape(-1, _PEOPLE, ntu.JOINTS, 3)
        if np.array_equal(positions[:, 0], positions[:, 1]):  # some versions pad with a copy
            positions = positions[:, :1]
        target = int(one_hot.argmax())
        yield positions, ntu.actions()[target] if len(one_hot) in _NTU_CLASS_COUNTS else str(target)
