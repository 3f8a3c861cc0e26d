"""Naive Bayes without overflow, alone and in the leaves of a Hoeffding tree.

Weka multiplies one density for each feature. Where densities exceed 1, as they do for genes of little spread, the
product becomes infinite and the probabilities NaN. Weka leaves out features whose value is missing, so it is then
asked about a few features at a time, and its answers are added up as logarithms.
"""

from typing import Any

import jpype
import numpy as np
from jvm import declared_field, field, java_class, rows

_SMALLEST_EXACT = 1e-200  # Weka's product may have lost digits on its way to a smaller probability


def train_hoeffding_tree(tree: Any, data: Any) -> None:
    """Train as Weka does, row by row, but credit a leaf's naive Bayes with the right answers that overflowed.

    A leaf predicts the majority class unless naive Bayes has done better, and Weka counts a NaN as a wrong answer.
    """
    tree.buildClassifier(java_class("weka.core.Instances")(data, 0))
    for row in rows(data):
        leaf = _leaf(tree, row)
        if isinstance(leaf, java_class("weka.classifiers.trees.ht.NBNodeAdaptive")):
            bayes = field(leaf, "m_bayes")
            if np.isnan(bayes.classifyInstance(row)) and _by_logarithms(bayes, row).argmax() == row.classValue():
                correct = declared_field(leaf.getClass(), "m_nbCorrectWeight")
                correct.setDouble(leaf, correct.getDouble(leaf) + row.weight())
        tree.updateClassifier(row)


def overflowed_probabilities(classifier: Any, row: Any) -> np.ndarray:
    """The probabilities of a row for which Weka gave NaN."""
    if isinstance(classifier, java_class("weka.classifiers.trees.HoeffdingTree")):
        classifier = field(_leaf(classifier, row), "m_bayes")
    if not isinstance(classifier, java_class("weka.classifiers.bayes.NaiveBayes")):
        raise RuntimeError("Weka's probabilities are NaN. Try fewer features (--ranker), or --scale standard.")
    return _by_logarithms(classifier, row)


def _leaf(tree: Any, row: Any) -> Any:
    root = field(tree, "m_root")
    return None if root is None else root.leafForInstance(row, None, None).m_theNode


def _by_logarithms(bayes: Any, row: Any) -> np.ndarray:
    values = np.array(row.toDoubleArray())

    def posterior(start: int, stop: int) -> np.ndarray:
        known = np.full(len(values), np.nan)
        known[start:stop] = values[start:stop]
        return np.array(bayes.distributionForInstance(row.copy(jpype.JArray(jpype.JDouble)(known))))

    def log_likelihood(start: int, stop: int) -> np.ndarray:
        probabilities = posterior(start, stop)
        if stop - start == 1 or (probabilities > _SMALLEST_EXACT).all():
            return np.log(probabilities) - log_prior
        middle = (start + stop) // 2
        return log_likelihood(start, middle) + log_likelihood(middle, stop)

    log_prior = np.log(posterior(0, 0))
    logs = log_prior + log_likelihood(0, len(values) - 1)
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()
