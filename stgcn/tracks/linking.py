"""The one way from poses to tracks: give each pose an id, and collect the poses of each id."""

from collections import defaultdict

import numpy as np

from stgcn.skeleton.identities import Identities, is_identifiable
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons, body_size

BRIEFEST = 0.3
"""Seconds; anyone seen for less was probably not there."""
_GLIMPSE = 0.12  # seconds that are enough where there is nobody else...
_GLIMPSE_SHARE = 0.05  # ...if they are this much of the recording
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
    people = [pose for pose in poses if is_identifiable(pose)]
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
    """Those who stayed; or, if that is nobody, those who were glimpsed in a short recording."""

    def staying(briefest: float) -> list[Skeletons]:
        return [track for track in tracks if track.times[-1] - track.times[0] >= briefest]

    return staying(min(BRIEFEST, seconds / 2)) or staying(max(_GLIMPSE, _GLIMPSE_SHARE * seconds))


def _keeps_its_order(clip: Skeletons) -> bool:
    """Whether each place in the array follows one person. Then the user's own tracking stands, and ours is spared."""
    if clip.people == 1:
        return True
    places = _Places(clip)
    return not (places.any_jumps() or places.any_is_taken_over() or places.any_moves_over())


class _Places:
    """How the pose in each place of an array changes. Arrays are (frames - 1, people), for the step to each frame."""

    def __init__(self, clip: Skeletons) -> None:
        seen = clip.seen.astype(np.float32)[:, :, None]
        self._centres = (seen @ clip.keypoints)[:, :, 0, :-1] / seen.sum(-1).clip(1)  # as body_centre, but faster
        self._sizes = np.array([_usual_size(clip.person(place)) for place in range(clip.people)])
        self._steps = np.linalg.norm(np.diff(self._centres, axis=0), axis=-1) / self._sizes
        present = clip.present
        self._before = present[:-1]
        self._after = present[1:]

    def any_jumps(self) -> bool:
        return bool((self._steps[self._before & self._after] > _JUMP).any())

    def any_is_taken_over(self) -> bool:
        """By a pose that is far nearer to where somebody else was."""
        frames, places = np.nonzero(self._before & self._after & (self._steps > _SMALL_STEP))
        is_nearer = self._distances(frames, places) < self._steps[frames, places, None] / 2
        return bool((is_nearer & self._before[frames]).any())

    def any_moves_over(self) -> bool:
        """A place fills just as one close by empties."""
        frames, places = np.nonzero(~self._before & self._after)
        emptied = self._before[frames] & ~self._after[frames]
        return bool((emptied & (self._distances(frames, places) < _JUMP)).any())

    def _distances(self, frames: np.ndarray, places: np.ndarray) -> np.ndarray:
        """(poses, people): from the pose after each of these steps to everybody before it, in body sizes."""
        offsets = self._centres[frames] - self._centres[frames + 1, places, None]
        return np.linalg.norm(offsets, axis=-1) / self._sizes[places, None]


def _usual_size(person: Skeletons) -> float:
    return max(float(body_size(person.sample(_FRAMES_MEASURED).keypoints).mean()), 1e-9)
