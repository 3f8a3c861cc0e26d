"""Describing patients, grouping them, and counting each of them once."""

import math
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Characteristic:
    """A row of the table of patients."""

    variable: str  # A clinical column, or empty for the samples and their outcome.
    statistic: str
    level: str = ""
    count: float = math.nan
    share: float = math.nan
    quartile_1: float = math.nan
    median: float = math.nan
    quartile_3: float = math.nan

    @classmethod
    def of_numbers(cls, variable: str, statistic: str, values: pd.Series) -> "Characteristic":
        lower, median, upper = values.quantile([0.25, 0.5, 0.75])
        return cls(variable, statistic, count=values.count(), quartile_1=lower, median=median, quartile_3=upper)


def each_patient(rows: pd.DataFrame, truth: list[str], predicted: list[str]) -> pd.DataFrame:
    """The `truth` columns, and the mean of the `predicted` ones over the splits and over a patient's samples.

    Samples of one group with the same outcome are one patient. Without groups, each sample is one.
    """
    patient = rows["group" if "group" in rows else "sample"]
    return rows.groupby([patient, *truth], sort=False)[predicted].mean().reset_index(truth).reset_index(drop=True)


def calibration_groups(patients: int) -> int:
    """A group needs about 15 patients for its observed share to mean much."""
    return min(max(patients // 15, 3), 10)
