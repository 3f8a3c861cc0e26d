"""Statistics of a table of predictions, with one module for each outcome kind.

They need nothing but that table, so they serve a run of any release and a validation alike.
"""

from typing import Protocol

import pandas as pd

from harness.results.diagnostics import classes, regression, survival
from harness.results.diagnostics.patients import Characteristic


class Describing(Protocol):
    """What each kind's module says of samples, from the outcome's columns of a table of predictions."""

    def subgroups(self, truth: pd.DataFrame) -> pd.Series | None:
        """The column of the table of patients that each sample belongs to."""

    def outcome_rows(self, truth: pd.DataFrame) -> list[Characteristic]:
        """The rows of that table that are about the outcome."""

    def sample_labels(self, truth: pd.DataFrame) -> pd.Series:
        """One of a few labels for each sample, to colour it by."""


_KINDS: dict[str, Describing] = {"class": classes, "survival": survival, "regression": regression}


def of_kind(kind: str) -> Describing:
    return _KINDS[kind]
