"""Kaplan-Meier curves as clinical journals print them, with censoring marks and numbers at risk."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from harness.outcomes.survival.time_points import readable_unit
from harness.reporting import drawing
from harness.reporting.drawing import BLUE, COLOURS, RED
from harness.results.diagnostics.risk_groups import life_table

_HEIGHT, _FIRST_ROW, _ROW = 2.9, 0.62, 0.19  # These are inches.


def kaplan_meier_panel(patients: pd.DataFrame, names: Sequence[str], unit: str | None) -> tuple[pd.DataFrame, Axes]:
    """Gives the life table of each `risk_group` too. The groups count from 0, in the order of their names."""
    shown_unit, divisor = readable_unit(patients["time"].max(), unit)
    end = patients["time"].max() / divisor or 1
    axes = drawing.panel(shown_unit or "time", "event-free survival", height=_HEIGHT)
    axes.set(xlim=(-0.04 * end, 1.02 * end), ylim=(0, 1.02))
    ticks = [tick for tick in axes.get_xticks() if 0 <= tick <= end]
    colours, tables = [BLUE, *[COLOURS[2]] * (len(names) - 2), RED], {}
    beside: Any = {"transform": axes.transAxes, "ha": "right"}
    axes.text(-0.02, -_FIRST_ROW / _HEIGHT, "number at risk", weight="bold", **beside)
    for row, (group, members) in enumerate(patients.groupby("risk_group"), 1):
        name, colour, height = names[int(group)], colours[int(group)], -(_FIRST_ROW + row * _ROW) / _HEIGHT
        table = tables[name] = life_table(members)
        times, censored = table["time"] / divisor, table["censored"] > 0
        axes.plot([0, *times], [1, *table["event_free"]], drawstyle="steps-post", color=colour)
        axes.plot(times[censored], table["event_free"][censored], "|", color=colour, markersize=6, markeredgewidth=0.8)
        axes.text(-0.02, height, name, color=colour, weight="bold", **beside)
        for tick in ticks:
            at_risk = (members["time"] / divisor >= tick).sum()
            axes.text(tick, height, str(at_risk), transform=axes.get_xaxis_transform(), ha="center")
    return pd.concat(tables, names=["risk_group", None]).reset_index("risk_group"), axes
