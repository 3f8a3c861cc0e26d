"""A number for each sample, and predictions of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from harness.outcomes.base import Arrays, Outcome, Prediction, WorkerOutput
from harness.outcomes.quantiles import equal_groups
from harness.outcomes.regression.metrics import METRICS
from harness.progress import Progress

_MOST_STRATA = 5
_LEAST_PER_STRATUM = 6


@dataclass(frozen=True, eq=False)
class RegressionPrediction(Prediction):
    estimate: np.ndarray


@dataclass(frozen=True, eq=False)
class RegressionOutcome(Outcome):
    kind, title, noun = "regression", "Regression", "outcome"
    per_sample = ("value",)
    prediction_type = RegressionPrediction
    metrics = METRICS
    shown_metrics = ("rmse", "r2", "spearman")
    default_learners = ("native/blend", "sklearn/ridge", "sklearn/svm")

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
    def measure(self) -> np.ndarray:
        return self.value

    def targets(self) -> dict[str, np.ndarray]:
        return {"": self.value}

    def contract_columns(self) -> Arrays:
        return {"value": self.value.astype(np.float64)}

    def read_prediction(self, output: WorkerOutput) -> RegressionPrediction:
        return RegressionPrediction(output.numbers("predicted"))

    def baseline(self, samples: int) -> RegressionPrediction:
        return RegressionPrediction(np.full(samples, self.value.mean()))

    def residuals(self, prediction: RegressionPrediction) -> np.ndarray:
        return prediction.estimate - self.value

    def summary(self) -> str:
        return f"numbers from {self.value.min():g} to {self.value.max():g}, with a mean of {self.value.mean():.4g}"

    def truth_columns(self) -> Arrays:
        return {"truth": self.value}

    def prediction_columns(self, prediction: RegressionPrediction) -> Arrays:
        return {"predicted": prediction.estimate}

    def record(self, every_truth: Sequence[Self]) -> dict[str, Any]:
        return {**self.saved(), "range": [float(self.value.min()), float(self.value.max())]}

    def saved(self) -> dict[str, Any]:
        return {"mean": float(self.value.mean()), "sd": float(self.value.std())}

    @classmethod
    def from_saved(cls, saved: dict[str, Any]) -> Self:
        return cls(np.array([saved["mean"]]))

    def as_truth(self, observed: Self, progress: Progress) -> tuple[Self, np.ndarray]:
        return replace(observed, training=self), np.arange(len(observed))
