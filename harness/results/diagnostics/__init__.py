"""Statistics of predictions beyond their overall scores, with one module for each outcome kind.

They serve a run and a validation alike.
"""

from collections.abc import Sequence
from typing import Any, Protocol

import pandas as pd

from harness.results.diagnostics import classes, regression, survival
from harness.results.diagnostics.patients import Characteristic
from harness.results.diagnostics.scorer import Scorer


class KindDiagnostics(Protocol):
    """Each kind is a module with these names. A `truth` table has the outcome's columns of a table of predictions."""

    def patient_columns(self, truth: pd.DataFrame) -> pd.Series | None:
        """The column of the table of patients that each sample belongs to."""

    def outcome_rows(self, outcome: Any) -> list[Characteristic]:
        """The rows of that table that are about the outcome."""

    def sample_labels(self, truth: pd.DataFrame) -> pd.Series:
        """One of a few labels for each sample, to colour it by."""

    def score_tables(self, outcome: Any, scorer: Scorer) -> dict[str, pd.DataFrame]:
        """The scores at each time, or of each class, by the name of their table."""

    def split_tables(self, every_truth: Sequence[Any], scored: Sequence[tuple[Any, Any]]) -> dict[str, pd.DataFrame]:
        """Tables about one model of a run, from its truth and prediction in each split that it finished."""

    def adjusted_effects(self, truth: Any, prediction: Any, covariates: pd.DataFrame) -> pd.DataFrame | None:
        """The effect of one standard deviation of a model's score, and of each coded covariate, in one regression."""


_KINDS: dict[str, KindDiagnostics] = {"class": classes, "survival": survival, "regression": regression}


def of_kind(kind: str) -> KindDiagnostics:
    return _KINDS[kind]
