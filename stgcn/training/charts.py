"""The pictures that training and evaluation leave."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from stgcn.files import atomic
from stgcn.text import printable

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
