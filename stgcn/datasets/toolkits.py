"""Arrays prepared for other toolkits: PYSKL and MMAction2, ST-GCN and 2s-AGCN, CTR-GCN; and one `.npy` a clip."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO, Any

import numpy as np

from stgcn.datasets import ntu
from stgcn.datasets.clips import Clip, Dataset, Skipped, label_and_split, parsing, split_named
from stgcn.datasets.entries import Entry, list_entries, matching, open_zip, read_each
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.unpickle import load_data
from stgcn.errors import StgcnError
from stgcn.limits import check_clip, check_limit
from stgcn.skeleton.catalogue import layout_for
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons

KINETICS_SIZE = (340, 256)
"""Kinetics-skeleton stores fractions of a picture of this size."""


def _is_ntu(name: object) -> bool:
    return re.match(ntu.NAME, str(name)) is not None


def _clip(name: str, label: Any, skeletons: Skeletons, split: str) -> Clip:
    """These formats number their classes, but an NTU clip's name tells its action and performer."""
    if _is_ntu(name) and label == int(name[17:20]) - 1 < len(ntu.actions()):
        return Clip(name, ntu.actions()[label], skeletons, split, name[8:12])
    return Clip(name, None if label in (None, "", -1) else str(label), skeletons, split)


def _only(entries: Sequence[Entry], what: str) -> Entry:
    if len(entries) > 1:
        raise StgcnError(f"there are several {what} ({entries[0]}, {entries[1]}): give just one")
    return entries[0]


def _split_roles(names: Sequence[str]) -> dict[str, str]:
    """Where there is no test split, these toolkits report on `val`, so that is the test split."""
    roles = {name: split_named(name.rpartition("_")[2]) or "" for name in names}
    return {name: "test" if role == "val" and "test" not in roles.values() else role for name, role in roles.items()}


def _pyskl(entry: Entry, options: ReadOptions) -> Dataset:
    with entry.open() as file:
        content = load_data(file, entry)
    with parsing(entry, "a PYSKL or MMAction2 pickle"):
        annotations, lists = (content, {}) if isinstance(content, list) else (content["annotations"], content["split"])
        protocols = {key: re.sub(r"_?(train|val|test)_?", "", key) for key in lists}
        protocol = options.protocol_among(sorted(set(protocols.values()), key=lambda p: (p != "xsub", p)) or [""])
        roles = _split_roles([re.sub(r"\d+$", "", key) for key in lists if protocols[key] == protocol])
        splits: dict[str, list[str]] = {}
        for key in (key for key in lists if protocols[key] == protocol):
            for name in lists[key]:
                splits.setdefault(str(name), []).append(roles[re.sub(r"\d+$", "", key)])
        _, _, joints, channels = np.asarray(annotations[0]["keypoint"]).shape
        kinect = joints == 25 and channels == 3 and _is_ntu(annotations[0].get("frame_dir"))
    layout = layout_for(joints, options.keypoints.layout or ("ntu25" if kinect else None), entry)

    def clips() -> Iterator[Clip | Skipped]:
        for number, annotation in enumerate(annotations):
            name = str(number)
            try:
                with parsing("its annotation", "a clip"):
                    name = str(annotation.get("frame_dir") or annotation.get("filename") or number)
                    positions, score = (
                        np.asarray(annotation["keypoint"]).swapaxes(0, 1),
                        annotation.get("keypoint_score"),
                    )
                    check_clip(positions.shape[:3], name)
                    skeletons = Skeletons.of(
                        positions, layout, None if score is None else np.asarray(score).swapaxes(0, 1)
                    )
                    if lists and name not in splits:
                        yield Skipped(name, "in no split of this protocol")
                    for split in dict.fromkeys(splits.get(name, [] if lists else [""])):
                        yield _clip(name, annotation.get("label"), skeletons, split)
            except StgcnError as error:
                yield Skipped(name, str(error), True)

    return Dataset("PYSKL pickle", clips(), len(annotations), ntu.actions(), protocol or None)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    major, _ = np.lib.format.read_magic(file)
    shape, fortran, dtype = (
        np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
    )(file)
    if dtype.kind not in "biuf":
        raise ValueError(f"an array of {dtype}")
    return shape, fortran, dtype


def _rows(entry: Entry) -> Iterator[np.ndarray]:
    """An `.npy` file's first axis, one row in memory at a time."""
    with parsing(entry, "an array"), entry.open() as file:
        shape, fortran, dtype = _header(file)
        if fortran:
            yield from np.frombuffer(file.read(), dtype).reshape(shape, order="F")
            return
        check_limit("bytes", math.prod(shape[1:]) * dtype.itemsize, entry)
        for _ in range(shape[0]):
            yield np.frombuffer(file.read(math.prod(shape[1:]) * dtype.itemsize), dtype).reshape(shape[1:])


def _shape(entry: Entry) -> tuple[int, ...]:
    with parsing(entry, "an array"), entry.open() as file:
        return _header(file)[0]


def _unrepeated(clip: np.ndarray) -> np.ndarray:
    """2s-AGCN pads a clip by playing it again."""
    for period in np.flatnonzero((clip == clip[:1]).all((1, 2, 3)))[1:2]:
        if period > 1 and np.array_equal(clip[period:], clip[:-period]):
            return clip[:period]
    return clip


def _padded(pairs: dict[Entry, Entry], options: ReadOptions) -> Dataset:
    """(clips, channels, frames, joints, people), beside a pickle of names and labels."""
    folders = sorted({array.path.parent.name for array in pairs}, key=lambda name: (name != "xsub", name))
    protocol = options.protocol_among(folders) if len(folders) > 1 else None
    pairs = {array: labels for array, labels in pairs.items() if protocol in (None, array.path.parent.name)}
    roles = _split_roles([array.path.name.partition("_data")[0] for array in pairs])

    def clips() -> Iterator[Clip]:
        for array, label_file in pairs.items():
            with parsing(label_file, "a pickle of names and labels"), label_file.open() as file:
                names, labels = (np.ravel(column).tolist() for column in load_data(file, label_file))
            if len(shape := _shape(array)) != 5 or not shape[0] == len(labels) == len(names) or shape[1] not in (2, 3):
                raise StgcnError(f"{array}: shape {shape} is not ({len(labels)}, 2 or 3, frames, joints, people)")
            check_clip((shape[2], shape[4], shape[3]), array)
            kinect = shape[3] == 25 and any(map(_is_ntu, names[:1]))
            layout = layout_for(shape[3], options.keypoints.layout or ("ntu25" if kinect else None), array)
            for name, label, row in zip(names, labels, _rows(array)):
                skeletons = _from_channels(_unrepeated(row.transpose(1, 3, 2, 0)), layout)
                yield _clip(str(name), label, skeletons, roles[array.path.name.partition("_data")[0]])

    return Dataset("ST-GCN arrays", clips(), None, ntu.actions(), protocol)


def _from_channels(clip: np.ndarray, layout: Layout) -> Skeletons:
    """The third channel is a score for the layouts of 2D estimators, and otherwise depth."""
    if clip.shape[-1] == 2 or not layout.name.startswith(("openpose", "coco", "penn")):
        return Skeletons.of(clip, layout)
    return Skeletons.of(clip[..., :2] * (KINETICS_SIZE if np.abs(clip).max() <= 1 else 1), layout, clip[..., 2])


def _ctr_gcn(entry: Entry, options: ReadOptions) -> Dataset:
    layout = layout_for(25, options.keypoints.layout or "ntu25", entry)
    members = open_zip(entry.file).namelist()
    splits = [split for split in ("train", "test") if {f"x_{split}.npy", f"y_{split}.npy"} <= set(members)]
    if not splits:
        raise StgcnError(f"{entry}: not a CTR-GCN file, which holds x_train, y_train, x_test and y_test")

    def clips() -> Iterator[Clip]:
        for split in splits:
            x, y = (Entry(f"{array}_{split}.npy", entry.file, zipped=True) for array in "xy")
            if len(shape := _shape(x)) != 3 or shape[2] != 150 or _shape(y)[:-1] != shape[:1]:
                raise StgcnError(f"{x}: shape {shape} is not (clips, frames, 150) with one one-hot label each")
            check_clip((shape[1], 2, 25), x)
            for number, (row, hot) in enumerate(zip(_rows(x), _rows(y))):
                label = ntu.actions()[hot.argmax()] if len(hot) in (60, 120) else str(hot.argmax())
                people = row.reshape(-1, 2, 25, 3)
                alone = np.array_equal(people[:, 0], people[:, 1])  # some versions pad with a copy
                yield Clip(f"{split}_{number}", label, Skeletons.of(people[:, : 2 - alone], layout), split)

    return Dataset("CTR-GCN arrays", clips(), None, ntu.actions())


def _one_array(layout: Layout, entry: Entry) -> Clip:
    shape = _shape(entry)
    check_clip((shape[0], math.prod(shape[1:-2]), shape[-2]), entry)
    positions = np.load(io.BytesIO(entry.read()))
    label, split = label_and_split(entry.path)
    return Clip(entry.name, label, Skeletons.of(positions[:, None] if len(shape) == 3 else positions, layout), split)


def recognise(entries: Sequence[Entry], options: ReadOptions) -> Dataset | None:
    arrays = matching(entries, r"[^/]*_data(_joint)?\.npy")
    beside = list_entries(arrays[0].file.parent, arrays[0].file) if len(entries) == len(arrays) == 1 else entries
    by_name = {entry.name: entry for entry in beside}
    label_names = {array: re.sub(r"_data(_joint)?\.npy$", "_label.pkl", array.name) for array in arrays}
    if pairs := {array: by_name[name] for array, name in label_names.items() if name in by_name}:
        return _padded(pairs, options)
    if arrays:
        raise StgcnError(f"{arrays[0]}: its labels, {label_names[arrays[0]]}, are not beside it")
    if pickles := matching(entries, r"[^/]*\.(pkl|pickle)"):
        return _pyskl(_only(pickles, "pickles"), options)
    if bundles := matching(entries, r"[^/]*\.npz"):
        return _ctr_gcn(_only(bundles, ".npz files"), options)
    if singles := matching(entries, r"[^/]*\.npy"):
        if len(shape := _shape(singles[0])) not in (3, 4):
            raise StgcnError(f"{singles[0]}: shape {shape} is not (frames, [people,] joints, 2 or 3)")
        read = partial(_one_array, layout_for(shape[-2], options.keypoints.layout, singles[0]))
        return Dataset("arrays", read_each(read, singles, "an array of joint positions"), len(singles))
    return None
