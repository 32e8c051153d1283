"""Graphs that follow from a layout alone. Each builder in `FIXED` returns (matrices, nodes, nodes)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from stgcn.skeleton.layout import Layout


def adjacency(layout: Layout) -> np.ndarray:
    """(joints, joints): 1 where a bone links two."""
    matrix = np.zeros((len(layout), len(layout)))
    for child, parent in layout.bones:
        matrix[child, parent] = 1
        matrix[parent, child] = 1
    np.fill_diagonal(matrix, 0)
    return matrix


def hops(layout: Layout) -> np.ndarray:
    """The number of bones between each two joints, by Floyd and Warshall's method; infinite where there is no path."""
    distance = np.where(adjacency(layout) > 0, 1.0, np.inf)
    np.fill_diagonal(distance, 0)
    for via in range(len(layout)):
        distance = np.minimum(distance, distance[:, via, None] + distance[via])
    return distance


def laplacian(layout: Layout) -> np.ndarray:
    """I - D^-1/2 A D^-1/2"""
    return np.eye(len(layout)) - _symmetrically_normalised(adjacency(layout))


def incidence(layout: Layout) -> np.ndarray:
    """(bones, joints): 1 at the child and -1 at the parent."""
    matrix = np.zeros((len(layout.bones), len(layout)))
    for bone, (child, parent) in enumerate(layout.bones):
        matrix[bone, child] += 1
        matrix[bone, parent] -= 1
    return matrix


def membership(layout: Layout) -> np.ndarray:
    """(parts, joints): 1 where the joint is in the body part."""
    matrix = np.zeros((len(layout.parts), len(layout)))
    for part, (_, joints) in enumerate(layout.parts):
        matrix[part, list(joints)] = 1
    return matrix


def row_normalised(matrices: ArrayLike) -> np.ndarray:
    """D^-1 A: each row scaled to sum to 1, so that a node receives its neighbours' mean. An empty row stays so."""
    matrices = np.asarray(matrices, float)
    return matrices / np.maximum(matrices.sum(-1, keepdims=True), 1e-12)


def _symmetrically_normalised(matrix: np.ndarray) -> np.ndarray:
    """D^-1/2 A D^-1/2"""
    root_degree = np.sqrt(np.maximum(matrix.sum(-1), 1e-12))
    return matrix / root_degree[:, None] / root_degree


def anatomy(layout: Layout, order: int) -> np.ndarray:
    """Self, parent, children, neighbours, two hops, everyone, the other side's twin, and self again."""
    between = hops(layout)
    itself = np.eye(len(layout))
    parent = itself[layout.parents] * (1 - itself)  # a root has none
    children = parent.T
    everyone = np.ones_like(itself)
    twin = itself[layout.mirrored]
    return row_normalised([itself, parent, children, between == 1, between == 2, everyone, twin, itself])


def no_edges(layout: Layout, order: int) -> np.ndarray:
    return np.eye(len(layout))[None]


def uniform(layout: Layout, order: int) -> np.ndarray:
    """A joint and its neighbours in one subset (Yan et al. 2018), which is also Kipf and Welling's random walk."""
    return row_normalised([hops(layout) <= 1])


def distance(layout: Layout, order: int) -> np.ndarray:
    """Yan et al.: one subset for the joint, one for its neighbours, each normalised by its own size."""
    between = hops(layout)
    return row_normalised([between == 0, between == 1])


def spatial(layout: Layout, order: int) -> np.ndarray:
    """Yan et al.: neighbours as far from the body's centre as the joint, nearer to it, and further."""
    between = np.minimum(hops(layout), len(layout))  # finite, even where there is no path
    centre = between.sum(1).argmin()
    depth = between[centre]
    linked = between <= 1
    level = depth == depth[:, None]
    nearer = depth < depth[:, None]
    further = depth > depth[:, None]
    return row_normalised([linked & level, linked & nearer, linked & further])


def kipf(layout: Layout, order: int) -> np.ndarray:
    """Kipf and Welling 2017: D^-1/2 (A + I) D^-1/2."""
    return _symmetrically_normalised(adjacency(layout) + np.eye(len(layout)))[None]


def chebyshev(layout: Layout, order: int) -> np.ndarray:
    """Defferrard et al. 2016: T_0 to T_order of the Laplacian, rescaled to [-1, 1]."""
    identity = np.eye(len(layout))
    largest_eigenvalue = np.linalg.eigvalsh(laplacian(layout))[-1]
    scaled = 2 * laplacian(layout) / largest_eigenvalue - identity
    terms = [identity, scaled]
    while len(terms) <= order:
        terms.append(2 * scaled @ terms[-1] - terms[-2])
    return np.array(terms)


def hypergraph(layout: Layout, order: int) -> np.ndarray:
    """Self, and Feng et al. 2019 with body parts as hyperedges: Dv^-1/2 H De^-1 H^T Dv^-1/2."""
    parts = membership(layout)
    through_parts = parts.T @ row_normalised(parts)
    return np.array([np.eye(len(layout)), _symmetrically_normalised(through_parts)])


def line(layout: Layout, order: int) -> np.ndarray:
    """Nodes are the joints, then the bones: self, joints with their bones, and bones that share a joint."""
    ends = np.abs(incidence(layout))
    bones, joints = ends.shape
    touching = np.block([[np.zeros((joints, joints)), ends.T], [ends, np.zeros((bones, bones))]])
    shared_joints = ends @ ends.T  # (bones, bones)
    sharing = np.pad(shared_joints == 1, (joints, 0))
    return row_normalised([np.eye(joints + bones), touching, sharing])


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
