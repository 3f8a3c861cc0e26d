"""The table of patients: the outcome and the clinical predictors, over all samples and in each class or cohort."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd

from harness.outcomes.base import Outcome
from harness.results.diagnostics import of_kind
from harness.results.diagnostics.patients import Characteristic

TRAINING = "(training)"  # the `subgroup` of a model's training samples, in the table of a validation
_MOST_COLUMNS = 8
_MOST_CODES = 10  # A covariate with no more whole numbers than this, such as a stage, is shown as counts.


def patients_table(
    outcome: Outcome,
    covariates: pd.DataFrame,
    groups: np.ndarray | None,
    cohorts: np.ndarray | None = None,
    training: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The `subgroup` of all samples is empty. `training` is a model's own table, which is set beside this one."""
    kind = of_kind(outcome.kind)
    covariates = covariates.reset_index(drop=True)
    columns = kind.patient_columns(pd.DataFrame(outcome.truth_columns()))
    if columns is None and cohorts is not None:
        columns, cohorts = pd.Series(cohorts), None
    members = {"": np.arange(len(outcome))}
    if columns is not None and columns.nunique() <= _MOST_COLUMNS:
        members |= columns.groupby(columns).indices
    continuous = {name for name, column in covariates.items() if _is_continuous(column, training)}

    def describe(rows: np.ndarray) -> Iterator[Characteristic]:
        yield Characteristic("", "samples", count=len(rows))
        if groups is not None:
            yield Characteristic("", "groups", count=len(set(groups[rows])))
        yield from kind.outcome_rows(outcome.take(rows))
        if cohorts is not None:
            yield from _levels("", "cohort", pd.Series(cohorts), rows)
        for name, column in covariates.items():
            if name in continuous:
                yield Characteristic.of_numbers(str(name), "median", column.iloc[rows])
            else:
                yield from _levels(str(name), "level", column, rows)
            if (missing := column.isna()).any():
                count, share = missing.iloc[rows].sum(), missing.iloc[rows].mean()
                yield Characteristic(str(name), "missing", count=count, share=share)

    table = pd.DataFrame({"subgroup": name, **asdict(row)} for name, rows in members.items() for row in describe(rows))
    if training is not None:
        table = pd.concat([table, training[training["subgroup"] == ""].assign(subgroup=TRAINING)], ignore_index=True)
    return table.astype({"count": "Int64"})


def _is_continuous(column: pd.Series, training: pd.DataFrame | None) -> bool:
    """Whether a covariate is given by its quartiles. A validation follows training, so that the two can be compared."""
    if column.dtype.kind != "f":
        return False
    values = column.dropna()
    if values.nunique() > _MOST_CODES:
        return True
    if training is not None:
        return bool((training["statistic"][training["variable"] == column.name] == "median").any())
    return bool((values % 1).any() or 2 * values.nunique() > len(values))


def _levels(variable: str, statistic: str, column: pd.Series, rows: np.ndarray) -> Iterator[Characteristic]:
    counts = column.iloc[rows].value_counts()
    for level in sorted(column.dropna().unique()):
        count, name = counts.get(level, 0), level if isinstance(level, str) else f"{level:g}"
        yield Characteristic(variable, statistic, name, count=count, share=count / len(rows))
