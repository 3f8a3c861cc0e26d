"""One split's score for many models under many sets of sample weights at once, as the bootstrap needs.

Whole-number weights give the score of `harness.evaluation` on a test set with each sample repeated that often.
Weights are samples x draws, and scores are models x draws, NaN where undefined.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np

from harness.data.task import ClassOutcome, Outcome, SurvivalOutcome
from harness.evaluation.predictions import ClassPrediction, Prediction, SurvivalPrediction
from harness.evaluation.survival import brier_terms, concordant_pairs, uno_weights

_EPSILON = float(np.finfo(np.float64).eps)
_CELLS_AT_ONCE = 500_000  # models x samples x draws: small enough to stay in the processor's cache


def weighted_scores(
    metric: str,
    train: Outcome,
    test: Outcome,
    predictions: Sequence[Prediction],
    times: np.ndarray | None,
    weights: np.ndarray,
) -> np.ndarray:
    step = max(_CELLS_AT_ONCE // weights.size, 1)
    parts = [predictions[start : start + step] for start in range(0, len(predictions), step)]
    with np.errstate(invalid="ignore", divide="ignore"):
        if isinstance(test, ClassOutcome):
            return np.concatenate([_class_scores(metric, test, cast(list, part), weights) for part in parts])
        assert isinstance(train, SurvivalOutcome) and times is not None
        if metric == "ibs":
            return np.concatenate([_ibs(train, test, cast(list, part), times, weights) for part in parts])
        pair_weights = uno_weights(train, test, times[-1]) if metric == "uno_c" else np.ones(len(test.time))
        return _concordance(test, cast(list, predictions), pair_weights, weights)


def _class_scores(
    metric: str, truth: ClassOutcome, predictions: list[ClassPrediction], weights: np.ndarray
) -> np.ndarray:
    probabilities = np.stack([one.probabilities for one in predictions])
    is_class = truth.codes[:, None] == np.arange(len(truth.labels))
    scored = range(len(truth.labels)) if truth.positive is None else [truth.positive]
    if metric in ("auroc", "auprc"):
        area = _auroc if metric == "auroc" else _auprc
        return _defined_mean(np.stack([area(is_class[:, c], probabilities[:, :, c], weights) for c in scored], axis=1))
    if metric == "brier":
        return _weighted_mean(((probabilities - is_class) ** 2)[:, :, scored].sum(axis=2), weights)
    if metric == "log_loss":
        return _weighted_mean(-np.log(probabilities[:, is_class].clip(_EPSILON, 1 - _EPSILON)), weights)
    predicted = np.stack([one.predicted for one in predictions])
    if metric in ("accuracy", "mmce"):
        return _weighted_mean((predicted == truth.codes) ^ (metric == "mmce"), weights)
    return _count_scores(metric, is_class.T, predicted, truth.positive, weights.astype(float))


def _count_scores(
    metric: str, is_class: np.ndarray, predicted: np.ndarray, positive: int | None, weights: np.ndarray
) -> np.ndarray:
    is_called = predicted[:, None, :] == np.arange(len(is_class))[:, None]
    total, actual = weights.sum(axis=0), is_class @ weights
    called, hits = is_called @ weights, (is_called & is_class) @ weights  # models x classes x draws
    if metric == "mcc":
        spread = (total**2 - (actual**2).sum(axis=0)) * (total**2 - (called**2).sum(axis=1))
        return (hits.sum(axis=1) * total - (actual * called).sum(axis=1)) / np.sqrt(spread)
    if metric == "balanced_accuracy":
        return np.where(np.count_nonzero(actual, axis=0) > 1, _defined_mean(hits / actual), np.nan)
    true_negatives = total - actual - called + hits
    part, whole = {
        "f1": (2 * hits, actual + called),
        "ppv": (hits, called),
        "npv": (true_negatives, total - called),
        "recall": (hits, actual),
        "specificity": (true_negatives, total - actual),
        "fdr": (called - hits, called),
        "fnr": (actual - hits, actual),
        "fpr": (called - hits, total - actual),
    }[metric]
    per_class = part / whole
    return _defined_mean(np.where(actual > 0, per_class, np.nan)) if positive is None else per_class[:, positive]


def _auroc(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    positives, negatives = weights[is_positive], weights[~is_positive]
    lower, not_higher = _weight_below(scores[:, ~is_positive], negatives, scores[:, is_positive], ("left", "right"))
    lower += not_higher
    return np.einsum("msd,sd->md", lower, positives) / (2 * positives.sum(axis=0, dtype=float) * negatives.sum(axis=0))


def _auprc(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    positives, thresholds = weights[is_positive], -scores[:, is_positive]
    [true] = _weight_below(thresholds, positives, thresholds, ("right",))
    [called] = _weight_below(-scores, weights, thresholds, ("right",))
    total = np.einsum("msd,sd->md", true / np.maximum(called, 1, dtype=float), positives)
    return np.where(weights[~is_positive].any(axis=0), total / positives.sum(axis=0), np.nan)


def _weight_below(scores: np.ndarray, weights: np.ndarray, limits: np.ndarray, sides: Sequence) -> list[np.ndarray]:
    """Models x limits x draws: the weight of the samples that score below each limit ("right": or equal to it)."""
    order, models = np.argsort(scores, axis=1), np.arange(len(scores))[:, None]
    ordered = scores[models, order]
    running = np.zeros((len(weights) + 1, len(scores), weights.shape[1]), dtype=weights.dtype)
    for place, samples in enumerate(order.T):  # several times faster than `cumsum` along this axis
        np.add(running[place], weights[samples], out=running[place + 1])
    return [
        running[np.array([own.searchsorted(limit, side) for own, limit in zip(ordered, limits, strict=True)]), models]
        for side in sides
    ]


def _ibs(
    train: SurvivalOutcome,
    test: SurvivalOutcome,
    predictions: list[SurvivalPrediction],
    times: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    terms = brier_terms(train, test, np.stack([one.curves for one in predictions]), times)
    return _weighted_mean(np.trapezoid(terms, times) / times[-1], weights)


def _concordance(
    test: SurvivalOutcome, predictions: list[SurvivalPrediction], pair_weights: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    of_earlier = (pair_weights[:, None] * weights)[test.event]

    def total(pairs: np.ndarray) -> np.ndarray:
        return np.einsum("sd,sd->d", pairs[test.event].astype(weights.dtype) @ weights, of_earlier)

    comparable, _ = concordant_pairs(test, predictions[0].risk)
    return np.array([total(concordant_pairs(test, one.risk)[1]) for one in predictions]) / total(comparable)


def _weighted_mean(terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return terms.astype(float) @ weights / weights.sum(axis=0)


def _defined_mean(per_class: np.ndarray) -> np.ndarray:
    if per_class.shape[1] == 1:
        return per_class[:, 0]
    return np.nansum(per_class, axis=1) / (~np.isnan(per_class)).sum(axis=1)
