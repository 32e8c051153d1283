"""OpenPose's JSON: one file for each frame, in class folders."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from stgcn.datasets.clips import Clip, Dataset, Notes, parsing
from stgcn.datasets.detections import stacked
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.folders import Place, places_of
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.people import main_people_of
from stgcn.datasets.table_search import refuse_tables
from stgcn.datasets.workers import read_each
from stgcn.skeleton.catalogue import AUTO, get_layout, layout_for
from stgcn.skeleton.layout import Layout
from stgcn.tracks.arrays import to_skeletons
from stgcn.tracks.options import KeypointOptions

_EXPECTED = "OpenPose JSON"
_ENDING = re.compile(r"_?(?<!\d)(\d+)_keypoints\.json$", re.IGNORECASE)
_LAYOUTS = {25: "openpose25", 18: "openpose18", 15: "mpi15"}  # of its three body models
_USUAL_JOINTS = 25
_OTHER_KEYPOINTS = {"hand": "hands", "face": "faces", "pose_keypoints_3d": "3D keypoints"}  # by how their keys begin


@dataclass(frozen=True)
class _Frames:
    """A clip's files, by frame number."""

    name: str
    files: dict[int, Entry]
    place: Place

    def __str__(self) -> str:
        return self.name


def recognise(listing: Listing, options: ReadOptions) -> Dataset | None:
    by_clip: dict[str, dict[int, Entry]] = defaultdict(dict)
    for entry in listing.entries:
        if ending := _ENDING.search(entry.name):
            by_clip[entry.name[: ending.start()]][int(ending[1])] = entry
    if not by_clip:
        return None
    frame_files = [entry for files in by_clip.values() for entry in files.values()]
    refuse_tables(listing, frame_files, options)
    folders = {name: next(iter(files.values())).path.parent for name, files in by_clip.items()}
    notes = Notes(used=[f"The main person's body, at {options.keypoints.fps:g} frames a second"])
    places = places_of(folders.values(), listing.source, notes)
    groups = [_Frames(name, files, places[folders[name]]) for name, files in by_clip.items()]
    return Dataset(
        "OpenPose",
        read_each(partial(_read, options.keypoints), groups, _EXPECTED),
        len(groups),
        timed=True,
        files=frame_files,
        keywords=frozenset({"fps", "size"}),
        notes=notes,
    )


def _read(options: KeypointOptions, clip: _Frames) -> Clip:
    frames = {}
    filled_keys: set[str] = set()
    for number, entry in clip.files.items():
        with parsing(entry, _EXPECTED):
            people = json.loads(entry.read())["people"]
            frames[number] = [_body(person) for person in people]
            filled_keys.update(key for person in people for key, values in person.items() if values)
    joints = next((len(pose) for poses in frames.values() for pose in poses), None)
    layout = _layout(joints, options, clip)
    array = stacked(frames, len(layout), clip)
    everybody = to_skeletons(array, replace(options, layout=layout, channels="xyc"), clip)
    skeletons, left_out = main_people_of(everybody, most=1)
    for beginning, what in _OTHER_KEYPOINTS.items():
        if any(key.startswith(beginning) for key in filled_keys):
            left_out += (what,)
    return Clip(clip.name, clip.place.label, skeletons, clip.place.split, left_out=left_out)


def _body(person: dict[str, list[float]]) -> np.ndarray:
    """(joints, 3). The key lacks its `_2d` in the first versions."""
    values = person.get("pose_keypoints_2d") or person["pose_keypoints"]
    return np.array(values, np.float32).reshape(-1, 3)


def _layout(joints: int | None, options: KeypointOptions, source: object) -> Layout:
    """A layout that is given with another number of joints is one to convert to, which is done later."""
    given = options.layout
    if joints is None:
        return get_layout(_LAYOUTS[_USUAL_JOINTS])
    names_these_joints = given is not None and (given == AUTO or len(get_layout(given)) == joints)
    if names_these_joints or joints not in _LAYOUTS:
        return layout_for(joints, given, source)
    return get_layout(_LAYOUTS[joints])
