"""The pickles of PYSKL and MMAction2: a list of annotations, and perhaps lists that name each split's clips."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from stgcn.datasets import conventions, ntu
from stgcn.datasets.clips import Clip, Dataset, Notes, Skipped, parsing
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.people import main_people_of
from stgcn.datasets.splits import protocol_in, toolkit_splits
from stgcn.datasets.unpickle import load_data
from stgcn.datasets.workers import read_each
from stgcn.errors import InputError
from stgcn.limits import check_clip
from stgcn.samples import sample_of
from stgcn.text import some
from stgcn.tracks.arrays import to_skeletons
from stgcn.tracks.options import KeypointOptions

_EXPECTED = "a PYSKL or MMAction2 pickle"
# Those that we read, and those that only repeat what the keypoints show.
_KNOWN_KEYS = set("frame_dir filename label keypoint keypoint_score total_frames img_shape original_shape".split())
_MANY_CLIPS = 3000  # are worth starting processes for


@dataclass(frozen=True)
class _Annotation:
    """Only plain values, so that it can go to another process. A damaged one has no `keypoints`."""

    name: str
    label: object = None
    keypoints: np.ndarray | None = None
    """(people, frames, joints, 2 or 3)"""
    scores: np.ndarray | None = None

    @classmethod
    def of(cls, number: int, fields: object) -> "_Annotation":
        if not isinstance(fields, dict):
            return cls(str(number))
        name = str(fields.get("frame_dir") or fields.get("filename") or number)
        label = fields.get("label")
        if not isinstance(label, int | float | None):
            label = str(label)
        with suppress(KeyError, TypeError, ValueError):
            scores = fields.get("keypoint_score")
            return cls(name, label, _numbers(fields["keypoint"]), None if scores is None else _numbers(scores))
        return cls(name)

    def __str__(self) -> str:
        return self.name

    def array(self) -> np.ndarray:
        """(frames, people, joints, channels), with the scores as the last channel if there are any."""
        if self.keypoints is None or self.keypoints.ndim != 4:
            raise InputError(self, "its 'keypoint' is not an array of (people, frames, joints, 2 or 3)")
        array = self.keypoints.swapaxes(0, 1)
        check_clip(array.shape[:3], self)
        if self.scores is None:
            return array
        return np.concatenate([array, self.scores.swapaxes(0, 1)[..., None]], -1, dtype=np.float32)


def recognise(listing: Listing, options: ReadOptions) -> Dataset | None:
    entry = listing.only(r".*\.(pkl|pickle)", "pickles")
    if entry is None:
        return None
    with entry.open() as file:
        content = load_data(file, entry)
    notes = Notes()
    with parsing(entry, _EXPECTED):
        if isinstance(content, list):
            content = {"annotations": content}
        annotations = [_Annotation.of(number, fields) for number, fields in enumerate(content["annotations"])]
        protocol, splits = _splits(content.get("split") or {}, options, notes)
        keypoints = _conventions(annotations, options.keypoints, entry, notes)
        if unknown := _unknown_keys(content):
            notes.left_out.append(f"keys of {entry.name}: {some(unknown)}")
    if splits is None:
        splits = {annotation.name: [""] for annotation in annotations}
    elif absent := sorted(splits.keys() - {annotation.name for annotation in annotations}):
        notes.left_out.append(f"names in the splits that have no annotation: {some(absent)}")

    def clips() -> Iterator[Clip | Skipped]:
        yield from (Skipped(one.name, "in no split of this protocol") for one in annotations if one.name not in splits)
        listed = [annotation for annotation in annotations if annotation.name in splits]
        for clip in read_each(partial(_clip, keypoints), listed, "a clip's annotation", _MANY_CLIPS):
            if isinstance(clip, Skipped):
                yield clip
            else:
                yield from (replace(clip, split=split) for split in splits[clip.name])

    return Dataset(
        "PYSKL pickle",
        clips(),
        len(annotations),
        ntu.actions(),
        protocol or None,
        files=[entry],
        keywords=conventions.KEYWORDS,
        notes=notes,
    )


def _numbers(value: Any) -> np.ndarray:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"an array of {array.dtype}")
    return array


def _unknown_keys(content: dict[str, Any]) -> list[str]:
    of_clips = {key for fields in content["annotations"] if isinstance(fields, dict) for key in fields}
    unknown = (of_clips - _KNOWN_KEYS) | (content.keys() - {"annotations", "split"})
    return sorted(map(str, unknown))


def _splits(lists: dict[str, Any], options: ReadOptions, notes: Notes) -> tuple[str, dict[str, list[str]] | None]:
    """The protocol, and each clip's splits under it, from lists with keys such as `xsub_train`."""
    protocols = sorted({protocol_in(key) for key in lists}, key=lambda protocol: (protocol != "xsub", protocol))
    protocol = options.protocol_among(protocols or [""])
    if not lists:
        return protocol, None
    split_of_list = toolkit_splits(key for key in lists if protocol_in(key) == protocol)
    splits: dict[str, list[str]] = defaultdict(list)
    for key, split in split_of_list.items():
        for name in map(str, lists[key]):
            if split not in splits[name]:
                splits[name].append(split)
    notes.used.append(f"Splits from the lists: {some([f'{key} ({split})' for key, split in split_of_list.items()])}")
    if others := [key for key in lists if key not in split_of_list]:
        notes.left_out.append(f"the lists of other protocols: {some(others)}")
    return protocol, dict(splits)


def _conventions(
    annotations: list[_Annotation], options: KeypointOptions, entry: Entry, notes: Notes
) -> KeypointOptions:
    samples = []
    for annotation in sample_of(annotations, conventions.SAMPLE_CLIPS):
        with suppress(InputError, ValueError):  # it is reported when its turn comes
            samples.append((annotation, conventions.some_poses(annotation.array())))
    if not samples:
        raise InputError(entry, f"not {_EXPECTED}: no 'keypoint' of (people, frames, joints, 2 or 3) is in it")

    first, poses = samples[0]
    has_scores = first.scores is not None
    if has_scores and options.channels is None:
        options = replace(options, channels="xyc" if poses.shape[-1] == 3 else "xyzc")
    is_kinect = ntu.Name.of(first.name) and not has_scores and poses.shape[-1] == 3
    usual_layout = ntu.LAYOUT if is_kinect else None
    return conventions.agreed([poses for _, poses in samples], options, entry, notes, usual_layout, usual_dims=3)


def _clip(options: KeypointOptions, annotation: _Annotation) -> Clip:
    everybody = to_skeletons(annotation.array(), options, annotation)
    is_kinect = everybody.dims == 3 and ntu.Name.of(annotation.name) is not None
    skeletons, left_out = main_people_of(everybody, tracked=is_kinect)
    return ntu.numbered_clip(annotation.name, annotation.label, skeletons, "", left_out)
