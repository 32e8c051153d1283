"""Which of a store's clips can be trained on, and under which labels."""

from dataclasses import dataclass

import numpy as np

from stgcn.datasets.store import Store
from stgcn.errors import StgcnError
from stgcn.labels import UNKNOWN, label_key
from stgcn.text import some
from stgcn.training.material import gaps_of


@dataclass(frozen=True, eq=False)
class UsableClips:
    """Test clips are not among them, nor classes that only they or `val` have."""

    labels: tuple[str, ...]
    targets: np.ndarray
    """For every clip of the store, an index into `labels`, or -1."""
    labelled: np.ndarray
    unlabelled: np.ndarray

    @classmethod
    def of(cls, store: Store, add: bool = False) -> "UsableClips":
        """One class is enough to `add`, or where the recordings have background too."""
        is_usable = (store.splits != "test") & (store.frames > 0)
        teaches = is_usable & (store.splits != "val") & (store.targets >= 0)
        classes = np.unique(store.targets[teaches])
        labels = tuple(
            UNKNOWN if label_key(store.labels[target]) == UNKNOWN else store.labels[target] for target in classes
        )
        _check_enough(labels, add or (labels != (UNKNOWN,) and bool(gaps_of(store))))
        targets = np.where(np.isin(store.targets, classes), np.searchsorted(classes, store.targets), -1)
        labelled = np.flatnonzero(is_usable & (targets >= 0))

        is_unlabelled = is_usable & (store.targets < 0)
        if store.recordings:  # a long stretch shows many actions, so no one label can be spread to it
            is_unlabelled &= store.frames <= store.frames[labelled].max()
        return cls(labels, targets, labelled, np.flatnonzero(is_unlabelled))


def _check_enough(labels: tuple[str, ...], one_is_enough: bool) -> None:
    if not labels:
        raise StgcnError("training needs labelled clips outside the test split, and found none")
    if len(labels) == 1 and not one_is_enough:
        raise StgcnError(
            f"training new weights needs at least two classes outside the test split, and found only {some(labels)}. "
            "Pass --add to teach it to the default weights, or to --weights, beside their own labels"
        )
