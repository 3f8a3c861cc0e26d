"""Train Weka's classifiers, on classes or on a number, and predict with them."""

from dataclasses import dataclass
from typing import Any

import naive_bayes
import numpy as np
from harness_worker import Classes, ClassPrediction, Fit, Prediction, Query, RegressionPrediction, Uncalibrated, warn
from jvm import class_name, field, instances, java_class, outcome_column, rows, take_printed
from neighbours import one_at_a_time
from options import configured, narrow_hidden_layers, release

_LIBLINEAR_GAVE_UP = "reaching max number of Newton iterations"
# KStar multiplies one probability for each feature. Once that rounds to 0, it gives even odds or the value 0.
_KSTAR_UNDERFLOWED = "KStar had no answer for some samples, as happens with many features. Select fewer with --ranker."


@dataclass(frozen=True)
class Model:
    """The classifier learned a numeric outcome as `(value - centre) / spread`."""

    classifier: Any
    centre: float = 0.0
    spread: float = 1.0


def train(fit: Fit) -> Model | Uncalibrated:
    matrix, (outcome, classes) = fit.features.matrix, outcome_column(fit.outcome)
    needs = fit.algorithm.implementation.get("needs", [])
    if "varying_feature" in needs and not any((row != matrix[0]).any() for row in matrix):
        return _constant_model(fit, "No feature varies in the training rows")
    if not classes and np.ptp(outcome) == 0:
        return _constant_model(fit, "The outcome does not vary in the training rows")
    if "two_rows_per_class" in needs and isinstance(fit.outcome, Classes):
        copies = np.where(np.bincount(outcome)[outcome] == 1, 2, 1)
        matrix, outcome = matrix.repeat(copies, axis=0), outcome.repeat(copies)
    centre, spread = _outcome_units(outcome, fit.parameters.get("outcomeScale", "none"))
    classifier = configured(fit.algorithm, _sized_parameters(fit, max(classes, 1)), fit.seed)
    _build(classifier, instances(matrix, (outcome - centre) / spread, classes, release(fit.algorithm)))
    model = Model(classifier, centre, spread)
    switch = fit.algorithm.implementation.get("own_calibration")
    return Uncalibrated(model) if switch and not fit.parameters[switch] else model


def predict(model: Model, query: Query) -> Prediction:
    samples = rows(instances(query.features.matrix, None, len(query.classes), release(query.algorithm)))
    if query.classes:
        return ClassPrediction(_probabilities(model.classifier, samples))
    return RegressionPrediction(_values(model.classifier, samples) * model.spread + model.centre)


def _probabilities(classifier: Any, samples: list[Any]) -> np.ndarray:
    answers = (classifier.distributionForInstance(sample) for sample in one_at_a_time(classifier, samples))
    probabilities = np.array([np.array(answer) for answer in answers])
    for row in np.flatnonzero(np.isnan(probabilities).any(axis=1)):
        probabilities[row] = naive_bayes.overflowed_probabilities(classifier, samples[row])
    even = 1 / probabilities.shape[1]
    if class_name(classifier) == "KStar" and (probabilities == even).all(axis=1).any():
        warn(_KSTAR_UNDERFLOWED)
    if (undecided := ~probabilities.any(axis=1)).any():
        warn("Weka gave no answer for some samples, so their classes were taken as equally likely.")
        probabilities[undecided] = even
    return probabilities


def _values(classifier: Any, samples: list[Any]) -> np.ndarray:
    values = np.array([classifier.classifyInstance(sample) for sample in one_at_a_time(classifier, samples)])
    if class_name(classifier) == "KStar" and (values == 0).any():
        warn(_KSTAR_UNDERFLOWED)
        trained_on = field(classifier, "m_Train")
        values[values == 0] = trained_on.meanOrMode(trained_on.classIndex())
    return values


def _build(classifier: Any, data: Any) -> None:
    if class_name(classifier) == "HoeffdingTree":
        naive_bayes.train_hoeffding_tree(classifier, data)
    else:
        classifier.buildClassifier(data)
    if _LIBLINEAR_GAVE_UP in take_printed():
        warn("LIBLINEAR did not converge. Try --scale standard, or a lower cost.")


def _constant_model(fit: Fit, reason: str) -> Model:
    warn(f"{reason}, so the model is a constant (ZeroR).")
    classifier = java_class("weka.classifiers.rules.ZeroR", release(fit.algorithm))()
    classifier.buildClassifier(instances(fit.features.matrix, *outcome_column(fit.outcome), release(fit.algorithm)))
    return Model(classifier)


def _outcome_units(outcome: np.ndarray, scale: str) -> tuple[float, float]:
    if scale == "standard":
        return float(outcome.mean()), float(outcome.std(ddof=1))
    if scale == "range":
        return float(outcome.min()), float(np.ptp(outcome))
    return 0.0, 1.0


def _sized_parameters(fit: Fit, outputs: int) -> dict[str, Any]:
    """Fill in the parameters that depend on the number of features."""
    parameters, features = fit.parameters, len(fit.features.selection)
    if "maxWeights" in parameters:
        return narrow_hidden_layers(parameters, features, outputs)
    if parameters.get("gamma") == 0 and fit.algorithm.implementation["class"].endswith(".LibSVM"):
        # Weka does not count features of zeros at the end of a row, so the order of columns would matter.
        return {**parameters, "gamma": 1 / features}
    return parameters
