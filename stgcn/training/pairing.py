"""Whether a network is to see each person alone, or beside their nearest neighbour."""

import numpy as np

from stgcn.datasets.people import MOST_PEOPLE
from stgcn.datasets.recordings import NO_CLIP, StoredRecording
from stgcn.datasets.store import Store
from stgcn.samples import sample_of
from stgcn.skeleton.sequence import body_size
from stgcn.training.banks import bank_of
from stgcn.windows.bank import Bank

_CLIPS_LOOKED_AT = 30  # of each class
_FRAMES_LOOKED_AT = 24
_TOUCHING = 0.5  # body sizes between the nearest joints of two people
_MOSTLY = 0.6


def people_seen(store: Store, labelled: np.ndarray, pairs: bool | str) -> int:
    """`pairs` is the config's. By default neighbours count if, in most clips of some class, they come to touch."""
    most = min(MOST_PEOPLE, int(store.people[labelled].max()))
    if pairs != "auto":
        return most if pairs else 1
    if most == 1 or not store.has_neighbours:
        return most
    if any(_labels_people_apart(store, recording) for recording in store.recordings):
        return 1  # a pair gets one label
    bank = bank_of(store, store.layout)
    for target in np.unique(store.targets[labelled]):
        clips = np.array(sample_of(labelled[store.targets[labelled] == target], _CLIPS_LOOKED_AT))
        if _come_to_touch(bank, clips).mean() >= _MOSTLY:
            return most
    return 1


def _come_to_touch(bank: Bank, clips: np.ndarray) -> np.ndarray:
    positions = (bank.frames[clips, None] - 1) * np.linspace(0, 1, _FRAMES_LOOKED_AT)
    own, theirs = np.moveaxis(bank.gather(clips, positions, 2).numpy(), 1, 0)  # each (clips, time, joints, channels)
    offsets = own[..., :, None, :-1] - theirs[..., None, :, :-1]
    both_seen = (own[..., :, None, -1] > 0) & (theirs[..., None, :, -1] > 0)
    distances = np.where(both_seen, np.linalg.norm(offsets, axis=-1), np.inf).min((2, 3))  # (clips, time)
    return np.asarray((distances < _TOUCHING * body_size(own)).any(1))


def _labels_people_apart(store: Store, recording: StoredRecording) -> bool:
    """Whether neighbours mostly have different labels, where both have one."""
    rows = [row for row in recording.rows if row.is_named and row.clip != NO_CLIP and store.people[row.clip] > 1]
    alike = 0.0
    unlike = 0.0
    for index, row in enumerate(rows):
        for later in range(index + 1, len(rows)):
            other = rows[later]
            if other.start >= row.end:
                break
            shared = (min(row.end, other.end) - other.start) if other.person != row.person else 0.0
            if store.targets[row.clip] == store.targets[other.clip]:
                alike += shared
            else:
                unlike += shared
    return unlike > alike
