"""Scoring the same predictions by any metric, whether they come from a run's splits or from a new cohort."""

from typing import Protocol

import numpy as np
import pandas as pd

from harness.outcomes.metric import Metric

ESTIMATE = ["value", "ci_low", "ci_high"]


class Scorer(Protocol):
    """Its tables have a row for each model. In a run, they begin with the columns that name the model."""

    def values(self, **metrics: Metric) -> pd.DataFrame:
        """A column for each metric."""

    def estimates(self, metric: Metric) -> pd.DataFrame:
        """The columns `value`, `ci_low` and `ci_high`."""

    def within(self, rows: np.ndarray) -> "Scorer":
        """For those samples alone."""


def stacked(parts: list[tuple[dict[str, object], pd.DataFrame]], scores: list[str]) -> pd.DataFrame:
    """A scorer's tables, model by model, each with its labels between the model's name and the `scores`."""
    labelled = [table.drop(columns=scores).assign(**labels).join(table[scores]) for labels, table in parts]
    return pd.concat(labelled).sort_index(kind="stable").reset_index(drop=True)
