"""Forest plots as clinical journals print them: a row for each estimate, with its numbers at the right."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from harness.reporting import drawing
from harness.reporting.drawing import GREY


def forest_panel(table: pd.DataFrame, labels: Sequence[str], texts: Sequence[str], x_title: str, line: float) -> Axes:
    """The table has `value`, `ci_low` and `ci_high`. A dashed line is drawn at the value of no effect."""
    axes = drawing.row_panel(labels, x_title)
    drawing.intervals(axes, table["value"], table["ci_low"], table["ci_high"])
    axes.axvline(line, color=GREY, linestyle="--", linewidth=0.8)
    drawing.annotate_rows(axes, texts)
    return axes
