"""The mean of scores from overlapping splits, with the corrected interval of Nadeau and Bengio (2003)."""

import math
from dataclasses import dataclass

import numpy as np

from harness.results.student import critical_value, two_sided_p

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Estimate:
    mean: float
    standard_error: float
    splits: int

    def interval(self, low: float = -math.inf, high: float = math.inf) -> tuple[float, float]:
        """95%, cut to the range given. NaN with fewer than two splits."""
        if self.splits < 2:
            return math.nan, math.nan
        margin = critical_value(self.splits - 1) * self.standard_error
        return max(self.mean - margin, low), min(self.mean + margin, high)

    @property
    def p_value(self) -> float:
        """Two-sided, against a mean of 0. NaN with fewer than two splits."""
        if self.splits < 2:
            return math.nan
        if abs(self.mean) < _ROUNDING:
            return 1.0
        return two_sided_p(self.mean / self.standard_error, self.splits - 1) if self.standard_error else 0.0


def defined_mean(values: np.ndarray) -> float:
    """NaN is left out."""
    values = values[~np.isnan(values)]
    return math.fsum(values.tolist()) / len(values) if len(values) else math.nan


def corrected_estimate(values: np.ndarray, test_to_train: float, step: float = 0) -> Estimate:
    """From one score or paired difference per split. NaN is left out.

    Scores move in steps, so a few splits can agree exactly by chance. `step` then stands in for their spread.
    """
    values = values[~np.isnan(values)]
    count, mean = len(values), defined_mean(values)
    if count < 2:
        return Estimate(mean, math.nan, count)
    spread = values.std(ddof=1)
    if spread < _ROUNDING < abs(mean):
        spread = step
    return Estimate(mean, math.sqrt(1 / count + test_to_train) * spread, count)
