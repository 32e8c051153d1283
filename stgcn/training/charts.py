"""The pictures that training and evaluation leave."""

import warnings
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from stgcn.files import atomic
from stgcn.skeleton.sequence import RATE
from stgcn.text import printable
from stgcn.timeline.agreement import NOT_SCORED, Agreement
from stgcn.timeline.segments import runs

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

# A confusion matrix grows with its classes, and drops what would be too small to read.
_MARGIN_INCHES = 3
_CELL_INCHES = 0.3
_MOST_INCHES = 30
_MOST_NAMED = 150
_MOST_COUNTED = 60
_LONGEST_NAME = 32

_MOST_STRIPS = 30
_STRIP_INCHES = 0.45
_LEGEND_INCHES = 0.22  # for each label
_BACKGROUND_COLOUR = (0.93, 0.93, 0.93, 1.0)
_PALETTE = (
    ("tab20", range(0, 20, 2)),
    ("tab20b", range(0, 20, 2)),
    ("tab20", range(1, 20, 2)),
    ("tab20b", range(1, 20, 2)),
)


def draw_curves(metrics: Sequence[dict[str, Any]], path: Path) -> None:
    """The loss and the validation figure from the rows of a run's metrics, with a line for each kind of stage."""
    figure = _figure(9, 3.4)
    stages = dict.fromkeys(row["stage"] for row in metrics)
    for axes, key in zip(figure.subplots(1, 2, sharex=True), ("loss", "validation_top1")):
        for stage in stages:
            rows = [row for row in metrics if row["stage"] == stage and row[key] is not None]
            if rows:
                axes.plot([row["step"] for row in rows], [row[key] for row in rows], marker=".", label=stage)
                axes.legend()
        axes.set(xlabel="step", title=key.replace("_", " "))
        axes.grid(alpha=0.3)
    _save(figure, path)


def draw_confusion(counts: np.ndarray, truths: Sequence[str], guesses: Sequence[str], path: Path) -> None:
    """`counts` is (truths, guesses). Each row is shaded by its share of each guess."""
    figure = _figure(_inches_for(guesses), _inches_for(truths))
    axes = figure.subplots()
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    _name_ticks(axes.xaxis, guesses, rotation=90)
    _name_ticks(axes.yaxis, truths, rotation=0)
    if len(truths) <= _MOST_COUNTED:
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, counts[row, column], ha="center", va="center", size=7, color=colour)
    axes.set(xlabel="predicted", ylabel="true")
    _save(figure, path)


def draw_timelines(agreement: Agreement, path: Path) -> None:
    """Each strip's truth above its prediction. Of many strips, the worst are shown."""
    from matplotlib import colormaps
    from matplotlib.patches import Patch

    worst = sorted(agreement.strips, key=lambda strip: Agreement(agreement.labels, [strip]).frame_accuracy)
    strips = [strip for strip in agreement.strips if strip in worst[:_MOST_STRIPS]]
    shown = np.unique(np.concatenate([np.unique([strip.truth, strip.predicted]) for strip in strips]))
    palette = [colormaps[name](shade) for name, shades in _PALETTE for shade in shades]
    colours = dict(zip(shown[shown >= 0], cycle(palette)))

    figure = _figure(12, max(1.5 + _STRIP_INCHES * len(strips), _LEGEND_INCHES * (len(colours) + 2)))
    axes = figure.subplots()
    for place, strip in enumerate(strips):
        is_scored = strip.truth != NOT_SCORED
        for top, frames in (place - 0.4, strip.truth), (place + 0.02, np.where(is_scored, strip.predicted, NOT_SCORED)):
            spans = [(start, end) for start, end in runs(frames) if frames[start] != NOT_SCORED]
            bars = [(start / RATE, (end - start) / RATE) for start, end in spans]
            fills = [colours.get(frames[start], _BACKGROUND_COLOUR) for start, _ in spans]
            axes.broken_barh(bars, (top, 0.38), facecolors=fills)

    names = [printable(strip.name)[-_LONGEST_NAME:] for strip in strips]
    axes.set_yticks(range(len(strips)), names, size=8, parse_math=False)
    worst_of = f" (the worst {len(strips)} of {len(worst)})" if len(worst) > len(strips) else ""
    axes.set(
        xlabel="seconds", title=f"Truth above prediction{worst_of}", xlim=(0, None), ylim=(len(strips) - 0.5, -0.5)
    )
    keys = {printable(agreement.labels[label])[:_LONGEST_NAME]: colour for label, colour in colours.items()}
    keys = dict(list(keys.items())[: len(palette)]) | {"background": _BACKGROUND_COLOUR}
    legend = figure.legend([Patch(color=colour) for colour in keys.values()], list(keys), loc="outside right upper")
    for text in legend.get_texts():
        text.set(parse_math=False, size=8)
    _save(figure, path)


def _inches_for(classes: Sequence[str]) -> float:
    return min(_MOST_INCHES, _MARGIN_INCHES + _CELL_INCHES * len(classes))


def _name_ticks(axis: "Axis", classes: Sequence[str], rotation: int) -> None:
    if len(classes) <= _MOST_NAMED:
        names = [printable(name)[:_LONGEST_NAME] for name in classes]
        axis.set_ticks(range(len(names)), names, rotation=rotation, size=8, parse_math=False)


def _figure(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure((width, height), dpi=110, layout="constrained")


def _save(figure: "Figure", path: Path) -> None:
    with atomic(path) as partial, warnings.catch_warnings(action="ignore"):  # about glyphs that the font lacks
        figure.savefig(partial, format="png")
