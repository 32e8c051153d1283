"""From a detector's poses, frame by frame and in no particular order, to one array."""

import numpy as np

from stgcn.limits import check_clip


def stacked(frames: dict[int, list[np.ndarray]], joints: int, source: object) -> np.ndarray:
    """(frames, people, joints, 3) from each frame number's (joints, 3) poses. A missing frame has nobody."""
    first = min(frames, default=0)
    length = max(frames, default=-1) - first + 1
    people = max(map(len, frames.values()), default=0)
    check_clip((length, people, joints), source)
    array = np.zeros((length, people, joints, 3), np.float32)
    for number, poses in frames.items():
        if poses:
            array[number - first, : len(poses)] = poses
    return array
