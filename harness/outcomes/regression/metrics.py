"""The metrics of predicted numbers."""

import math
from functools import partial

import numpy as np

from harness.outcomes.metric import Metric, by_name, weight_below, weighted_mean
from harness.outcomes.regression.truth import RegressionPrediction, RegressionTruth


def _rmse(truth: RegressionTruth, prediction: RegressionPrediction, weights: np.ndarray) -> np.ndarray:
    """It is undefined for one sample, where a mean over splits would be the MAE under another name."""
    squared_error = weighted_mean((prediction.estimate - truth.value) ** 2, weights)
    return np.where(weights.sum(axis=0) > 1, np.sqrt(squared_error), np.nan)


def _mae(truth: RegressionTruth, prediction: RegressionPrediction, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(np.abs(prediction.estimate - truth.value), weights)


def _r2(truth: RegressionTruth, prediction: RegressionPrediction, weights: np.ndarray) -> np.ndarray:
    """Against the training mean, which is all that a model without predictors could know. The baseline scores 0."""
    unexplained = weighted_mean((prediction.estimate - truth.value) ** 2, weights)
    total = weighted_mean(((truth.training or truth).value.mean() - truth.value[None]) ** 2, weights)
    return np.where((total > 0) & (weights.sum(axis=0) > 1), 1 - unexplained / total, np.nan)


def _spearman(truth: RegressionTruth, prediction: RegressionPrediction, weights: np.ndarray) -> np.ndarray:
    """A model that gives every sample the same number scores 0."""

    def centred_ranks(values: np.ndarray) -> np.ndarray:
        lower, not_higher = weight_below(values, weights, (values, "left"), (values, "right"))
        return (lower + not_higher - weights.sum(axis=0)).astype(np.float64)

    true, estimated = centred_ranks(truth.value[None]), centred_ranks(prediction.estimate)
    covariance, truth_variance, estimate_variance = (
        np.einsum("msd,sd->md", product, weights) for product in (true * estimated, true**2, estimated**2)
    )
    return covariance / np.sqrt(truth_variance * np.where(estimate_variance > 0, estimate_variance, 1))


# A constant that happens to be near the true mean outscores the training mean, but no guess correlates with the truth.
_of_errors = partial(Metric, chance_metric="spearman", needs="two samples")

METRICS = by_name(
    _of_errors("rmse", "RMSE", _rmse, higher_is_better=False, high=math.inf),
    _of_errors("mae", "MAE", _mae, higher_is_better=False, high=math.inf),
    _of_errors("r2", "R²", _r2, low=-math.inf, correctable_as="rmse"),
    Metric(
        "spearman",
        "Spearman correlation",
        _spearman,
        low=-1.0,
        effective_size=lambda truth, weights: weights.sum(),
        needs="two different outcomes",
        pair_variance=3,
    ),
)
