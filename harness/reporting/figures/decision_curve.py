"""The decision curve, which classes and survival share."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from harness.reporting import drawing
from harness.reporting.drawing import BLUE, GREY, INK, RED, Figure
from harness.results.diagnostics.classes import THRESHOLDS

_LINES: dict[str, tuple[str, dict[str, Any]]] = {
    "model": ("follow the model", {"color": BLUE, "zorder": 3}),
    "clinical": ("follow the clinical data alone", {"color": RED}),
    "treat_all": ("treat everyone", {"color": GREY}),
}
_PANELS_IN_A_ROW = 3
_PANEL_STEP = (1.25, 1.45)  # from one panel to the next, across and down, in widths and heights of a panel


def benefit_table(
    net_benefit: Callable[[pd.DataFrame], np.ndarray], models: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    """`models` has the rows of "model", and perhaps those of "clinical"."""
    strategies = {**models, "treat_all": models["model"].assign(chance=1.0)}
    return pd.DataFrame({"threshold": THRESHOLDS, **{name: net_benefit(rows) for name, rows in strategies.items()}})


def decision_curve(panels: Mapping[str, pd.DataFrame], caption: str) -> Figure:
    """Takes a `benefit_table` for each panel, by its title."""
    width, height = (4.2, 3.1) if len(panels) == 1 else (2.5, 2.3)
    first = drawing.panel("threshold probability", "net benefit", width, height)
    for place, (title, table) in enumerate(panels.items()):
        row, column = divmod(place, _PANELS_IN_A_ROW)
        axes = first.figure.add_axes((column * _PANEL_STEP[0], -row * _PANEL_STEP[1], 1, 1)) if place else first
        entries = _draw(axes, title, table)
        if place == (len(panels) - 1) // _PANELS_IN_A_ROW * _PANELS_IN_A_ROW:
            drawing.legend(axes, entries)
    caption += " The threshold is the risk at which one would act. The model is of use where it lies above the others."
    return Figure("decision_curve", "Decision curve", caption, pd.concat(panels.values()), first)


def _draw(axes: Axes, title: str, table: pd.DataFrame) -> dict[str, Any]:
    """Gives the entries of the legend."""
    lines = {column: line for column, line in _LINES.items() if column in table}
    entries = {name: axes.plot(THRESHOLDS, table[column], **style)[0] for column, (name, style) in lines.items()}
    top = max(table[list(lines)].max(axis=None), 0.01)
    axes.set(xlim=(0, 1), ylim=(-0.2 * top, 1.1 * top), xlabel="threshold probability")
    axes.set_title(title, size="medium")
    axes.grid(True)
    return {**entries, "treat no one": axes.axhline(0, color=INK, linestyle="--", linewidth=1)}
