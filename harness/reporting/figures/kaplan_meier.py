"""Kaplan-Meier curves as clinical journals print them, with censoring marks and numbers at risk."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from harness.reporting import drawing
from harness.reporting.drawing import BLUE, COLOURS, RED
from harness.results.diagnostics.survival import life_table

_HEIGHT, _FIRST_ROW, _ROW = 2.9, 0.62, 0.19  # These are inches.


def kaplan_meier_panel(patients: pd.DataFrame, names: Sequence[str], time_title: str) -> tuple[pd.DataFrame, Axes]:
    """Gives the life table of each `risk_group` too. The groups count from 0, in the order of their names."""
    axes, end = drawing.panel(time_title, "share free of the event", height=_HEIGHT), patients["time"].max() or 1
    axes.set(xlim=(-0.04 * end, 1.02 * end), ylim=(0, 1.02))
    ticks = [tick for tick in axes.get_xticks() if 0 <= tick <= end]
    colours, tables = [BLUE, *[COLOURS[2]] * (len(names) - 2), RED], {}
    beside: Any = {"transform": axes.transAxes, "ha": "right"}
    axes.text(-0.02, -_FIRST_ROW / _HEIGHT, "number at risk", weight="bold", **beside)
    for row, (group, own) in enumerate(patients.groupby("risk_group"), 1):
        name, colour, height = names[int(group)], colours[int(group)], -(_FIRST_ROW + row * _ROW) / _HEIGHT
        table = tables[name] = life_table(own).drop(columns="log_variance")
        axes.plot([0, *table["time"]], [1, *table["event_free"]], drawstyle="steps-post", color=colour)
        censored = table[table["censored"] > 0]
        axes.plot(censored["time"], censored["event_free"], "|", color=colour, markersize=6, markeredgewidth=0.8)
        axes.text(-0.02, height, name, color=colour, weight="bold", **beside)
        for tick in ticks:
            axes.text(tick, height, str((own["time"] >= tick).sum()), transform=axes.get_xaxis_transform(), ha="center")
    return pd.concat(tables, names=["risk_group", None]).reset_index("risk_group"), axes
