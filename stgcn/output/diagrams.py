"""The geometry of the explanation page's drawings: where joints go, which edges to show, and matrices as images."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image

from stgcn.graph.fixed import hops
from stgcn.skeleton.layout import Layout

# A figure facing the reader, in a box from -1 to 1 with y down; x is for the left side.
_PLACES = {
    "head": (0, -0.85), "nose": (0, -0.8), "eye": (0.14, -0.95), "ear": (0.33, -0.86), "upper_neck": (0, -0.68),
    "neck": (0, -0.52), "shoulder": (0.27, -0.5), "elbow": (0.47, -0.2), "wrist": (0.6, 0.08), "hand": (0.68, 0.24),
    "hand_tip": (0.76, 0.4), "thumb": (0.53, 0.36), "spine": (0, -0.22), "pelvis": (0, 0.02), "hip": (0.17, 0.12),
    "knee": (0.22, 0.48), "ankle": (0.25, 0.8), "foot": (0.36, 0.95), "heel": (0.14, 0.93), "small_toe": (0.52, 0.86),
    "eye_inner": (0.06, -1.0), "eye_outer": (0.24, -1.0), "mouth": (0.1, -0.68), "pinky": (0.8, 0.2),
    "index": (0.7, 0.33), "torso": (0, -0.25), "arm": (0.6, -0.2), "leg": (0.3, 0.65),
}  # fmt: skip
_EDGES = 14


def places(layout: Layout) -> np.ndarray:
    """(joints, 2): a human figure where the names allow, else a drawing that keeps distances along the bones."""
    names = [joint.removeprefix("left_").removeprefix("right_") for joint in layout.joints]
    if set(names) <= set(_PLACES):
        return np.array(
            [
                np.multiply(_PLACES[name], (-1 if "right" in joint else 1, 1))
                for name, joint in zip(names, layout.joints)
            ]
        )
    wanted = hops(layout)
    wanted = np.minimum(wanted, wanted[np.isfinite(wanted)].max() + 1)
    weights, points = 1 / np.maximum(wanted, 1) ** 2, np.random.default_rng(0).normal(size=(len(layout), 2))
    for _ in range(300):  # stress majorisation
        apart = points[:, None] - points
        targets = points + apart * (wanted / np.maximum(np.linalg.norm(apart, axis=-1), 1e-9))[..., None]
        points = (weights[..., None] * targets).sum(1) / weights.sum(1, keepdims=True)
    points -= (points.max(0) + points.min(0)) / 2
    return 0.85 * points / np.abs(points).max()


def skeleton(layout: Layout, strengths: np.ndarray | None = None, sizes: np.ndarray | None = None) -> dict[str, Any]:
    """What the page needs to draw a layout, the strongest edges of (nodes, nodes) on it, and joints of these sizes."""
    points, names = places(layout), list(layout.joints)
    if strengths is not None and len(strengths) > len(layout):  # the line graph's further nodes are the bones
        points = np.concatenate([points, points[np.array(layout.bones)].mean(1)])
        names += [f"{names[a]}-{names[b]}" for a, b in layout.bones]
    points = np.round(150 * points + (210, 170), 1)
    edges = []
    if strengths is not None:
        both = np.triu(strengths + strengths.T, 1)
        for a, b in zip(*np.unravel_index(np.argsort(-both, axis=None)[:_EDGES], both.shape)):
            if both[a, b] > 1e-6:
                bend = (points[a] + points[b]) / 2 + 0.18 * (points[b] - points[a])[::-1] * (1, -1)
                path = "M{} {}Q{:.1f} {:.1f} {} {}".format(*points[a], *bend, *points[b])
                edges.append(
                    {
                        "path": path,
                        "width": 6 * (both[a, b] / both.max()) ** 2,
                        "title": f"{names[a]} and {names[b]}: {both[a, b] / 2:.3f}",
                    }
                )
    radii = np.full(len(points), 3.5) if sizes is None else 2 + 14 * np.sqrt(sizes / sizes.max())
    return {
        "joints": [{"name": name, "x": x, "y": y, "radius": r} for name, (x, y), r in zip(names, points, radii)],
        "bones": [(*points[a], *points[b]) for a, b in layout.bones],
        "edges": edges,
    }


def heat_image(values: np.ndarray, limit: float | None = None) -> str:
    """A data URL of one pixel for each value: red above zero, blue below."""
    share = (values / (limit or max(np.abs(values).max(), 1e-12))).clip(-1, 1)[..., None]
    colour = np.where(share > 0, (190, 50, 20), (0, 100, 180))
    file = io.BytesIO()
    Image.fromarray((255 + np.abs(share) * (colour - 255)).astype(np.uint8)).save(file, "png")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
