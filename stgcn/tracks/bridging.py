"""Filling in the frames of a track that no pose was estimated on."""

import numpy as np

from stgcn.skeleton.sequence import Skeletons


def bridged(track: Skeletons, times: np.ndarray) -> Skeletons:
    """One person's track with a pose at each of the recording's `times`, apart from those in long gaps.

    Joints move along cubic curves, since straight lines would cut the turning points off a swinging limb.
    """
    first, last = np.searchsorted(times, track.times[[0, -1]])
    wanted = times[first : last + 1]
    if len(wanted) == len(track):
        return track
    filled = track.at(wanted)
    filled.keypoints[..., :-1] += _bends(track, wanted)
    return filled.frames(filled.present[:, 0])


def _bends(track: Skeletons, times: np.ndarray) -> np.ndarray:
    """(times, 1, joints, dims): how far a Hermite spline through the poses is from the straight lines between them."""
    places = track.keypoints[..., :-1]
    durations = np.diff(track.times).astype(np.float32)[:, None, None, None]
    speeds = np.diff(places, axis=0) / durations  # along each line

    # The speed at each pose. Where a joint is not seen on both sides, its curve leaves along the line.
    is_known = (track.seen[:-2] & track.seen[1:-1] & track.seen[2:])[..., None]
    before, after = durations[:-1], durations[1:]
    through = (speeds[:-1] * after + speeds[1:] * before) / (before + after)
    leaving = np.zeros_like(speeds)
    leaving[1:] = np.where(is_known, through - speeds[1:], 0)
    arriving = np.zeros_like(speeds)
    arriving[:-1] = np.where(is_known, through - speeds[:-1], 0)

    line = (np.searchsorted(track.times, times, side="right") - 1).clip(0, len(speeds) - 1)
    share = (times - track.times[line])[:, None, None, None] / durations[line]
    return durations[line] * share * (1 - share) * ((1 - share) * leaving[line] - share * arriving[line])
