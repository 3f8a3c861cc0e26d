"""The table of patients, as a paper's first table shows it."""

import math
from typing import Any

import pandas as pd

from harness.outcomes.survival.time_points import duration_in_words
from harness.reporting.listing import Cell, Listing
from harness.reporting.words import MISSING, quantity
from harness.results.characteristics import TRAINING
from harness.results.record import OutcomeRecord
from harness.tasks.subgroups import natural_order

_MOST_ROWS = 200
_TITLES = {
    "samples": "Samples",
    "groups": "Patients or groups",
    "events": "Events",
    "follow_up": "Median follow-up",
    "time_to_event": "Median survival time",
    "outcome": "{target}",
    "class": "{target}",
    "cohort": "Cohort",
}
_INDENTED = ("level", "class", "cohort", "missing")  # These rows stand under their variable's name.


def patients_listing(table: pd.DataFrame, record: OutcomeRecord) -> Listing | None:
    if table.empty:
        return None
    headings = _headings(list(table["subgroup"].unique()))
    if TRAINING not in headings and len(headings) > 1:  # The classes are its columns already.
        table = table[table["statistic"] != "class"]
    target = record.target or "Outcome"
    table = table.assign(
        title=[row.variable or _TITLES[row.statistic].format(target=target) for row in table.itertuples()],
        detail=table["level"].replace("", "(missing)").where(table["statistic"].isin(_INDENTED), ""),
        text=[_text(row) for row in table.itertuples()],
    )
    rows: list[tuple[Cell, list[str]]] = []
    for (_, title), entries in table.groupby(["variable", "title"], sort=False):
        if (entries["detail"] != "").all():
            rows.append((Cell(title), [""] * len(headings)))
        counted = set(entries["subgroup"])
        for detail in sorted(
            entries["detail"].unique(), key=lambda detail: (detail == "(missing)", natural_order(detail))
        ):
            texts = entries[entries["detail"] == detail].set_index("subgroup")["text"]
            cells = [texts.get(name, "0" if detail and name in counted else MISSING) for name in headings]
            rows.append((Cell(detail or title, indented=bool(detail)), cells))
    columns = {"": [name for name, _ in rows[:_MOST_ROWS]]}
    for place, heading in enumerate(headings.values()):
        columns[heading] = [Cell(cells[place], math.nan) for _, cells in rows[:_MOST_ROWS]]
    notes = ["Numbers are given as the median and quartiles."] if table["quartile_1"].notna().any() else []
    if not record.covariates:
        notes.append("Clinical columns are listed here when they are predictors.")
    return Listing(columns, " ".join(notes), sortable=False)


def _headings(subgroups: list[str]) -> dict[str, str]:
    """By `subgroup`. A validation is set beside training, and not divided further."""
    if TRAINING in subgroups:
        return {TRAINING: "Training", "": "Validation"}
    return {name: name or "All samples" for name in subgroups}


def _text(row: Any) -> str:
    if not math.isnan(row.quartile_1):
        return f"{quantity(row.median)} ({quantity(row.quartile_1)} to {quantity(row.quartile_3)})"
    if not math.isnan(row.count):
        return f"{row.count:,.0f}" + ("" if math.isnan(row.share) else f" ({row.share:.0%})")
    return duration_in_words(row.median, row.level or None)
