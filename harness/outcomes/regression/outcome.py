"""A numeric outcome in the contract, in tables and in saved models."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from harness.outcomes.base import Outcome
from harness.outcomes.prediction import Arrays
from harness.outcomes.regression.metrics import METRICS
from harness.outcomes.regression.truth import RegressionPrediction, RegressionTruth
from harness.outcomes.roles import WorkerOutput
from harness.progress import Progress


class RegressionOutcome(RegressionTruth, Outcome):
    kind, title, noun = "regression", "Regression", "outcome"
    metrics = METRICS
    shown_metrics = ("rmse", "r2", "spearman")
    default_learners = ("native/blend", "native/panel", "sklearn/ridge", "sklearn/svm")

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
