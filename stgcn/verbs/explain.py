"""The `explain` verb: one self-contained page about a model and, if given one, a video."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from stgcn.files import PathLike, check_new, write_text
from stgcn.network.attribution import Attribution, attribute, trained_graphs
from stgcn.output.diagrams import heat_image, skeleton
from stgcn.skeleton.layout import Layout
from stgcn.timeline.results import Person, Result
from stgcn.tracks.main_people import prominence
from stgcn.verbs.recognizer import Recognizer


@dataclass(frozen=True)
class Explanation:
    """`joints` gives each joint's share of the decision, the largest first; it is empty without a person."""

    page: Path
    result: Result | None
    joints: dict[str, float]


def explain(
    video: Any = None, *, output: PathLike, weights: PathLike | None = None, overwrite: bool = False, **options: Any
) -> Explanation:
    """`video` is anything that `Recognizer.classify` takes, or None; `options` are those of `Recognizer`."""
    page = check_new(output, overwrite, (weights, video if isinstance(video, str | os.PathLike) else None))
    recognizer = Recognizer(weights, **options)
    model, result = recognizer.model, None if video is None else recognizer.classify(video)
    decision, joints, found = None, {}, None
    if result and result.people:
        person = max(result.people, key=lambda person: prominence(person.skeletons))
        found = attribute(
            recognizer.scorer, person.skeletons, model.labels.index(next(iter(person.scores), model.labels[0]))
        )
        shares = found.joints.sum(0)
        joints = {model.layout.joints[i]: round(float(shares[i]), 4) for i in np.argsort(-shares)}
        decision = _decision(person, found, model.layout)
    layers = [
        _layer(layout, fixed, trained, found.graphs[number] if found else None)
        for number, (layout, (fixed, trained)) in enumerate(zip(model.network.layouts, trained_graphs(model.network)))
    ]
    template = jinja2.Environment(autoescape=True).from_string(
        (Path(__file__).parents[1] / "output/explanation.html").read_text("utf-8")
    )
    content = template.render(
        name=Path(model.source).name,
        description=model.description,
        anatomy=skeleton(model.layout),
        result=result,
        video=result and Path(result.source).name,
        decision=decision,
        joints=joints,
        layers=layers,
    )
    write_text(page, content)
    return Explanation(page, result, joints)


def _decision(person: Person, found: Attribution, layout: Layout) -> dict[str, Any]:
    step = float(np.diff(found.times).min()) if len(found.times) > 1 else 1.0
    return {
        "person": person,
        "skeleton": skeleton(layout, sizes=found.joints.sum(0)),
        "moments": [
            (time - step / 2, step, share / found.moments.max()) for time, share in zip(found.times, found.moments)
        ],
        "heat": heat_image(found.joints.T),
        "rows": layout.joints,
        "span": (found.times[0], found.times[-1]),
    }


def _layer(layout: Layout, fixed: np.ndarray, trained: np.ndarray, used: np.ndarray | None) -> list[dict[str, Any]]:
    views = [("The trained graph", trained), ("What training changed", trained - fixed)]
    if used is not None:
        views.append(("What this clip adds", used - trained))
    return [
        {
            "title": title,
            "skeleton": skeleton(layout, np.abs(matrices).mean(0)),
            "matrices": [heat_image(matrix, float(np.abs(matrices).max())) for matrix in matrices],
            "limit": float(np.abs(matrices).max()),
        }
        for title, matrices in views
        if np.abs(matrices).max() > 1e-6
    ]
