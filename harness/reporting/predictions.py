"""Predictions as the figures take them, whether from a run's test sets or from a validation cohort."""

from dataclasses import dataclass

import pandas as pd

from harness.outcomes.survival.time_points import risk_column
from harness.reporting.breakdowns import Breakdowns
from harness.results.diagnostics.patients import each_patient
from harness.results.record import OutcomeRecord


@dataclass(frozen=True, eq=False)
class Predictions:
    record: OutcomeRecord
    table: pd.DataFrame  # It has `label`, `split`, `sample`, any `group`, and the columns of the outcome kind.
    labels: list[str]  # These models are drawn, the best first.
    resampled: bool  # Samples were tested in overlapping splits, so the usual intervals and tests do not hold.
    breakdowns: Breakdowns  # of the first model
    rivals: dict[str, str]  # The labels of the best "model" with genes and, if there is one, of the "clinical" one.

    def of(self, label: str) -> pd.DataFrame:
        return self.table[self.table["label"] == label]

    def untested_note(self, label: str) -> str:
        """For the caption of a figure that lacks some of a run's samples."""
        tested, samples = self.of(label)["sample"].nunique(), self.record.samples
        if not self.resampled or tested == samples:
            return ""
        return f" It holds {tested:,} of the {samples:,} samples, as the others were in no test set."

    def until_max_time(self, label: str) -> pd.DataFrame:
        """Survival: with everyone censored at --max-time, as the scores have it."""
        rows, end = self.of(label), self.record.max_time
        if end is None:
            return rows
        return rows.assign(time=rows["time"].clip(upper=end), event=rows["event"].where(rows["time"] <= end, 0))

    def followed_times(self) -> list[float]:
        """Survival: the reported times by which someone had the event, and past which someone was followed."""
        rows = self.of(self.labels[0])
        first, last = rows["time"][rows["event"] == 1].min(), rows["time"].max()
        times = (time for time in self.record.reported_times if first <= time < last)
        return [time for time in times if risk_column(time) in rows and rows[risk_column(time)].notna().any()]

    def at(self, time: float, label: str) -> pd.DataFrame:
        """Survival: with the `chance` of the event by that time. In a validation, each patient counts once."""
        rows = self.of(label).rename(columns={risk_column(time): "chance"}).dropna(subset="chance")
        return rows if self.resampled else each_patient(rows, ["split", "time", "event"], ["chance"])
