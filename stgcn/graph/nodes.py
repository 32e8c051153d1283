"""Other sets of nodes made from a layout's joints, and embeddings of them."""

from itertools import product

import numpy as np

from stgcn.graph.fixed import adjacency, averaging, hops, membership
from stgcn.skeleton.layout import Layout


def parts_layout(layout: Layout) -> Layout:
    """Body parts as joints, linked wherever a bone links them."""
    owner, names = membership(layout).argmax(0), [name for name, _ in layout.parts]
    links = {tuple(sorted((owner[a], owner[b]))) for a, b in layout.bones if owner[a] != owner[b]}
    bones = [[names[a], names[b]] for a, b in sorted(links)]
    return Layout.from_dict(f"{layout.name}_parts", {"joints": names, "bones": bones})


def pair_layout(layout: Layout) -> Layout:
    """Two people as one skeleton, with no bone between them: any such edge has to be learned."""
    sides = ("a", 0), ("b", len(layout))

    def twice(pairs: tuple[tuple[int, int], ...]) -> tuple[tuple[int, int], ...]:
        return tuple((a + shift, b + shift) for (_, shift), (a, b) in product(sides, pairs))

    joints = tuple(f"{who}_{joint}" for (who, _), joint in product(sides, layout.joints))
    parts = tuple(
        (f"{who}_{name}", tuple(i + shift for i in part)) for (who, shift), (name, part) in product(sides, layout.parts)
    )
    return Layout(f"{layout.name}_pair", joints, twice(layout.bones), twice(layout.mirror_pairs), parts)


def walk_visits(layout: Layout, p: float, q: float, steps: int) -> np.ndarray:
    """How often a node2vec walk from each joint is at each other within `steps`: exact, not sampled.

    Going back has weight 1/p, staying beside the previous joint 1, and going further 1/q. DeepWalk is p = q = 1.
    """
    edges, between = adjacency(layout), hops(layout)
    previous, current = np.nonzero(edges)
    bias = np.where(between == 0, 1 / p, np.where(between == 1, 1.0, 1 / q))
    turn = averaging((current[:, None] == previous) * bias[previous][:, current])  # from edge to edge
    joints = np.eye(len(layout))
    on_edge, visits = averaging(joints[:, previous]), np.zeros_like(edges)
    for _ in range(steps):
        visits += on_edge @ joints[current] / steps
        on_edge = on_edge @ turn
    return visits


def walk_embedding(layout: Layout, width: int, p: float, q: float) -> np.ndarray:
    """(joints, width): what skip-gram on those walks converges to, a factor of their mutual information."""
    visits = walk_visits(layout, p, q, steps=4)
    information = np.log(np.maximum(visits / np.maximum(visits.mean(0), 1e-12), 1))
    vectors, values, _ = np.linalg.svd(information)
    return np.pad((vectors * np.sqrt(values))[:, :width], ((0, 0), (0, max(0, width - len(layout)))))
