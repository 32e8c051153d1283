"""Inferring the bones of a skeleton that came without any, from how its joints move."""

import warnings
from collections.abc import Iterable

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree, shortest_path

from stgcn.errors import StgcnError
from stgcn.samples import sample_of
from stgcn.skeleton.layout import Pairs
from stgcn.skeleton.sequence import Skeletons, body_size

_FRAMES = 24  # looked at in each clip
_MOST_DISTANCES = 2e7  # clips x joints x joints kept, which bounds the memory
_LIVELIEST = 0.95  # the quantile over clips
_LEAST_REACH = 1e-4  # body sizes; with these two, a pair that is perfect in one measure is still ranked by the other
_LEAST_WOBBLE = 1e-3
_NEVER_SEEN_TOGETHER = 1e9  # the cost of such a pair


def inferred_bones(clips: Iterable[Skeletons]) -> Pairs:
    """The spanning tree of pairs that never get far apart and whose distance never varies much, rooted at its centre.

    Steadiness alone cannot tell a bone from a diagonal across a rigid torso, which is longer; and typical values
    cannot tell it from two feet that mostly stand still, so both measures are taken from the liveliest clips.
    """
    measures = []
    for clip in clips:
        measures.append(_reach_and_wobble(clip))
        if len(measures) * len(clip.layout) ** 2 > _MOST_DISTANCES:
            break
    if not measures:
        raise StgcnError("bones cannot be inferred without a training clip of two frames or more")
    with warnings.catch_warnings(action="ignore"):  # about a joint that is never seen
        reach, wobble = np.nanquantile(measures, _LIVELIEST, axis=0)
    costs = np.nan_to_num((reach + _LEAST_REACH) * (wobble + _LEAST_WOBBLE), nan=_NEVER_SEEN_TOGETHER)

    tree = minimum_spanning_tree(costs)
    root = int(shortest_path(tree, directed=False, unweighted=True).sum(1).argmin())
    order, parents = breadth_first_order(tree, root, directed=False)
    return tuple(sorted((int(joint), int(parents[joint])) for joint in order[1:]))


def _reach_and_wobble(clip: Skeletons) -> np.ndarray:
    """(2, joints, joints): each pair's greatest distance and its standard deviation, in body sizes."""
    keypoints = sample_of(clip.keypoints[:, 0], _FRAMES)
    points = keypoints[..., :-1] / max(float(body_size(keypoints).mean()), 1e-9)
    seen = keypoints[..., -1] > 0
    distance = np.linalg.norm(points[:, :, None] - points[:, None], axis=-1)  # (frames, joints, joints)
    known = np.ma.array(distance, mask=~(seen[:, :, None] & seen[:, None]))
    return np.array([known.max(0).filled(np.nan), known.std(0).filled(np.nan)])
