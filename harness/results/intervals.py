"""The mean of scores from overlapping splits, with the corrected interval of Nadeau and Bengio (2003)."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np


@dataclass(frozen=True)
class Estimate:
    mean: float
    standard_error: float
    splits: int

    def interval(self, low: float = -math.inf, high: float = math.inf) -> tuple[float, float]:
        """95%, cut to the range given. NaN with fewer than two splits."""
        if self.splits < 2:
            return math.nan, math.nan
        margin = _t_quantile(self.splits - 1) * self.standard_error
        return max(self.mean - margin, low), min(self.mean + margin, high)


def corrected_estimate(values: np.ndarray, test_to_train: float) -> Estimate:
    """From one score or paired difference per split. NaN is left out."""
    values = values[~np.isnan(values)]
    count = len(values)
    mean = math.fsum(values) / count if count else math.nan
    error = math.sqrt((1 / count + test_to_train) * values.var(ddof=1)) if count > 1 else math.nan
    return Estimate(mean, error, count)


@cache
def _t_quantile(freedom: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))
