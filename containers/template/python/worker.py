"""A learner and a ranker to edit.

`features.matrix` is samples x features, with no missing value; copy it before you change it. `fit.outcome.codes`
numbers each sample's class from 0, and `fit.outcome.values` holds a numeric outcome. Take all randomness from
`fit.seed`, and list what you import in environment.yml. With several learners, `fit.algorithm.id` says which is wanted.
"""

from typing import Any

import numpy as np
from harness_worker import Algorithm, Classes, ClassPrediction, Fit, Query, Ranking, Regression, RegressionPrediction


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    """Runs once, outside the timed fits. Gives the library versions for the run's record."""
    return {"numpy": np.__version__}


def train(fit: Fit) -> Any:
    """Gives the model, which can be any object that pickles."""
    if isinstance(fit.outcome, Regression):
        return {"centroids": fit.features.matrix, "values": fit.outcome.values, **fit.parameters}
    return {"centroids": class_means(fit), **fit.parameters}


def predict(model: Any, query: Query) -> ClassPrediction | RegressionPrediction:
    """Gives a number for each sample, or its probabilities with a column for each class code."""
    samples = query.features.matrix
    distances = np.column_stack([np.linalg.norm(samples - centroid, axis=1) for centroid in model["centroids"]])
    weights = np.exp((distances.min(axis=1, keepdims=True) - distances) / model["temperature"])
    weights /= weights.sum(axis=1, keepdims=True)
    return RegressionPrediction(weights @ model["values"]) if query.kind == "regression" else ClassPrediction(weights)


def rank(fit: Fit) -> Ranking:
    """Scores each column. Larger is better; NaN, as here for a constant column, is no score."""
    samples = fit.features.matrix
    spreads = np.where(np.ptp(samples, axis=0) > 0, samples.std(axis=0, ddof=1), np.nan)
    return Ranking.by_score(np.ptp(class_means(fit), axis=0) / spreads)


def class_means(fit: Fit) -> np.ndarray:
    assert isinstance(fit.outcome, Classes)
    samples, codes = fit.features.matrix, fit.outcome.codes
    return np.array([samples[codes == code].mean(axis=0) for code in range(len(fit.outcome.names))])
