"""Setting validation clips aside from the training data. The test split never comes here."""

from collections import defaultdict

import numpy as np

from stgcn.datasets.store import Store

_FEWEST_CLIPS = 5  # a class with fewer needs them all for training
_LARGEST_SHARE = 0.5  # of any class, however its clips are grouped


def split_off_validation(store: Store, clips: np.ndarray, share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """`clips` as (training, validation): the dataset's own `val`, or else whole groups up to `share` of each class."""
    is_validation = store.splits[clips] == "val"
    if not is_validation.any():  # the smoothing is fitted on recordings, so they come first
        is_validation = _whole_recordings(store, clips, share, seed)
    if not is_validation.any():
        is_validation = _whole_groups(store, clips, share, seed)
    return clips[~is_validation], clips[is_validation]


def _whole_recordings(store: Store, clips: np.ndarray, share: float, seed: int) -> np.ndarray:
    """For each of `clips`, whether it is in a group that is set aside for its stretches."""
    stretches = np.intersect1d(clips, [row.clip for recording in store.recordings for row in recording.rows]).astype(
        int
    )
    held_out = stretches[_whole_groups(store, stretches, share, seed)]
    is_set_aside = np.isin(store.groups[clips], store.groups[held_out])
    leaves_every_class = set(store.targets[clips[~is_set_aside]]) == set(store.targets[clips])
    return is_set_aside & leaves_every_class


def _whole_groups(store: Store, clips: np.ndarray, share: float, seed: int) -> np.ndarray:
    """For each of `clips`, whether it is set aside."""
    places_by_group = defaultdict(list)
    for place, clip in enumerate(clips):
        group = store.groups[clip] or store.digests[clip]  # at least, copies of a clip stay together
        places_by_group[group].append(place)
    groups = list(places_by_group.values())

    # These count the clips of each class.
    targets = store.targets[clips]
    totals = np.bincount(targets)
    wanted = np.where(totals >= _FEWEST_CLIPS, share * totals, 0)
    taken = np.zeros_like(totals)

    is_set_aside = np.zeros(len(clips), bool)
    for index in np.random.default_rng(seed).permutation(len(groups)):
        places = groups[index]
        counts = np.bincount(targets[places], minlength=len(totals))
        is_mostly_wanted = counts[taken < wanted].sum() > counts.sum() / 2
        leaves_enough = (taken + counts <= _LARGEST_SHARE * totals).all()
        if is_mostly_wanted and leaves_enough:
            is_set_aside[places] = True
            taken += counts
    return is_set_aside
