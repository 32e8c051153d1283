"""The arrays of ST-GCN and 2s-AGCN: (clips, channels, frames, joints, people), beside a pickle of names and labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from stgcn.datasets import conventions, kinetics, npy, ntu
from stgcn.datasets.clips import Clip, Dataset, Notes, parsing
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.people import main_people_of
from stgcn.datasets.splits import toolkit_splits
from stgcn.datasets.unpickle import load_data
from stgcn.errors import InputError
from stgcn.limits import check_clip
from stgcn.text import some
from stgcn.tracks.arrays import to_skeletons
from stgcn.tracks.options import KeypointOptions

_ENDING = r"_data(_joint)?\.npy"


@dataclass(frozen=True)
class _Part:
    """One split's two files."""

    array: Entry
    label_file: Entry

    @property
    def folder(self) -> str:
        return self.array.path.parent.name

    @property
    def stem(self) -> str:
        """Such as `train`."""
        return re.sub(f"{_ENDING}$", "", self.array.path.name, flags=re.IGNORECASE)

    def clips(self) -> Iterator[tuple[str, object, np.ndarray]]:
        """Each one's name, label and (frames, people, joints, channels)."""
        with parsing(self.label_file, "a pickle of names and labels"), self.label_file.open() as file:
            names, labels = (np.ravel(column).tolist() for column in load_data(file, self.label_file))
        shape = npy.shape_of(self.array)
        if len(shape) != 5 or not shape[0] == len(labels) == len(names) or shape[1] not in (2, 3):
            raise InputError(self.array, f"shape {shape} is not ({len(labels)}, 2 or 3, frames, joints, people)")
        _, _, frames, joints, people = shape
        check_clip((frames, people, joints), self.array)
        for name, label, row in zip(names, labels, npy.rows_of(self.array)):
            yield str(name), label, _without_replays(row.transpose(1, 3, 2, 0))


def recognise(listing: Listing, options: ReadOptions) -> Dataset | None:
    arrays = listing.matching(f".*{_ENDING}")
    if not arrays:
        return None
    parts = _parts(arrays, listing)
    folders = sorted({part.folder for part in parts}, key=lambda folder: (folder != "xsub", folder))
    protocol = options.protocol_among(folders) if len(folders) > 1 else None
    parts = [part for part in parts if protocol in (None, part.folder)]
    splits = toolkit_splits(part.stem for part in parts)
    meanings = [f"{part.array.name} ({splits[part.stem] or 'no split'})" for part in parts]
    notes = Notes(used=[f"Splits from the files: {some(meanings)}"])
    keypoints, scale = _conventions(parts[0], options.keypoints, notes)

    def clips() -> Iterator[Clip]:
        for part in parts:
            for name, label, array in part.clips():
                everybody = to_skeletons(array if scale is None else array * scale, keypoints, part.array)
                is_kinect = everybody.dims == 3 and ntu.Name.of(name) is not None
                skeletons, left_out = main_people_of(everybody, tracked=is_kinect)
                yield ntu.numbered_clip(name, label, skeletons, splits[part.stem], left_out)

    files = [entry for part in parts for entry in (part.array, part.label_file)]
    return Dataset(
        "ST-GCN arrays", clips(), None, ntu.actions(), protocol, files=files, keywords=conventions.KEYWORDS, notes=notes
    )


def _parts(arrays: list[Entry], listing: Listing) -> list[_Part]:
    by_name = {entry.name: entry for entry in listing.entries}
    label_names = {array: re.sub(f"{_ENDING}$", "_label.pkl", array.name, flags=re.IGNORECASE) for array in arrays}
    if listing.source == arrays[0].file and not arrays[0].zipped:  # the array itself was given
        beside = listing.source.with_name(label_names[arrays[0]])
        if beside.is_file():
            by_name[beside.name] = Entry(beside.name, beside)
    parts = [_Part(array, by_name[name]) for array, name in label_names.items() if name in by_name]
    if not parts:
        raise InputError(arrays[0], f"its labels, {label_names[arrays[0]]}, are not beside it")
    return parts


def _conventions(part: _Part, options: KeypointOptions, notes: Notes) -> tuple[KeypointOptions, np.ndarray | None]:
    """The options for every clip, and for Kinetics what turns its channels into pixels."""
    first_clips = list(islice(part.clips(), conventions.SAMPLE_CLIPS))
    if not first_clips:
        raise InputError(part.array, "holds no clips")
    poses = np.concatenate([conventions.some_poses(array) for _, _, array in first_clips])
    if options.channels in (None, "xyc") and _is_kinetics(poses):
        scale = np.array([*(options.size or kinetics.SIZE), 1], np.float32)
        in_pixels = replace(options, channels="xyc", size=None)
        return conventions.agreed([poses * scale], in_pixels, part.array, notes), scale
    first_name, _, _ = first_clips[0]
    if ntu.Name.of(first_name) and poses.shape[1] == ntu.JOINTS:
        return conventions.agreed([poses], options, part.array, notes, ntu.LAYOUT, usual_dims=3), None
    return conventions.agreed([poses], options, part.array, notes), None


def _is_kinetics(poses: np.ndarray) -> bool:
    """Whether (poses, joints, channels) are OpenPose's joints as fractions of a picture, with their scores."""
    if poses.shape[1:] != (kinetics.JOINTS, 3) or not poses.size:
        return False
    return bool(np.abs(poses[..., :2]).max() <= 1 and poses[..., 2].min() >= 0)


def _without_replays(clip: np.ndarray) -> np.ndarray:
    """2s-AGCN pads a clip by playing it again."""
    like_the_first = np.flatnonzero((clip == clip[:1]).all((1, 2, 3)))
    if len(like_the_first) < 2:
        return clip
    period = like_the_first[1]
    if period > 1 and np.array_equal(clip[period:], clip[:-period]):
        return clip[:period]
    return clip
