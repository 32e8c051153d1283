"""Tracks as the page reads them: when each person is seen, and their keypoints in scripts of half a minute each."""

import base64
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from stgcn.files import atomic
from stgcn.output.bodies import stick_figure
from stgcn.output.review.folder import poses_name
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import LONGEST_GAP, Skeletons, body_centre
from stgcn.tracks.recording import Tracks
from stgcn.video.geometry import Size

_CHUNK = 30  # seconds of poses in one script
_UNITS = 10_000  # across the picture, and down it
_UNSEEN = np.iinfo(np.int16).min
_STEADY = 2.1  # usual intervals between two sightings that are still one run
_PLACE_STEP = 0.25  # seconds between the places that are kept


def pose_format(layout: Layout) -> dict[str, Any]:
    """What the page needs to read the scripts, and to draw a person."""
    bones, dots = stick_figure(layout)
    joints = _drawn_joints(layout)
    return {
        "chunk": _CHUNK,
        "units": _UNITS,
        "unseen": int(_UNSEEN),
        "longestGap": LONGEST_GAP,
        "joints": len(joints),
        "bones": [[joints.index(joint) for joint in bone] for bone in bones],
        "dots": [joints.index(joint) for joint in dots],
    }


def person_data(id: int, track: Skeletons, with_places: bool) -> dict[str, Any]:
    """`runs` are the first and last sightings of the stretches in which no two are more than `step` apart."""
    gaps = np.diff(track.times)
    is_a_break = gaps > _STEADY * track.interval
    step = float(gaps[~is_a_break].max(initial=0))
    runs = [run[[0, -1]].tolist() for run in np.split(track.times, np.flatnonzero(is_a_break) + 1)]
    person = {"id": id, "interval": track.interval, "step": step, "runs": runs}
    if with_places:
        _, kept = np.unique(track.times // _PLACE_STEP, return_index=True)
        centres = np.rint(body_centre(track.keypoints[kept, 0])).astype(int)
        person["places"] = [[round(time, 3), x, y] for time, (x, y) in zip(track.times[kept], centres.tolist())]
    return person


def write_poses(tracks: Tracks, size: Size, subfolder: Path) -> list[int]:
    """A script for each chunk of time in which somebody is seen; and the numbers of those chunks."""
    joints = _drawn_joints(tracks.layout)
    ids_by_chunk = defaultdict(list)
    for id, track in tracks.people.items():
        for chunk in np.unique(track.times // _CHUNK):
            ids_by_chunk[int(chunk)].append(id)

    for chunk, ids in ids_by_chunk.items():
        people = {id: _packed(_during(tracks.people[id], chunk), joints, size) for id in ids}
        arguments = ", ".join(map(json.dumps, (subfolder.name, chunk, people)))
        with atomic(subfolder / poses_name(chunk), shared=True) as partial:
            partial.write_text(f"receivePoses({arguments});\n", "ascii")
    return sorted(ids_by_chunk)


def _drawn_joints(layout: Layout) -> list[int]:
    bones, dots = stick_figure(layout)
    return sorted({*dots, *(joint for bone in bones for joint in bone)})


def _during(track: Skeletons, chunk: int) -> Skeletons:
    """With one more sighting on either side, to interpolate from."""
    first, end = np.searchsorted(track.times, (chunk * _CHUNK, (chunk + 1) * _CHUNK))
    return track.frames(slice(max(0, first - 1), end + 1))


def _packed(track: Skeletons, joints: list[int], size: Size) -> dict[str, Any]:
    """`points` is the Base64 of little-endian int16 (sightings, joints, 2)."""
    keypoints = track.keypoints[:, 0, joints]
    points = np.rint(keypoints[..., :2] / size * _UNITS).clip(-_UNITS, 2 * _UNITS).astype("<i2")
    points[keypoints[..., 2] <= 0] = _UNSEEN
    return {"times": track.times.round(3).tolist(), "points": base64.b64encode(points.tobytes()).decode()}
