"""The geometry of the explanation page's drawings: where joints go, which edges to show, and matrices as images."""

import base64
import io
from typing import Any

import networkx
import numpy as np
from PIL import Image

from stgcn.graph.fixed import hops
from stgcn.skeleton.anatomy import kind_of
from stgcn.skeleton.layout import Layout

# In the units of the page's 420 x 340 drawings.
_CENTRE = (210, 170)
_HALF_SIDE = 150
_WIDEST_EDGE = 6
_PLAIN_RADIUS = 3.5
_SMALLEST_RADIUS, _LARGEST_RADIUS = 2, 16

_EDGES = 14  # the strongest are drawn
_BEND = 0.18  # of an edge's length, so that it does not hide the bone beneath it
_RED, _BLUE, _WHITE = (190, 50, 20), (0, 100, 180), 255


def skeleton_diagram(
    layout: Layout, strengths: np.ndarray | None = None, sizes: np.ndarray | None = None
) -> dict[str, Any]:
    """What the page needs to draw a layout, the strongest edges of (nodes, nodes) on it, and joints of these sizes."""
    points = _places(layout)
    names = list(layout.joints)
    if strengths is not None and len(strengths) > len(layout):  # the line graph's further nodes are the bones
        points = np.concatenate([points, points[np.array(layout.bones)].mean(1)])
        names += [f"{names[child]}-{names[parent]}" for child, parent in layout.bones]
    points = np.round(_HALF_SIDE * points + _CENTRE, 1)

    radii = np.full(len(points), _PLAIN_RADIUS)
    if sizes is not None:
        radii = _SMALLEST_RADIUS + (_LARGEST_RADIUS - _SMALLEST_RADIUS) * np.sqrt(sizes / sizes.max())
    return {
        "joints": [{"name": name, "x": x, "y": y, "radius": r} for name, (x, y), r in zip(names, points, radii)],
        "bones": [(*points[child], *points[parent]) for child, parent in layout.bones],
        "edges": [] if strengths is None else _strongest_edges(strengths, points, names),
    }


def heat_image(values: np.ndarray, limit: float | None = None) -> str:
    """A data URL of one pixel for each value: red above zero and blue below, in full at `limit`."""
    limit = limit or max(np.abs(values).max(), 1e-12)
    share = (values / limit).clip(-1, 1)[..., None]
    full_colour = np.where(share > 0, _RED, _BLUE)
    pixels = _WHITE + np.abs(share) * (full_colour - _WHITE)
    file = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8)).save(file, "png")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def _places(layout: Layout) -> np.ndarray:
    """(joints, 2), from -1 to 1: a human figure where every joint has a usual place, else a drawing of the bones."""
    usual = [kind_of(joint).place for joint in layout.joints]
    if None not in usual:
        points = np.array(usual, float)
        points[list(layout.anatomy.right), 0] *= -1
        return points
    distances = hops(layout)
    beyond_the_furthest = distances[np.isfinite(distances)].max() + 1  # for joints that no bones connect
    wanted = {joint: dict(enumerate(row)) for joint, row in enumerate(np.minimum(distances, beyond_the_furthest))}
    places = networkx.kamada_kawai_layout(networkx.empty_graph(len(layout)), dist=wanted, scale=0.85)
    return np.array([places[joint] for joint in range(len(layout))])


def _strongest_edges(strengths: np.ndarray, points: np.ndarray, names: list[str]) -> list[dict[str, Any]]:
    both_ways = np.triu(strengths + strengths.T, 1) / 2
    strongest = np.argsort(-both_ways, axis=None)[:_EDGES]
    edges = []
    for first, second in zip(*np.unravel_index(strongest, both_ways.shape)):
        strength = both_ways[first, second]
        if strength > 1e-6:
            edges.append(
                {
                    "path": _curve(points[first], points[second]),
                    "width": _WIDEST_EDGE * (strength / both_ways.max()) ** 2,
                    "title": f"{names[first]} and {names[second]}: {strength:.3f}",
                }
            )
    return edges


def _curve(start: np.ndarray, end: np.ndarray) -> str:
    """An SVG path that bows to one side."""
    dx, dy = end - start
    control = (start + end) / 2 + _BEND * np.array([dy, -dx])
    return "M{} {}Q{:.1f} {:.1f} {} {}".format(*start, *control, *end)
