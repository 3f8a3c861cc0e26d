"""Rank features by the merit that one of Weka's attribute evaluators gives them."""

import numpy as np
from harness_worker import Fit, Ranking
from jvm import class_name, instances, outcome_column
from options import configured, release

_DIGITS = 12  # beyond these, the order of a sum would decide between equal merits


def rank(fit: Fit) -> Ranking:
    matrix = fit.features.matrix
    eliminates = fit.algorithm.implementation.get("eliminates", False)
    # Among equal weights, elimination drops the leftmost attribute first.
    order = np.random.RandomState(fit.seed).permutation(matrix.shape[1]) if eliminates else np.arange(matrix.shape[1])
    evaluator = configured(fit.algorithm, fit.parameters, fit.seed)
    evaluator.buildEvaluator(instances(matrix[:, order], *outcome_column(fit.outcome), release(fit.algorithm)))
    scores = np.empty(len(order))
    scores[order] = [evaluator.evaluateAttribute(attribute) for attribute in range(len(order))]
    if class_name(evaluator) == "CorrelationAttributeEval":
        scores = np.abs(scores)  # with a numeric outcome Weka keeps the sign, and would rank a falling gene last
    if eliminates:
        if len(np.unique(scores)) < len(scores):
            raise RuntimeError("Weka's elimination stopped early. The log has Java's error.")  # which Weka swallows
        scores[np.ptp(matrix, axis=0) == 0] = 0
    return Ranking.by_score(scores.round(_DIGITS))
