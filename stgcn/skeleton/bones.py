"""Inferring the bones of a skeleton that came without any, from how its joints move."""

import warnings
from collections.abc import Iterable

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree, shortest_path

from stgcn.errors import StgcnError
from stgcn.skeleton.sequence import Skeletons, body_size


def inferred_bones(clips: Iterable[Skeletons]) -> tuple[tuple[int, int], ...]:
    """The spanning tree of pairs that never get far apart and whose distance never varies much, rooted at its centre.

    Steadiness alone cannot tell a bone from a diagonal across a rigid torso, which is longer; and typical values
    cannot tell it from two feet that mostly stand still, so both measures are taken from the liveliest clips.
    """
    measures = []
    for clip in clips:
        keypoints = clip.keypoints[:: len(clip) // 24 + 1, 0]
        points, seen = keypoints[..., :-1] / max(float(body_size(keypoints).mean()), 1e-9), keypoints[..., -1] > 0
        distance = np.ma.array(np.linalg.norm(points[:, :, None] - points[:, None], axis=-1))
        distance[~(seen[:, :, None] & seen[:, None])] = np.ma.masked
        measures.append([distance.max(0).filled(np.nan), distance.std(0).filled(np.nan)])
        if len(measures) * distance[0].size > 2e7:
            break
    if not measures:
        raise StgcnError("bones cannot be inferred without a training clip of two frames or more")
    with warnings.catch_warnings(action="ignore"):  # a joint that is never seen
        reach, wobble = np.nanquantile(measures, 0.95, axis=0)
    tree = minimum_spanning_tree(np.nan_to_num((reach + 1e-4) * (wobble + 1e-3), nan=1e9))
    root = int(shortest_path(tree, directed=False, unweighted=True).sum(1).argmin())
    order, parents = breadth_first_order(tree, root, directed=False)
    return tuple(sorted((int(joint), int(parents[joint])) for joint in order[1:]))
