"""What a fitted Weka model uses: the coefficients of linear models, and the splits of forests."""

from collections.abc import Callable
from typing import Any

import numpy as np
from harness_worker import Explanation
from jvm import call_protected, class_name, columns, field
from learners import Model


def explain(model: Model) -> Explanation | None:
    reader = READERS.get(class_name(model.classifier))
    return reader(model) if reader else None


def _simple_logistic(model: Model) -> Explanation:
    # A row for each class holds the intercept, the features and then the outcome's own place.
    table = np.array(call_protected(field(model.classifier, "m_boostedModel"), "getCoefficients")).T
    return _softmax_explanation(table[:-1])


def _logistic(model: Model) -> Explanation:
    # Weka drops constant features, and gives the log odds of each class against the last.
    kept = field(model.classifier, "m_AttFilter").getOutputFormat()
    stored = np.array(model.classifier.coefficients())
    features = field(model.classifier, "m_ReplaceMissingValues").getOutputFormat().numAttributes() - 1
    table = np.zeros((features + 1, stored.shape[1] + 1))
    table[[0, *(1 + column for column in columns(kept))], :-1] = stored
    return _softmax_explanation(table)


def _softmax_explanation(table: np.ndarray) -> Explanation:
    """The table has a column for each class, and the intercepts in its first row."""
    if table.shape[1] == 2:
        table = table[:, 1:] - table[:, :1]
    return Explanation(coefficients=table[1:], intercepts=table[0])


def _linear_regression(model: Model) -> Explanation:
    table = np.array(model.classifier.coefficients())  # the features, the outcome's own place and the intercept
    return Explanation(coefficients=table[:-2, None], intercepts=table[-1:])


def _liblinear(model: Model) -> Explanation:
    classifier, solved = model.classifier, model.classifier.getModel()
    header = field(classifier, "m_Header")
    features, classes = header.numAttributes() - 1, header.numClasses()
    # The rows are the features, the outcome's own place and the bias. Without a bias, LIBLINEAR may end early.
    table = np.zeros((features + 2, classes if classes > 2 else 1))
    stored = np.array(solved.getFeatureWeights()).reshape(-1, table.shape[1])
    table[: len(stored)] = stored
    if classes > 2:  # each class is fitted against the rest, so no softmax gives the probabilities
        return Explanation(importance=np.linalg.norm(table[:features], axis=1))
    table *= -1 if classes == 2 and solved.getLabels()[0] == 0 else model.spread
    slopes, intercept = table[:features, 0], table[-1] * classifier.getBias() + model.centre
    if (scaling := field(classifier, "m_Filter")) is not None:
        lowest = np.array(scaling.getMinArray())[:features]
        ranges = np.array(scaling.getMaxArray())[:features] - lowest
        slopes = np.divide(slopes, ranges, out=np.zeros(features), where=ranges > 0)
        intercept -= slopes @ lowest
    return Explanation(coefficients=slopes[:, None], intercepts=intercept)


def _smo(model: Model) -> Explanation | None:
    classifier = model.classifier
    if not field(classifier, "m_KernelIsLinear"):
        return None
    values, places = classifier.sparseWeights(), classifier.sparseIndices()
    pairs = list(zip(*np.triu_indices(len(values), 1), strict=True))
    table = np.zeros((field(classifier, "m_classIndex") + 1, len(pairs)))  # the last row is the outcome's place
    for column, (first, second) in enumerate(pairs):
        table[np.array(places[first][second], dtype=int), column] = values[first][second]
    return Explanation(importance=table[:-1, 0] if len(pairs) == 1 else np.linalg.norm(table[:-1], axis=1))


def _smo_regression(model: Model) -> Explanation | None:
    slopes = field(model.classifier.getRegOptimizer(), "m_weights")
    return None if slopes is None else Explanation(importance=np.array(slopes)[:-1])


def _random_trees(model: Model) -> Explanation:
    """The mean decrease in Gini impurity or variance. Weka's own figure counts a split of 2 samples like one of 200."""
    classifier = model.classifier
    trees = list(field(classifier, "m_Classifiers")) if class_name(classifier) == "RandomForest" else [classifier]
    decreases = np.zeros(field(trees[0], "m_Info").numAttributes() - 1)

    def visit(node: Any) -> tuple[float, np.ndarray]:
        """Give the weight of the node's training rows, and their class proportions or mean outcome."""
        if (attribute := field(node, "m_Attribute")) < 0:
            return _leaf(node)
        children = [child for child in map(visit, field(node, "m_Successors")) if child[0]]
        sizes, means = (np.array(part) for part in zip(*children, strict=True))
        mean = sizes @ means / sizes.sum()
        decreases[attribute] += sizes @ np.square(means - mean).sum(axis=1)
        return sizes.sum(), mean

    total = sum(visit(field(tree, "m_Tree"))[0] for tree in trees)
    return Explanation(importance=decreases / total)


def _leaf(node: Any) -> tuple[float, np.ndarray]:
    if (stored := field(node, "m_ClassDistribution")) is None:
        return 0.0, np.zeros(0)
    values = np.array(stored)
    if len(values) == 1:  # a numeric outcome's mean, whose weight is kept beside its variance
        return field(node, "m_Distribution")[1], values
    return values.sum(), values / values.sum()


READERS: dict[str, Callable[[Model], Explanation | None]] = {
    "SimpleLogistic": _simple_logistic,
    "LibLINEAR": _liblinear,
    "Logistic": _logistic,
    "LinearRegression": _linear_regression,
    "SMO": _smo,
    "SMOreg": _smo_regression,
    "RandomForest": _random_trees,
    "RandomTree": _random_trees,
}
