"""The calibration figure and the decision curve, which classes and survival share."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from harness.reporting import drawing, listing, words
from harness.reporting.drawing import BLUE, GREY, INK, Figure
from harness.results.diagnostics.classes import THRESHOLDS
from harness.results.diagnostics.models import Coefficient

CalibrationLine = Mapping[str, Coefficient]


def calibration(table: pd.DataFrame, x_title: str, y_title: str, caption: str) -> Figure:
    """The table has `label`, `expected` and `observed`, and may have `ci_low` and `ci_high`."""
    labels = list(table["label"].unique())
    top = min(table.filter(["expected", "observed", "ci_high"]).max(axis=None) + 0.05, 1.0)
    axes = drawing.unit_square(x_title, y_title, top=top)
    drawing.lines(axes, table, "expected", "observed", labels, markers=True)
    if "ci_low" in table:
        colours = [drawing.look(label, labels)["color"] for label in table["label"]]
        axes.vlines(table["expected"], table["ci_low"], table["ci_high"], colors=colours, linewidth=0.8)
        caption += " Bars are 95% intervals."
    return Figure(
        "calibration", "Calibration", f"{caption} On the diagonal, predictions mean what they say.", table, axes
    )


def with_lines(figure: Figure, lines: Mapping[str, CalibrationLine], with_intervals: bool) -> Figure:
    """Adds the calibration slope and intercept of each model or class."""
    rows = [(label, term, *line[term].with_interval) for label, line in lines.items() for term in line]
    table = pd.DataFrame(rows, columns=["label", "term", "value", "ci_low", "ci_high"])
    columns = {"": listing.texts(lines)}
    for term, own in table.groupby("term", sort=False):
        cells = (
            words.estimate((row.value, row.ci_low if with_intervals else math.nan, row.ci_high))
            for row in own.itertuples()
        )
        columns[str(term).title() + " (95% interval)" * with_intervals] = [
            listing.Cell(text, value) for text, value in zip(cells, own["value"], strict=True)
        ]
    note = (
        "The ideal slope is 1: under it, predictions are too extreme, and over it too cautious. "
        "The ideal intercept is 0: under it, they are too high on average."
    )
    finding = ""
    if with_intervals and len(lines) == 1 and table["value"].notna().all():
        slope, intercept = (words.estimate(row, named=True) for row in table.iloc[:, 2:].to_numpy())
        finding = f"The calibration slope is {slope}, and the intercept {intercept}; the ideals are 1 and 0."
    return replace(
        figure,
        statistics=table if with_intervals else table.drop(columns=["ci_low", "ci_high"]),
        listing=listing.Listing(columns, note, sortable=False),
        finding=finding,
    )


def decision_curve(model: np.ndarray, everyone: np.ndarray, caption: str) -> Figure:
    """Takes the net benefit at each threshold of following the model, and of treating everyone."""
    table = pd.DataFrame({"threshold": THRESHOLDS, "model": model, "treat_all": everyone})
    axes = drawing.panel("threshold probability", "net benefit", height=3.1)
    entries = {
        "follow the model": axes.plot(THRESHOLDS, model, color=BLUE, zorder=3)[0],
        "treat everyone": axes.plot(THRESHOLDS, everyone, color=GREY)[0],
        "treat no one": axes.axhline(0, color=INK, linestyle="--", linewidth=1),
    }
    top = max(model.max(), everyone.max(), 0.01)
    axes.set(xlim=(0, 1), ylim=(-0.2 * top, 1.1 * top))
    drawing.legend(axes, entries)
    caption += (
        " The threshold is the risk at which one would act. The model is of use where it lies above both other lines."
    )
    return Figure("decision_curve", "Decision curve", caption, table, axes)
