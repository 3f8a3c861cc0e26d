"""Train classifiers and regressors, and predict with them."""

import warnings
from typing import Any

import numpy as np
from estimators import build_estimator, fold_pairs, targets
from harness_worker import ClassPrediction, Fit, Query, RegressionPrediction, Uncalibrated, pairwise, warn
from harness_worker.shortcut import shorten

# In units of the mean eigenvalue of the centred data, so that they suit any number of genes and any unit.
_RIDGE_PENALTIES = np.logspace(-5, 3, 33)


def train(fit: Fit) -> Any:
    refusal = fit.algorithm.implementation.get("nothing_to_learn")
    try:
        return fitted(_estimator(fit), fit)
    except (ValueError, IndexError) as error:
        if refusal is None or refusal not in str(error):
            raise
        from sklearn.dummy import DummyClassifier

        warn("The library found nothing to learn, so the model is the class frequencies.")
        return fitted(DummyClassifier(), fit)


def fitted(estimator: Any, fit: Fit) -> Any:
    estimator.fit(fit.features.matrix, targets(fit))
    if (
        fit.outcome.kind == "class"
        and hasattr(estimator, "decision_function")
        and not hasattr(estimator, "predict_proba")
    ):
        return Uncalibrated(estimator, keeps_labels=not fit.algorithm.implementation.get("moves_boundary", False))
    return estimator


def with_folds(estimator: Any, fit: Fit) -> Any:
    """Give the SDK's folds to an estimator that cross-validates, if its own would divide a group or the entry asks."""
    count = getattr(estimator, "cv", "absent")
    if isinstance(count, int | None) and (fit.groups is not None or fit.algorithm.implementation.get("seeded_folds")):
        estimator.cv = fold_pairs(fit, count or 5)
    return estimator


def predict(model: Any, query: Query) -> ClassPrediction | RegressionPrediction:
    predicted = np.ravel(model.predict(query.features.matrix))
    if not query.classes:
        return RegressionPrediction(predicted)
    if hasattr(model, "predict_proba"):
        return ClassPrediction(model.predict_proba(query.features.matrix), predicted)
    return ClassPrediction(np.eye(len(query.classes))[predicted.astype(int)])


def decide(model: Any, query: Query) -> np.ndarray:
    values = model.decision_function(query.features.matrix)
    if values.ndim == 1:
        return values
    # With several classes, LIBSVM's value for a pair favours the first.
    return -values if getattr(model, "decision_function_shape", None) == "ovo" else pairwise(values)


def pass_on_convergence_warnings() -> None:
    log = warnings.showwarning

    def show(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
        if category.__name__ == "ConvergenceWarning":
            warn("The fit stopped before it converged. Try --scale standard, or a larger max_iter.")
        log(message, category, *place, **more)

    warnings.simplefilter("always", UserWarning)  # or only a worker's first such fit would warn
    warnings.showwarning = show


def _estimator(fit: Fit) -> Any:
    implementation, parameters = fit.algorithm.implementation, dict(fit.parameters)
    standardize_outcome = parameters.pop("standardize_outcome", False)
    if "iterations_per_sample" in implementation and parameters["max_iter"] is None:
        # LIBSVM may never converge where large, unscaled values meet a linear kernel and the classes overlap.
        parameters["max_iter"] = implementation["iterations_per_sample"] * len(targets(fit))
    estimator = build_estimator(implementation, parameters, fit.seed)
    if implementation.get("ridge_penalties"):
        return _ridge(estimator, fit)
    estimator = with_folds(estimator, fit)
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
