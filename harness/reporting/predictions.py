"""Predictions as the figures take them, whether from a run's test sets or from a validation cohort."""

from dataclasses import dataclass

import pandas as pd

from harness.results.record import OutcomeRecord


@dataclass(frozen=True, eq=False)
class Predictions:
    record: OutcomeRecord
    table: pd.DataFrame  # It has `label`, `split`, `sample`, any `group`, and the columns of the outcome kind.
    labels: list[str]  # These models are drawn, the best first.
    resampled: bool  # Samples were tested in overlapping splits, so the usual intervals and tests do not hold.

    def of(self, label: str) -> pd.DataFrame:
        return self.table[self.table["label"] == label]
