"""The table of patients, as a paper's first table shows it."""

import math
from typing import Any

import pandas as pd

from harness.reporting.listing import Cell, Listing
from harness.reporting.words import measure
from harness.results.record import OutcomeRecord

_MOST_ROWS = 200
_TITLES = {
    "samples": "Samples",
    "groups": "Patients or groups",
    "events": "Events",
    "follow_up": "Median follow-up",
    "time_to_event": "Median survival time",
    "outcome": "{target}",
    "cohort": "Cohort",
}


def patients_listing(table: pd.DataFrame, record: OutcomeRecord) -> Listing | None:
    if table.empty:
        return None
    cells = {(row.subgroup, row.variable, row.statistic, row.level): _text(row) for row in table.itertuples()}
    subgroups = list(table["subgroup"].unique())
    names: list[Cell] = []
    values: list[list[str]] = []
    previous = None
    for row in table[table["subgroup"] == ""].head(_MOST_ROWS).itertuples():
        title = row.variable or _TITLES[row.statistic].format(target=record.target)
        is_detail = row.statistic in ("level", "cohort", "missing")
        if is_detail and title != previous:
            names.append(Cell(title))
            values.append([""] * len(subgroups))
        names.append(Cell(row.level or "(missing)", indented=True) if is_detail else Cell(title))
        values.append([cells.get((own, row.variable, row.statistic, row.level), "") for own in subgroups])
        previous = title
    columns = {"": names}
    for subgroup, texts in zip(subgroups, zip(*values, strict=True), strict=True):
        columns[subgroup or "All samples"] = [Cell(text, math.nan) for text in texts]
    notes = ["Numbers are given as the median and quartiles."] * bool(table["quartile_1"].notna().any())
    notes += ["Clinical columns are listed here when they are predictors."] * (not record.covariates)
    return Listing(columns, " ".join(notes), sortable=False)


def _text(row: Any) -> str:
    if not math.isnan(row.quartile_1):
        return f"{measure(row.median)} ({measure(row.quartile_1)} to {measure(row.quartile_3)})"
    if not math.isnan(row.count):
        return f"{row.count:,.0f}" + ("" if math.isnan(row.share) else f" ({row.share:.0%})")
    return "not reached" if math.isnan(row.median) else measure(row.median)
