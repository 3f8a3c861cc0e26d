"""scikit-learn's classifiers and feature rankers. docs/families/sklearn.md describes the `implementation` keys."""

import contextlib
import warnings
from typing import Any

import numpy as np
import sklearn
from estimators import build_estimator, import_named, resolve
from harness_worker import Algorithm, Classes, ClassPrediction, Fit, Query
from rankers import rank

__all__ = ["predict", "rank", "start", "train"]


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    # The version is pinned, so notices about later ones are of no use in a fit's log.
    warnings.simplefilter("ignore", FutureWarning)
    for algorithm in algorithms:
        # A faulty entry fails its own fits, and not those of the algorithms that share this worker.
        with contextlib.suppress(ValueError, TypeError):
            import_named(algorithm.implementation)
            if algorithm.role == "ranker":
                resolve("sklearn.feature_selection")
            elif not hasattr(build_estimator(algorithm.implementation, {}, 1), "predict_proba"):
                resolve("sklearn.calibration")
    return {"scikit-learn": sklearn.__version__}


def train(fit: Fit) -> Any:
    assert isinstance(fit.outcome, Classes)
    implementation = fit.algorithm.implementation
    estimator = build_estimator(implementation, fit.parameters, fit.seed)
    if not hasattr(estimator, "predict_proba"):
        estimator = _calibrated(estimator, fit.outcome.codes)
    two_class_only = implementation.get("one_vs_rest_if")
    if two_class_only and len(fit.outcome.names) > 2 and two_class_only.items() <= fit.parameters.items():
        from sklearn.multiclass import OneVsRestClassifier

        estimator = OneVsRestClassifier(estimator)
    try:
        return estimator.fit(fit.features.matrix, fit.outcome.codes)
    except (ValueError, IndexError) as error:
        if "nothing_to_learn" not in implementation or implementation["nothing_to_learn"] not in str(error):
            raise
        from sklearn.dummy import DummyClassifier

        return DummyClassifier().fit(fit.features.matrix, fit.outcome.codes)


def predict(model: Any, query: Query) -> ClassPrediction:
    return ClassPrediction(model.predict_proba(query.features.matrix), model.predict(query.features.matrix))


def _calibrated(estimator: Any, codes: np.ndarray) -> Any:
    """Platt's probabilities, in the way that scikit-learn advises, with fewer folds if a class is too small for 5."""
    from sklearn.calibration import CalibratedClassifierCV

    folds = min(5, int(np.bincount(codes).min()))
    rows = np.arange(len(codes))
    return CalibratedClassifierCV(estimator, cv=folds if folds > 1 else [(rows, rows)], ensemble=False)
