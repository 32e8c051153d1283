"""The explanation page: a model's graphs, and what decided a video's label."""

from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from stgcn.network.attribution import Attribution, trained_graphs
from stgcn.network.model import Model
from stgcn.output.diagrams import heat_image, skeleton_diagram
from stgcn.skeleton.layout import Layout
from stgcn.timeline.results import Result

_NO_CHANGE = 1e-6  # matrices with nothing larger in them are not shown


def explanation_page(model: Model, result: Result | None, attribution: Attribution | None) -> str:
    """Self-contained HTML. `attribution` is for the main person of `result`."""
    layers = []
    for number, (fixed, trained) in enumerate(trained_graphs(model.network)):
        views = {"The trained graph": trained, "What training changed": trained - fixed}
        if attribution:
            views["What this clip adds"] = attribution.graphs[number] - trained
        layers.append(_layer(model.network.layouts[number], views))

    template = Path(__file__).with_name("explanation.html").read_text("utf-8")
    return jinja2.Template(template, autoescape=True).render(
        name=Path(model.source).name,
        description=model.description,
        anatomy=skeleton_diagram(model.layout),
        result=result,
        video=result and Path(result.source).name,
        decision=attribution and _decision(attribution, model.layout),
        layers=layers,
    )


def _decision(attribution: Attribution, layout: Layout) -> dict[str, Any]:
    times = attribution.times
    bar_width = float(np.diff(times).min()) if len(times) > 1 else attribution.seconds
    heights = attribution.moments / attribution.moments.max()
    return {
        "joints": attribution.by_joint(layout),
        "skeleton": skeleton_diagram(layout, sizes=attribution.joints.sum(0)),
        "moments": [(time - bar_width / 2, bar_width, height) for time, height in zip(times, heights)],
        "heat": heat_image(attribution.joints.T),
        "rows": layout.joints,
        "span": (max(0.0, times[0] - attribution.seconds / 2), times[-1] + attribution.seconds / 2),
    }


def _layer(layout: Layout, views: dict[str, np.ndarray]) -> list[dict[str, Any]]:
    """A drawing and the heat maps for each titled stack of (groups, nodes, nodes)."""
    shown = []
    for title, matrices in views.items():
        limit = float(np.abs(matrices).max())
        if limit > _NO_CHANGE:
            diagram = skeleton_diagram(layout, strengths=np.abs(matrices).mean(0))
            heat_maps = [heat_image(matrix, limit) for matrix in matrices]
            shown.append({"title": title, "skeleton": diagram, "matrices": heat_maps, "limit": limit})
    return shown
