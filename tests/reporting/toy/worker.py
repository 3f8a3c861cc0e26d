"""Cheap learners and rankers, so that a study can have dozens. Each looks at its own random share of the features."""

import numpy as np
from harness_worker import Classes, ClassPrediction, Ranking, SurvivalPrediction


def start(algorithms):
    return {"numpy": np.__version__}


def train(fit):
    own = fit.algorithm.implementation
    if fit.seed % 100 < own.get("failing_percent", 0):
        raise ValueError("<b>singular</b> matrix")
    association = _association(fit) * _seen(fit)[:, None]
    weights = np.sign(association) * np.abs(association) ** fit.parameters["sharpness"]
    samples = fit.features.matrix
    mean_time = None if isinstance(fit.outcome, Classes) else fit.outcome.time.sum() / fit.outcome.event.sum()
    return samples.mean(axis=0), weights / (samples.std(axis=0)[:, None] + 1e-9) / len(weights) ** 0.25, mean_time


def predict(model, query):
    centre, weights, mean_time = model
    scores = ((query.features.matrix - centre) @ weights).clip(-20, 20)
    if mean_time is None:
        return ClassPrediction(np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True))
    return SurvivalPrediction(scores[:, 0], np.exp(-np.exp(scores) * query.times / mean_time))


def rank(fit):
    return Ranking.by_score(np.abs(_association(fit)).max(axis=1) * (1 + 0.5 * _seen(fit)))


def _association(fit):
    """Features x targets: the correlation with each class, or with an early event."""
    outcome, samples = fit.outcome, fit.features.matrix
    if isinstance(outcome, Classes):
        targets = np.eye(len(outcome.names))[outcome.codes]
    else:
        targets = (outcome.event - outcome.time * outcome.event.sum() / outcome.time.sum())[:, None]
    x, y = ((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9) for values in (samples, targets))
    return x.T @ y / len(x)


def _seen(fit):
    random = np.random.RandomState(fit.algorithm.implementation["number"])
    share = random.uniform(0.2, 0.9)
    return (random.uniform(size=len(fit.features.values)) < share)[fit.features.rows] | fit.features.covariate
