"""One model's scores at each time, of each class and in each subgroup, from a run or from a validation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import pandas as pd

from harness.outcomes import METRICS
from harness.outcomes.metric import Metric
from harness.results.record import OutcomeRecord

# For each kind of outcome, the metric of discrimination, and its value for a model that knows nothing.
_DISCRIMINATION = {"class": ("auroc", 0.5), "survival": ("c_index", 0.5), "regression": ("spearman", 0.0)}
_SIGNS = {">=": "\N{GREATER-THAN OR EQUAL TO}", "<=": "\N{LESS-THAN OR EQUAL TO}", ">": ">", "<": "<"}


@dataclass(frozen=True, eq=False)
class Breakdowns:
    """A table that the folder does not have is empty."""

    record: OutcomeRecord
    time_points: pd.DataFrame
    classes: pd.DataFrame
    subgroups: pd.DataFrame

    @classmethod
    def read(cls, record: OutcomeRecord, table: Callable[[str], pd.DataFrame]) -> Self:
        return cls(record, table("time_points"), table("classes"), table("subgroups"))

    @property
    def discrimination(self) -> Metric:
        return METRICS[_DISCRIMINATION[self.record.outcome][0]]

    @property
    def chance(self) -> float:
        return _DISCRIMINATION[self.record.outcome][1]

    def at_times(self, metric: str) -> pd.DataFrame:
        """By time, where the score is defined."""
        return self.time_points[self.time_points["metric"] == metric].dropna(subset="value").set_index("time")

    def discrimination_in_subgroups(self) -> pd.DataFrame:
        """With each subgroup's `name`, such as "stage = III" or "age < 60", and `value_name`, such as "< 60"."""
        rows = self.subgroups[self.subgroups["metric"] == self.discrimination.name]
        conditions = [_condition(level) for level in rows["level"]]
        return rows.assign(
            name=[f"{column} {condition}" for column, condition in zip(rows["column"], conditions, strict=True)],
            value_name=[condition.removeprefix("= ") for condition in conditions],
        )


def _condition(level: str) -> str:
    for sign, shown in _SIGNS.items():
        if level.startswith(sign):
            return f"{shown} {level.removeprefix(sign).strip()}"
    return f"= {level}"
