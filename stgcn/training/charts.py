"""The pictures that training and evaluation leave."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from stgcn.files import atomic
from stgcn.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _figure(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure((width, height), dpi=110, layout="constrained")


def _save(figure: "Figure", path: Path) -> None:
    with atomic(path) as partial, warnings.catch_warnings(action="ignore"):  # about glyphs that the font lacks
        figure.savefig(partial, format="png")


def draw_curves(metrics: Sequence[dict[str, Any]], path: Path) -> None:
    figure = _figure(9, 3.4)
    for axes, key in zip(figure.subplots(1, 2, sharex=True), ("loss", "validation_top1")):
        for stage in dict.fromkeys(row["stage"] for row in metrics):
            if points := [(row["step"], row[key]) for row in metrics if row["stage"] == stage and row[key] is not None]:
                axes.plot(*zip(*points), marker=".", label=stage)
                axes.legend()
        axes.set(xlabel="step", title=key.replace("_", " "))
        axes.grid(alpha=0.3)
    _save(figure, path)


def draw_confusion(counts: np.ndarray, truths: Sequence[str], guesses: Sequence[str], path: Path) -> None:
    """Rows are true classes, shaded by their share of each guess."""
    figure = _figure(*(min(30, 3 + 0.3 * len(names)) for names in (guesses, truths)))
    axes = figure.subplots()
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for axis, names, turn in (axes.xaxis, guesses, 90), (axes.yaxis, truths, 0):
        if len(names) <= 150:
            axis.set_ticks(
                range(len(names)), [printable(n)[:32] for n in names], rotation=turn, size=8, parse_math=False
            )
    for row, column in np.argwhere(counts) if len(truths) <= 60 else ():
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", size=7, color=colour)
    axes.set(xlabel="predicted", ylabel="true")
    _save(figure, path)
