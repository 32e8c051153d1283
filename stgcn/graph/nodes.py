"""Other sets of nodes made from a layout's joints, and embeddings of them."""

import numpy as np

from stgcn.graph.fixed import adjacency, hops, membership, row_normalised
from stgcn.skeleton.layout import Layout, Pairs

WALKS = {"deepwalk": (1.0, 1.0), "node2vec": (4.0, 0.5)}
"""Grover and Leskovec's p and q for each kind of walk. These send node2vec's outwards along the limbs."""
_WALK_STEPS = 4


def parts_layout(layout: Layout) -> Layout:
    """Body parts as joints, linked wherever a bone links them."""
    names = [name for name, _ in layout.parts]
    part_of = membership(layout).argmax(0)  # (joints)
    links = set()
    for child, parent in layout.bones:
        first, second = sorted((part_of[child], part_of[parent]))
        if first != second:
            links.add((first, second))
    bones = [[names[first], names[second]] for first, second in sorted(links)]
    return Layout.from_dict(f"{layout.name}_parts", {"joints": names, "bones": bones})


def pair_layout(layout: Layout) -> Layout:
    """Two people, a and b, as one skeleton with no bone between them: any such edge has to be learned."""

    def on_b(joints: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(joint + len(layout) for joint in joints)

    def on_both(pairs: Pairs) -> Pairs:
        return pairs + tuple((first + len(layout), second + len(layout)) for first, second in pairs)

    joints = [f"a_{joint}" for joint in layout.joints] + [f"b_{joint}" for joint in layout.joints]
    parts = [(f"a_{name}", members) for name, members in layout.parts]
    parts += [(f"b_{name}", on_b(members)) for name, members in layout.parts]
    bones = on_both(layout.bones)
    return Layout(f"{layout.name}_pair", tuple(joints), bones, on_both(layout.mirror_pairs), tuple(parts))


def walk_visits(layout: Layout, p: float, q: float, steps: int) -> np.ndarray:
    """(joints, joints): how often a node2vec walk from each is at each other within `steps`. Exact, not sampled.

    Going back has weight 1/p, staying beside the previous joint 1, and going further 1/q. DeepWalk is p = q = 1.
    """
    # The next step depends on the last, so the walk's state is a directed edge.
    source, target = np.nonzero(adjacency(layout))  # each (edges)
    distance = hops(layout)
    bias = np.select([distance == 0, distance == 1], [1 / p, 1.0], 1 / q)  # (previous joint, next joint)
    follows = target[:, None] == source  # (edges, next edges)
    transition = row_normalised(follows * bias[source][:, target])

    one_hot = np.eye(len(layout))
    on_edge = row_normalised(one_hot[:, source])  # (starting joints, edges)
    visits = np.zeros((len(layout), len(layout)))
    for _ in range(steps):
        visits += on_edge @ one_hot[target] / steps
        on_edge = on_edge @ transition
    return visits


def walk_embedding(layout: Layout, width: int, p: float, q: float) -> np.ndarray:
    """(joints, width): what skip-gram on those walks converges to, a factor of their mutual information."""
    visits = walk_visits(layout, p, q, _WALK_STEPS)
    above_chance = visits / np.maximum(visits.mean(0), 1e-12)
    information = np.log(np.maximum(above_chance, 1))  # positive pointwise mutual information
    vectors, values, _ = np.linalg.svd(information)
    factor = (vectors * np.sqrt(values))[:, :width]
    return np.pad(factor, ((0, 0), (0, width - factor.shape[1])))
