"""Train classifiers and regressors, and predict with them."""

from typing import Any

import numpy as np
from estimators import build_estimator, fold_pairs, targets
from harness_worker import Classes, ClassPrediction, Fit, Query, RegressionPrediction, Uncalibrated, pairwise, warn
from harness_worker.shortcut import shorten

# In units of the mean eigenvalue of the centred data, so that they suit any number of genes and any unit.
_RIDGE_PENALTIES = np.logspace(-5, 3, 33)


def train(fit: Fit) -> Any:
    implementation = fit.algorithm.implementation
    estimator = _estimator(fit)
    try:
        estimator.fit(fit.features.matrix, targets(fit))
    except (ValueError, IndexError) as error:
        if "nothing_to_learn" not in implementation or implementation["nothing_to_learn"] not in str(error):
            raise
        from sklearn.dummy import DummyClassifier

        warn("The library found nothing to learn, so the model is the class frequencies.")
        return DummyClassifier().fit(fit.features.matrix, targets(fit))
    if hasattr(estimator, "decision_function") and not hasattr(estimator, "predict_proba") and _has_classes(fit):
        return Uncalibrated(estimator, keeps_labels=not implementation.get("moves_boundary", False))
    return estimator


def predict(model: Any, query: Query) -> ClassPrediction | RegressionPrediction:
    predicted = np.ravel(model.predict(query.features.matrix))
    if not query.classes:
        return RegressionPrediction(predicted)
    if hasattr(model, "predict_proba"):
        return ClassPrediction(model.predict_proba(query.features.matrix), predicted)
    return ClassPrediction(np.eye(len(query.classes))[predicted])


def decide(model: Any, query: Query) -> np.ndarray:
    values = model.decision_function(query.features.matrix)
    if values.ndim == 1:
        return values
    # With several classes, LIBSVM's value for a pair favours the first.
    return -values if getattr(model, "decision_function_shape", None) == "ovo" else pairwise(values)


def _has_classes(fit: Fit) -> bool:
    return isinstance(fit.outcome, Classes)


def _estimator(fit: Fit) -> Any:
    implementation, parameters = fit.algorithm.implementation, dict(fit.parameters)
    standardize_outcome = parameters.pop("standardize_outcome", False)
    estimator = build_estimator(implementation, parameters, fit.seed)
    if implementation.get("ridge_penalties"):
        return _ridge(estimator, fit)
    if hasattr(estimator, "cv") and (fit.groups is not None or implementation.get("seeded_folds")):
        estimator.set_params(cv=fold_pairs(fit, estimator.cv if isinstance(estimator.cv, int) else 5))
    if standardize_outcome:
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.preprocessing import StandardScaler

        return TransformedTargetRegressor(estimator, transformer=StandardScaler(), check_inverse=False)
    two_class_only = implementation.get("one_vs_rest_if")
    if two_class_only and targets(fit).max() > 1 and two_class_only.items() <= parameters.items():
        from sklearn.multiclass import OneVsRestClassifier

        return OneVsRestClassifier(estimator)
    return estimator


def _ridge(search: Any, fit: Fit) -> Any:
    """RidgeCV leaves out one sample at a time. Groups need folds, which are searched in the rows' own basis."""
    from sklearn.linear_model import Ridge

    matrix = fit.features.matrix
    search.set_params(alphas=_RIDGE_PENALTIES * (len(matrix) * matrix.var(axis=0).sum() / min(matrix.shape) or 1.0))
    if fit.groups is None:
        return search
    short = shorten(fit, {})
    search.set_params(cv=fold_pairs(fit, 5), scoring="neg_mean_squared_error")
    return Ridge(search.fit(short[0].features.matrix if short else matrix, targets(fit)).alpha_)
