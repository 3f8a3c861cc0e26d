"""Scores of one fitted model on one cohort, with intervals from the bootstrap."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from harness.outcomes.base import Outcome, Prediction
from harness.outcomes.metric import Metric
from harness.results.diagnostics.models import Coefficient
from harness.results.intervals import Bounds, with_wilson
from harness.results.uncertainty import effective_counts

RESAMPLES = 1000
_RESAMPLES_AT_ONCE = 100


@dataclass(frozen=True, eq=False)
class CohortScorer:
    """A `Scorer` that draws samples, or whole groups where there are any."""

    truth: Outcome
    prediction: Prediction
    groups: np.ndarray | None = None

    def values(self, **metrics: Metric) -> pd.DataFrame:
        return pd.DataFrame({name: self.truth.scores(metric, [self.prediction]) for name, metric in metrics.items()})

    def estimates(self, metric: Metric) -> pd.DataFrame:
        """The percentile interval, which for a share is widened to contain Wilson's."""
        value = self.truth.scores(metric, [self.prediction])
        low, high = pd.Series(self._resampled(metric, [self.prediction])[0]).quantile([0.025, 0.975])
        effective_size = (
            metric.effective_size(self.truth, effective_counts(self._units, self.truth.strata))
            if metric.effective_size
            else None
        )
        low, high = with_wilson(
            value, np.array([low]), np.array([high]), Bounds(*self.truth.metric_range(metric), effective_size)
        )
        return pd.DataFrame({"value": value, "ci_low": low, "ci_high": high})

    def within(self, rows: np.ndarray) -> "CohortScorer":
        groups = None if self.groups is None else self.groups[rows]
        return CohortScorer(self.truth.take(rows), self.prediction.take(rows), groups)

    def difference(self, metric: Metric, other: Prediction) -> Coefficient:
        """The score less that of another model on the same samples, with the paired bootstrap's standard error."""
        both = [self.prediction, other]
        difference, resampled = (
            np.subtract(*self.truth.scores(metric, both)),
            np.subtract(*self._resampled(metric, both)),
        )
        error = pd.Series(resampled).std()
        return Coefficient(float(difference), error if error > 0 else np.nan, dof=max(self._units.max(), 1))

    @cached_property
    def _units(self) -> np.ndarray:
        return np.arange(len(self.truth)) if self.groups is None else np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def _draws(self) -> np.ndarray:
        """Units x resamples: how often each was drawn."""
        units, random = self._units.max() + 1, np.random.RandomState(1)
        counts = (np.bincount(random.randint(units, size=units), minlength=units) for _ in range(RESAMPLES))
        return np.column_stack([count.astype(np.uint8) for count in counts])

    def _resampled(self, metric: Metric, predictions: list[Prediction]) -> np.ndarray:
        """Models x resamples. A single unit says nothing of their spread."""
        if not self._units.max():
            return np.full((len(predictions), RESAMPLES), np.nan)
        parts = np.hsplit(self._draws, RESAMPLES // _RESAMPLES_AT_ONCE)
        return np.hstack([self.truth.scores(metric, predictions, part[self._units].astype(float)) for part in parts])
