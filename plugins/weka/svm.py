"""The decision values of Weka's two support vector machines, which the SDK turns into probabilities."""

import itertools
from typing import Any

import jpype
import numpy as np
from jvm import call_protected, class_name, field, java_class, rows


def decision_values(classifier: Any, data: Any) -> np.ndarray:
    """Samples x pairs of classes. A positive value speaks for the second class of the pair."""
    pairs = list(itertools.combinations(range(data.numClasses()), 2))
    if (scaling := field(classifier, "m_Filter")) is not None:
        data = java_class("weka.filters.Filter").useFilter(data, scaling)
    decide = _libsvm if class_name(classifier) == "LibSVM" else _smo
    return decide(classifier, rows(data), pairs)


def _smo(classifier: Any, samples: list[Any], pairs: list[tuple[int, int]]) -> np.ndarray:
    table = field(classifier, "m_classifiers")
    machines = [table[first][second] for first, second in pairs]
    return np.array([[machine.SVMOutput(-1, sample) for machine in machines] for sample in samples])


def _libsvm(classifier: Any, samples: list[Any], pairs: list[tuple[int, int]]) -> np.ndarray:
    model, predict_values = field(classifier, "m_Model"), java_class("libsvm.svm").svm_predict_values
    answer, values = jpype.JArray(jpype.JDouble)(len(pairs)), np.empty((len(samples), len(pairs)))
    for row, sample in enumerate(samples):
        predict_values(model, call_protected(classifier, "instanceToArray", sample), answer)
        values[row] = answer
    # LIBSVM pairs the classes in the order in which it met them, and a positive value speaks for the first.
    decisions = np.empty_like(values)
    for column, (first, second) in enumerate(itertools.combinations(model.label, 2)):
        place = pairs.index((min(first, second), max(first, second)))
        decisions[:, place] = values[:, column] if first > second else -values[:, column]
    return decisions
