"""scikit-learn's estimators and feature scores."""

import pkgutil
from typing import Any

import sklearn

from harness_worker import Algorithm, Classes, ClassPrediction, Fit, Query, Ranking


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    for algorithm in algorithms:
        pkgutil.resolve_name(algorithm.implementation["class"])
    return {"scikit-learn": sklearn.__version__}


def train(fit: Fit) -> Any:
    assert isinstance(fit.outcome, Classes)
    estimator = pkgutil.resolve_name(fit.algorithm.implementation["class"])(**fit.parameters)
    return estimator.fit(fit.features.matrix, fit.outcome.codes)


def predict(model: Any, query: Query) -> ClassPrediction:
    return ClassPrediction(model.predict_proba(query.features.matrix), model.predict(query.features.matrix))


def rank(fit: Fit) -> Ranking:
    assert isinstance(fit.outcome, Classes)
    score = pkgutil.resolve_name(fit.algorithm.implementation["class"])
    return Ranking.by_score(score(fit.features.matrix, fit.outcome.codes)[0])
