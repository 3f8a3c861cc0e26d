"""A number for each sample, and predictions of it."""

from dataclasses import dataclass

import numpy as np

from harness.outcomes.prediction import Prediction
from harness.outcomes.quantiles import equal_groups
from harness.outcomes.truth import Truth

_MOST_STRATA = 5
_LEAST_PER_STRATUM = 6


@dataclass(frozen=True, eq=False)
class RegressionPrediction(Prediction):
    estimate: np.ndarray


@dataclass(frozen=True, eq=False)
class RegressionTruth(Truth):
    per_sample = ("value",)
    prediction_type = RegressionPrediction

    value: np.ndarray

    @property
    def strata(self) -> np.ndarray:
        """Quantiles, numbered without gaps even where tied values leave one empty."""
        count = min(max(len(self) // _LEAST_PER_STRATUM, 1), _MOST_STRATA)
        return np.unique(equal_groups(self.value, count), return_inverse=True)[1]

    @property
    def is_informative(self) -> bool:
        return len(np.unique(self.value)) > 1

    @property
    def continuous_part(self) -> np.ndarray:
        return self.value

    def targets(self) -> dict[str, np.ndarray]:
        return {"": self.value}
