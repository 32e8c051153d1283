"""The one choice of who a clip is about."""

from collections.abc import Sequence

import numpy as np

from stgcn.skeleton.sequence import Skeletons, body_size

_STEP = 0.2  # seconds between the moments at which a person is measured
_MOTION_WEIGHT = 4  # against size: somebody who moves a quarter of their size in a step counts double
_MOST_MOTION = 0.25  # body sizes in a step; more is a jump of the estimator's


def prominence(track: Skeletons) -> float:
    """How much of a clip is about this one person: their size, the time that they are there, and their motion."""
    moments = track.at(np.arange(track.times[0], track.times[-1] + 1e-6, _STEP))
    size = body_size(moments.keypoints)
    moved = np.linalg.norm(np.diff(moments.keypoints[..., :-1], axis=0), axis=-1)
    seen_in_both = moments.seen[1:] & moments.seen[:-1]
    motion = np.minimum((moved * seen_in_both).mean(-1), _MOST_MOTION * size[1:])
    return float(size.sum() + _MOTION_WEIGHT * motion.sum())


def by_prominence(tracks: Sequence[Skeletons]) -> list[int]:
    """The indices of one-person tracks, the most prominent first."""
    if len(tracks) == 1:
        return [0]
    return sorted(range(len(tracks)), key=lambda index: -prominence(tracks[index]))


def main_people(tracks: Sequence[Skeletons], clip: Skeletons, most: int) -> Skeletons:
    """Up to `most` of the tracks found in `clip`, side by side on its frames, the most prominent first.

    Tracks that never overlap share a place, since a person who is lost comes back as a new track.
    """
    if len(tracks) == 1 and len(tracks[0]) == len(clip):
        return tracks[0]
    keypoints = np.zeros((len(clip), min(most, len(tracks)), *clip.keypoints.shape[2:]), np.float32)
    taken = np.zeros(keypoints.shape[:2], bool)  # (frames, places)
    for index in by_prominence(tracks):
        frames, poses = _on_the_frames(tracks[index], clip.times)
        free = np.flatnonzero(~taken[frames].any(0))
        if len(free):
            keypoints[frames, free[0]] = poses
            taken[frames, free[0]] = True
    return Skeletons(keypoints[:, taken.any(0)], clip.times, clip.layout)


def _on_the_frames(track: Skeletons, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The frames that a track is in, its short gaps bridged; and its (frames, joints, channels) there."""
    first, last = np.searchsorted(times, track.times[[0, -1]])
    has_gaps = len(track) < last + 1 - first
    if has_gaps:
        track = track.at(times[first : last + 1])
    present = track.present[:, 0]
    return first + np.flatnonzero(present), track.keypoints[present, 0]
