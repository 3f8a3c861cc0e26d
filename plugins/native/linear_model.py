"""The trained model of every learner here: a weighted sum of the features."""

from dataclasses import dataclass

import numpy as np
from blocks import blocks
from harness_worker import (
    ClassPrediction,
    Explanation,
    Features,
    Prediction,
    Query,
    RegressionPrediction,
    SurvivalPrediction,
)
from likelihoods import probabilities
from risk_sets import BaselineHazard


@dataclass(frozen=True, eq=False)
class LinearModel:
    coefficients: np.ndarray  # width x the columns of `Features.matrix`, on their own scale
    intercepts: np.ndarray
    spreads: np.ndarray  # each column's standard deviation in training
    hazard: BaselineHazard | None = None

    def predict(self, query: Query) -> Prediction:
        predictors = weighted_sums(query.features, self.coefficients) + self.intercepts[:, None]
        if query.classes:
            return ClassPrediction(probabilities(predictors).T)
        if self.hazard is None or query.times is None:
            return RegressionPrediction(predictors[0])
        return SurvivalPrediction(predictors[0], self.hazard.curves(predictors[0], query.times))

    def explain(self) -> Explanation:
        """A feature's importance is the effect of one standard deviation: with several classes, its largest."""
        effects = self.coefficients * self.spreads
        importance = effects[0] if len(effects) == 1 else np.ptp(effects, axis=0)
        return Explanation(importance, self.coefficients.T, self.intercepts)


def weighted_sums(features: Features, coefficients: np.ndarray) -> np.ndarray:
    """Width x samples. Unlike BLAS, this sums in the same order for every sample, so equal samples tie exactly."""
    totals = np.zeros((len(coefficients), features.values.shape[1]))
    for rows, weights in zip(blocks(features.rows), blocks(coefficients.T), strict=True):
        values = features.values[rows]
        for total, column in zip(totals, weights.T, strict=True):
            total += (values * column[:, None]).sum(axis=0)
    return totals
