"""Setting validation clips aside from the training data. The test split never comes here."""

from collections import defaultdict

import numpy as np

from stgcn.datasets.store import Store

_FEWEST = 5  # a class with fewer clips needs them all


def split_off_validation(store: Store, clips: np.ndarray, share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """`clips` as (training, validation): the dataset's own `val`, or else whole groups up to `share` of each class."""
    held = store.splits[clips] == "val"
    if held.any():
        return clips[~held], clips[held]
    members = defaultdict(list)
    for place, clip in enumerate(clips):
        members[store.groups[clip] or store.digests[clip]].append(place)
    targets, groups = store.targets[clips], list(members.values())
    totals = np.bincount(targets)
    wanted, taken = np.where(totals >= _FEWEST, share * totals, 0), np.zeros_like(totals)
    for group in np.random.default_rng(seed).permutation(len(groups)):
        counts = np.bincount(targets[groups[group]], minlength=len(totals))
        useful = counts[taken < wanted].sum() > counts.sum() / 2
        if useful and (taken + counts <= 0.5 * totals).all():
            held[groups[group]] = True
            taken += counts
    return clips[~held], clips[held]
