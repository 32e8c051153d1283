"""The one way from poses to tracks: give each pose an id, and collect the poses of each id."""

import math
from collections import defaultdict

import numpy as np

from stgcn.skeleton.identities import Identities
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons, body_size

BRIEFEST = 0.3
"""Seconds; anyone seen for less was probably not there."""
_FEWEST_JOINTS = 3  # a pose with fewer says too little about whose it is
_FRAMES_MEASURED = 8  # for a person's size

# In body sizes, from one frame to the next.
_SMALL_STEP = 0.25  # is anybody's own movement
_JUMP = 3.0  # is nobody's


class TrackBuilder:
    """Collects poses that have ids. They are packed tightly, since a long video has very many."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._times: dict[int, list[float]] = defaultdict(list)
        self._keypoints: dict[int, bytearray] = defaultdict(bytearray)

    def add(self, id: int, time: float, pose: np.ndarray) -> None:
        """A (joints, channels) pose, later than that person's last."""
        self._times[id].append(time)
        self._keypoints[id] += pose.astype(np.float32).tobytes()

    def last_seen(self, id: int) -> float:
        return self._times[id][-1] if id in self._times else -math.inf

    def tracks(self, seconds: float) -> list[Skeletons]:
        """Everybody who stayed, in order of appearance. `seconds` is how long the recording is."""
        tracks = []
        for id, times in self._times.items():
            channels = len(self._keypoints[id]) // (4 * len(times) * len(self._layout))
            keypoints = np.frombuffer(self._keypoints[id], np.float32).reshape(-1, 1, len(self._layout), channels)
            tracks.append(Skeletons(keypoints, np.array(times), self._layout))
        return sorted(_lasting(tracks, seconds), key=lambda track: track.times[0])


def identify(identities: Identities, time: float, poses: np.ndarray) -> dict[int, np.ndarray]:
    """One frame's (people, joints, channels), in any order, by id."""
    enough = min(_FEWEST_JOINTS, poses.shape[1])
    people = list(poses[np.count_nonzero(poses[..., -1], axis=1) >= enough])
    return dict(zip(identities.assign(time, people), people))


def link(clip: Skeletons) -> list[Skeletons]:
    """A track for each person in `clip`, whose frames may list them in any order. A track has no empty frames."""
    clip = clip.trimmed()
    if not len(clip):
        return []
    seconds = clip.times[-1] - clip.times[0]
    if _keeps_its_order(clip):
        return _lasting(separate(clip), seconds)
    identities = Identities()
    builder = TrackBuilder(clip.layout)
    for time, poses in zip(clip.times, clip.keypoints):
        for id, pose in identify(identities, time, poses).items():
            builder.add(id, time, pose)
    return builder.tracks(seconds)


def separate(clip: Skeletons) -> list[Skeletons]:
    """A track for each person in a clip whose people are known to keep their order."""
    tracks = []
    for index, present in enumerate(clip.present.T):
        if present.all():
            tracks.append(clip.person(index))
        elif present.any():
            tracks.append(clip.person(index).frames(present))
    return tracks


def _lasting(tracks: list[Skeletons], seconds: float) -> list[Skeletons]:
    briefest = min(BRIEFEST, seconds / 2)
    return [track for track in tracks if track.times[-1] - track.times[0] >= briefest]


def _keeps_its_order(clip: Skeletons) -> bool:
    """Whether each place in the array follows one person. Then the user's own tracking stands, and ours is spared."""
    if clip.people == 1:
        return True
    present = clip.present
    seen = clip.seen.astype(np.float32)[:, :, None]
    centres = (seen @ clip.keypoints)[:, :, 0, :-1] / seen.sum(-1).clip(1)  # (frames, people, dims), as body_centre
    sizes = np.array([_usual_size(clip.keypoints[:, place], present[:, place]) for place in range(clip.people)])
    steps = np.linalg.norm(np.diff(centres, axis=0), axis=-1) / sizes
    stayed = present[:-1] & present[1:]
    arrived = ~present[:-1] & present[1:]
    if (steps[stayed] > _JUMP).any():
        return False

    # A pose that has just arrived, or has moved far, may be nearer to where somebody else was.
    before, place = np.nonzero(arrived | (stayed & (steps > _SMALL_STEP)))
    distances = np.linalg.norm(centres[before] - centres[before + 1, place, None], axis=-1)  # (poses, people)
    distances /= sizes[place, None]
    took_over = stayed[before, place, None] & present[before] & (distances < steps[before, place, None] / 2)
    left = present[before] & ~present[before + 1]
    moved_over = arrived[before, place, None] & left & (distances < _JUMP)
    return not (took_over | moved_over).any()


def _usual_size(poses: np.ndarray, present: np.ndarray) -> float:
    frames = np.flatnonzero(present)
    some = poses[frames[:: len(frames) // _FRAMES_MEASURED + 1]]
    return max(float(body_size(some).mean()), 1e-9)
