"""The calibration figure, which classes and survival share."""

import math
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from harness.reporting import drawing, listing, words
from harness.reporting.drawing import Figure
from harness.results.diagnostics.models import Coefficient

CalibrationLine = Mapping[str, Coefficient]


def calibration(table: pd.DataFrame, x_title: str, y_title: str, caption: str) -> Figure:
    """The table has `label`, `expected` and `observed`, and may have `ci_low` and `ci_high`."""
    labels = list(table["label"].unique())
    top = min(table.filter(["expected", "observed", "ci_high"]).max(axis=None) + 0.05, 1.0)
    axes = drawing.unit_square(x_title, y_title, top=top)
    drawing.lines(axes, table, "expected", "observed", labels, markers=True)
    if "ci_low" in table:
        colours = [drawing.line_style(label, labels)["color"] for label in table["label"]]
        axes.vlines(table["expected"], table["ci_low"], table["ci_high"], colors=colours, linewidth=0.8)
        caption += " Bars are 95% intervals."
    return Figure(
        "calibration", "Calibration", f"{caption} On the diagonal, predictions mean what they say.", table, axes
    )


def with_lines(figure: Figure, lines: Mapping[str, CalibrationLine], with_intervals: bool) -> Figure:
    """Adds the calibration slope and intercept of each model, class or time."""
    rows = [(label, term, *line[term].with_interval) for label, line in lines.items() for term in line]
    table = pd.DataFrame(rows, columns=["label", "term", "value", "ci_low", "ci_high"])
    columns = {"": listing.texts(lines)}
    for term, estimates in table.groupby("term", sort=False):
        heading = f"{str(term).title()} (95% interval)" if with_intervals else str(term).title()
        columns[heading] = [
            listing.Cell(
                words.estimate((row.value, row.ci_low if with_intervals else math.nan, row.ci_high)), row.value
            )
            for row in estimates.itertuples()
        ]
    note = (
        "The ideal slope is 1: under it, predictions are too extreme, and over it too cautious. "
        "The ideal intercept is 0: under it, they are too high on average."
    )
    return replace(
        figure,
        statistics=table if with_intervals else table.drop(columns=["ci_low", "ci_high"]),
        listing=listing.Listing(columns, note, sortable=False),
    )
