"""Kinetics-skeleton: one JSON file for each clip, with OpenPose's joints as fractions of the picture."""

import json
from functools import partial

import numpy as np

from stgcn.datasets.clips import Clip, Dataset, Notes, parsing
from stgcn.datasets.detections import stacked
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.people import main_people_of
from stgcn.datasets.splits import is_split, toolkit_splits
from stgcn.datasets.workers import read_each
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.text import some
from stgcn.tracks.options import KeypointOptions

SIZE = (340, 256)
"""The picture that its authors scaled every video to."""
JOINTS = 18
_FILES_TRIED = 20
_BYTES_TRIED = 200


def recognise(listing: Listing, options: ReadOptions) -> Dataset | None:
    files = listing.matching(r".*(?<!_label)\.json")
    if not any(map(_is_a_clip, files[:_FILES_TRIED])):
        return None
    folders = sorted({entry.path.parent.name for entry in files})
    splits = toolkit_splits(folder for folder in folders if is_split(folder.rpartition("_")[2]))
    notes = Notes()
    if splits:
        notes.used.append(f"Splits from the folders: {some([f'{name} ({split})' for name, split in splits.items()])}")
    clips = read_each(partial(_read, splits, options.keypoints), files, "a Kinetics-skeleton clip")
    keywords = frozenset({"fps", "size"})
    return Dataset("Kinetics-skeleton", clips, len(files), files=files, keywords=keywords, notes=notes)


def _is_a_clip(entry: Entry) -> bool:
    with parsing(entry, "JSON"), entry.open() as file:
        return b'"frame_index"' in file.read(_BYTES_TRIED)


def _read(splits: dict[str, str], options: KeypointOptions, entry: Entry) -> Clip:
    content = json.loads(entry.read())
    frames = {int(frame["frame_index"]): [_pose(person) for person in frame["skeleton"]] for frame in content["data"]}
    array = stacked(frames, JOINTS, entry)
    pixels = array[..., :2] * np.array(options.size or SIZE, np.float32)
    everybody = Skeletons.of(pixels, get_layout("openpose18"), array[..., 2], options.fps)
    skeletons, left_out = main_people_of(everybody)
    split = splits.get(entry.path.parent.name, "")
    return Clip(entry.path.stem, content.get("label") or None, skeletons, split, file=str(entry), left_out=left_out)


def _pose(person: dict[str, list[float]]) -> np.ndarray:
    """(joints, 3)"""
    return np.column_stack([np.reshape(person["pose"], (JOINTS, 2)), person["score"]])
