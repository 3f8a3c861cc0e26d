"""The table of patients: the outcome and the clinical predictors, over all samples and in each class or cohort."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd

from harness.outcomes.base import Outcome
from harness.results.diagnostics import of_kind
from harness.results.diagnostics.patients import Characteristic

_MOST_SUBGROUPS = 8


def patients_table(
    outcome: Outcome, covariates: pd.DataFrame, groups: np.ndarray | None, cohorts: np.ndarray | None
) -> pd.DataFrame:
    """The `subgroup` of all samples is empty."""
    kind, truth = of_kind(outcome.kind), pd.DataFrame(outcome.truth_columns())
    covariates, subgroups = covariates.reset_index(drop=True), kind.subgroups(truth)
    if subgroups is None and cohorts is not None:
        subgroups, cohorts = pd.Series(cohorts), None
    members = {"": np.arange(len(truth))}
    if subgroups is not None and subgroups.nunique() <= _MOST_SUBGROUPS:
        members |= subgroups.groupby(subgroups).indices

    def describe(rows: np.ndarray) -> Iterator[Characteristic]:
        yield Characteristic("", "samples", count=len(rows))
        if groups is not None:
            yield Characteristic("", "groups", count=len(set(groups[rows])))
        yield from kind.outcome_rows(truth.iloc[rows])
        if cohorts is not None:
            yield from _levels("", "cohort", pd.Series(cohorts), rows)
        for name, column in covariates.items():
            if column.dtype.kind == "f":
                yield Characteristic.of_numbers(str(name), "median", column.iloc[rows])
            else:
                yield from _levels(str(name), "level", column, rows)
            if (missing := column.isna()).any():
                yield Characteristic(str(name), "missing", "", missing.iloc[rows].sum(), missing.iloc[rows].mean())

    table = pd.DataFrame({"subgroup": name, **asdict(row)} for name, rows in members.items() for row in describe(rows))
    return table.astype({"count": "Int64"})


def _levels(variable: str, statistic: str, column: pd.Series, rows: np.ndarray) -> Iterator[Characteristic]:
    counts = column.iloc[rows].value_counts()
    for level in sorted(column.dropna().unique()):
        yield Characteristic(variable, statistic, level, counts.get(level, 0), counts.get(level, 0) / len(rows))
