"""scikit-learn's classifiers and feature rankers. docs/families/sklearn.md describes the `implementation` keys."""

import contextlib
import warnings
from typing import Any

import sklearn
from estimators import build_estimator, import_named
from harness_worker import Algorithm, Classes, ClassPrediction, Fit, Query
from rankers import rank

__all__ = ["predict", "rank", "start", "train"]


def start(algorithms: list[Algorithm]) -> dict[str, str]:
    # The version is pinned, so notices about later ones are of no use in a fit's log.
    warnings.simplefilter("ignore", FutureWarning)
    for algorithm in algorithms:
        # A misspelt class fails its own fits, and not those of the algorithms that share this worker.
        with contextlib.suppress(ValueError):
            import_named(algorithm.implementation)
    return {"scikit-learn": sklearn.__version__}


def train(fit: Fit) -> Any:
    assert isinstance(fit.outcome, Classes)
    implementation = fit.algorithm.implementation
    estimator = build_estimator(implementation, fit.parameters, fit.seed)
    if not hasattr(estimator, "predict_proba"):
        raise ValueError(
            f"{estimator} gives no probabilities. In the manifest, make it the `estimator` of "
            "sklearn.calibration.CalibratedClassifierCV."
        )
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
