"""Learners and a ranker to edit.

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
        return {"samples": fit.features.matrix, "values": fit.outcome.values, "count": fit.parameters["neighbours"]}
    return {"centroids": class_means(fit), "temperature": fit.parameters["temperature"]}


def predict(model: Any, query: Query) -> ClassPrediction | RegressionPrediction:
    """Gives a number for each sample, or its probabilities with a column for each class code."""
    if query.kind == "regression":
        nearest = distances_to(model["samples"], query).argsort(axis=1)[:, : model["count"]]
        return RegressionPrediction(model["values"][nearest].mean(axis=1))
    distances = distances_to(model["centroids"], query)
    weights = np.exp((distances.min(axis=1, keepdims=True) - distances) / model["temperature"])
    return ClassPrediction(weights / weights.sum(axis=1, keepdims=True))


def rank(fit: Fit) -> Ranking:
    """Scores each column. Larger is better; NaN, as here for a constant column, is no score."""
    samples = fit.features.matrix
    spreads = np.where(np.ptp(samples, axis=0) > 0, samples.std(axis=0, ddof=1), np.nan)
    return Ranking.by_score(np.ptp(class_means(fit), axis=0) / spreads)


def distances_to(points: np.ndarray, query: Query) -> np.ndarray:
    return np.column_stack([np.linalg.norm(query.features.matrix - point, axis=1) for point in points])


def class_means(fit: Fit) -> np.ndarray:
    assert isinstance(fit.outcome, Classes)
    samples, codes = fit.features.matrix, fit.outcome.codes
    return np.array([samples[codes == code].mean(axis=0) for code in range(len(fit.outcome.names))])
