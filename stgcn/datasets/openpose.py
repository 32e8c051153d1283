"""OpenPose's JSON, one file a frame; and Kinetics-skeleton's, one file a clip."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from stgcn.datasets.clips import Clip, Dataset, label_and_split, parsing, split_named
from stgcn.datasets.entries import Entry, matching, numbers, read_each
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.toolkits import KINETICS_SIZE
from stgcn.limits import check_clip, check_limit
from stgcn.skeleton.catalogue import get_layout, layout_for
from stgcn.skeleton.identities import Identities
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import RATE, Skeletons
from stgcn.tracks.main_people import prominence

_FRAME = r"_?\d+_keypoints\.json"


@dataclass(frozen=True)
class _Frames:
    name: str
    files: tuple[Entry, ...]

    def __str__(self) -> str:
        return self.name


def _tracked(frames: dict[int, list[np.ndarray]], layout: Layout, keep: int, source: object) -> Skeletons:
    """The `keep` most prominent people. These files list each frame's poses in no particular order."""
    first, identities = min(frames, default=0), Identities()
    length = max(frames, default=-1) - first + 1
    check_clip((length, keep, len(layout)), source)
    tracks: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
    for frame, poses in sorted(frames.items()):
        check_limit("bodies", len(poses), source)
        clean = [
            Skeletons.of(pose[None, None, :, :2], layout, pose[None, None, :, 2]).keypoints[0, 0] for pose in poses
        ]
        clean = [pose for pose in clean if np.count_nonzero(pose[:, 2]) >= 3]
        for id, pose in zip(identities.assign(frame / RATE, clean), clean):
            tracks[id][frame - first] = pose

    def standing_out(track: dict[int, np.ndarray]) -> float:
        return prominence(Skeletons.of_one(((frame / RATE, pose) for frame, pose in track.items()), layout))

    keypoints = np.zeros((length, keep, len(layout), 3), np.float32)
    for person, track in enumerate(sorted(tracks.values(), key=standing_out, reverse=True)[:keep]):
        keypoints[[*track], person] = [*track.values()]
    return Skeletons(keypoints, np.arange(length) / RATE, layout)


def _openpose(options: ReadOptions, clip: _Frames) -> Clip:
    frames = {}
    for entry in clip.files:
        with parsing(entry, "OpenPose JSON"):
            poses = [p.get("pose_keypoints_2d") or p["pose_keypoints"] for p in json.loads(entry.read())["people"]]
            frames[numbers(entry.path.name)[-1]] = [np.reshape(pose, (-1, 3)).astype(float) for pose in poses]
    joints = next((len(pose) for poses in frames.values() for pose in poses), 25)
    layout = layout_for(joints, options.keypoints.layout or ("openpose25" if joints == 25 else None), clip)
    label, split = label_and_split(clip.files[0].path)
    return Clip(clip.name, label, _tracked(frames, layout, 1, clip), split)


def _kinetics(has_test: bool, entry: Entry) -> Clip:
    clip = json.loads(entry.read())
    frames = {
        int(frame["frame_index"]): [
            np.column_stack([np.reshape(person["pose"], (18, 2)) * KINETICS_SIZE, person["score"]])
            for person in frame["skeleton"]
        ]
        for frame in clip["data"]
    }
    split = _kinetics_split(entry)
    split = "test" if split == "val" and not has_test else split
    return Clip(entry.path.stem, clip.get("label") or None, _tracked(frames, get_layout("openpose18"), 2, entry), split)


def _kinetics_split(entry: Entry) -> str:
    return split_named(entry.path.parent.name.rpartition("_")[2]) or ""


def recognise(entries: Sequence[Entry], options: ReadOptions) -> Dataset | None:
    groups = defaultdict(list)
    for entry in matching(entries, f"[^/]*{_FRAME}"):
        groups[re.sub(f"{_FRAME}$", "", entry.name, flags=re.IGNORECASE)].append(entry)
    if clips := [_Frames(name, tuple(files)) for name, files in groups.items()]:
        return Dataset(
            "OpenPose", read_each(partial(_openpose, options), clips, "OpenPose JSON"), len(clips), timed=True
        )
    files = matching(entries, r"[^/]*(?<!_label)\.json")
    for entry in files[:20]:
        with parsing(entry, "JSON"), entry.open() as file:
            if b'"frame_index"' in file.read(200):
                read = partial(_kinetics, any(_kinetics_split(entry) == "test" for entry in files))
                return Dataset("Kinetics-skeleton", read_each(read, files, "a Kinetics-skeleton clip"), len(files))
    return None
