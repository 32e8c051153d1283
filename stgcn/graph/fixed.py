"""Graphs that follow from a layout alone. Each builder returns (matrices, nodes, nodes)."""

from collections.abc import Callable

import numpy as np

from stgcn.skeleton.layout import Layout


def adjacency(layout: Layout) -> np.ndarray:
    matrix = np.zeros((len(layout), len(layout)))
    for child, parent in layout.bones:
        matrix[child, parent] = matrix[parent, child] = child != parent
    return matrix


def hops(layout: Layout) -> np.ndarray:
    """The number of bones between each two joints; infinite where there is no path."""
    distance = np.where(adjacency(layout) > 0, 1.0, np.inf)
    np.fill_diagonal(distance, 0)
    for via in range(len(layout)):
        distance = np.minimum(distance, distance[:, via, None] + distance[via])
    return distance


def laplacian(layout: Layout) -> np.ndarray:
    return np.eye(len(layout)) - _symmetric(adjacency(layout))


def incidence(layout: Layout) -> np.ndarray:
    """(bones, joints): 1 at the child and -1 at the parent."""
    joints = np.eye(len(layout))
    return np.array([joints[child] - joints[parent] for child, parent in layout.bones]).reshape(-1, len(layout))


def membership(layout: Layout) -> np.ndarray:
    """(parts, joints)"""
    return np.array([np.isin(range(len(layout)), joints) for _, joints in layout.parts], float)


def averaging(matrix: np.ndarray) -> np.ndarray:
    """Each row scaled to sum to 1."""
    return matrix / np.maximum(matrix.sum(-1, keepdims=True), 1e-12)


def _symmetric(matrix: np.ndarray) -> np.ndarray:
    root = np.sqrt(np.maximum(matrix.sum(-1), 1e-12))
    return matrix / root[:, None] / root


def anatomy(layout: Layout, order: int) -> np.ndarray:
    """Self, parent, children, neighbours, two hops, everyone, the other side's twin, and self again."""
    distance, joints = hops(layout), np.eye(len(layout))
    parent = joints[layout.parents] * (1 - joints)
    stack = [joints, parent, parent.T, distance == 1, distance == 2, np.ones_like(joints), joints[layout.mirrored]]
    return averaging(np.array([*stack, joints], float))


def no_edges(layout: Layout, order: int) -> np.ndarray:
    return np.eye(len(layout))[None]


def uniform(layout: Layout, order: int) -> np.ndarray:
    """A joint and its neighbours in one subset (Yan et al. 2018), which is also Kipf and Welling's random walk."""
    return averaging(hops(layout) <= 1)[None]


def distance(layout: Layout, order: int) -> np.ndarray:
    """Yan et al.: one subset for the joint, one for its neighbours, each normalised by its own size."""
    return averaging(np.array([hops(layout) == 0, hops(layout) == 1], float))


def spatial(layout: Layout, order: int) -> np.ndarray:
    """Yan et al.: neighbours as far from the body's centre as the joint, nearer to it, and further."""
    between = hops(layout)
    reach = np.minimum(between, len(layout))
    depth = reach[reach.sum(1).argmin()]
    nearer = np.sign(depth[:, None] - depth)
    return averaging(np.array([(between <= 1) & (nearer == side) for side in (0, 1, -1)], float))


def kipf(layout: Layout, order: int) -> np.ndarray:
    """Kipf and Welling 2017: D^-1/2 (A + I) D^-1/2."""
    return _symmetric((hops(layout) <= 1).astype(float))[None]


def chebyshev(layout: Layout, order: int) -> np.ndarray:
    """Defferrard et al. 2016: T_0 to T_order of the Laplacian, rescaled to [-1, 1]."""
    scaled = 2 * laplacian(layout) / np.linalg.eigvalsh(laplacian(layout))[-1] - np.eye(len(layout))
    terms = [np.eye(len(layout)), scaled]
    while len(terms) <= order:
        terms.append(2 * scaled @ terms[-1] - terms[-2])
    return np.array(terms)


def hypergraph(layout: Layout, order: int) -> np.ndarray:
    """Self, and Feng et al. 2019 with body parts as hyperedges: Dv^-1/2 H De^-1 H^T Dv^-1/2."""
    return np.array([np.eye(len(layout)), _symmetric(membership(layout).T @ averaging(membership(layout)))])


def line(layout: Layout, order: int) -> np.ndarray:
    """Nodes are the joints, then the bones: self, joints with their bones, and bones that share a joint."""
    ends = np.abs(incidence(layout))
    bones, joints = ends.shape
    touching = np.block([[np.zeros((joints, joints)), ends.T], [ends, np.zeros((bones, bones))]])
    sharing = np.pad((ends @ ends.T) == 1, (joints, 0))
    return averaging(np.array([np.eye(joints + bones), touching, sharing], float))


FIXED: dict[str, Callable[[Layout, int], np.ndarray]] = {
    "anatomy": anatomy,
    "none": no_edges,
    "uniform": uniform,
    "distance": distance,
    "spatial": spatial,
    "kipf": kipf,
    "random_walk": uniform,
    "chebyshev": chebyshev,
    "hypergraph": hypergraph,
    "line": line,
    "sage": distance,  # Hamilton et al. 2017: self beside the mean, or the maximum, of the neighbours
}
