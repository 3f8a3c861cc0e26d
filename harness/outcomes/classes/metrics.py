"""The metrics of class predictions. With over two classes, those of one class are averaged over the tested classes."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from harness.outcomes.metric import Metric, by_name, weight_below, weighted_mean

if TYPE_CHECKING:
    from harness.outcomes.classes.outcome import ClassOutcome, ClassPrediction

_EPSILON = float(np.finfo(np.float64).eps)


def _area(of_class: Callable, truth: ClassOutcome, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    areas = [
        of_class(truth.codes == code, prediction.probabilities[:, :, code], weights) for code in truth.scored_codes
    ]
    return _defined_mean(np.stack(areas, axis=1))


def _roc_area(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    positives, negatives, limits = weights[is_positive], weights[~is_positive], scores[:, is_positive]
    lower, not_higher = weight_below(scores[:, ~is_positive], negatives, (limits, "left"), (limits, "right"))
    pairs = positives.sum(axis=0, dtype=float) * negatives.sum(axis=0)
    return np.einsum("msd,sd->md", lower + not_higher, positives) / (2 * pairs)


def _average_precision(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    positives, thresholds = weights[is_positive], -scores[:, is_positive]
    [true] = weight_below(thresholds, positives, (thresholds, "right"))
    [called] = weight_below(-scores, weights, (thresholds, "right"))
    total = np.einsum("msd,sd->md", true / np.where(called > 0, called, 1).astype(float), positives)
    return np.where(weights[~is_positive].any(axis=0), total / positives.sum(axis=0), np.nan)


def _brier(truth: ClassOutcome, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(((prediction.probabilities - truth.indicators) ** 2)[:, :, truth.scored_codes].sum(2), weights)


def _log_loss(truth: ClassOutcome, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(-np.log(prediction.probabilities[:, truth.indicators].clip(_EPSILON, 1 - _EPSILON)), weights)


def _accuracy(truth: ClassOutcome, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(prediction.predicted == truth.codes, weights)


def _error_rate(truth: ClassOutcome, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(prediction.predicted != truth.codes, weights)


@dataclass(frozen=True)
class _Counts:
    """The weight of the samples that are in each class, are called it, and both: (models x) classes x draws."""

    total: np.ndarray
    actual: np.ndarray
    called: np.ndarray
    hits: np.ndarray

    @classmethod
    def of(cls, truth: ClassOutcome, prediction: ClassPrediction, weights: np.ndarray) -> _Counts:
        weights, is_class = weights.astype(np.float64, copy=False), truth.indicators.T
        is_called = prediction.predicted[:, None, :] == np.arange(len(is_class))[:, None]
        return cls(weights.sum(axis=0), is_class @ weights, is_called @ weights, (is_called & is_class) @ weights)

    @property
    def true_negatives(self) -> np.ndarray:
        return self.total - self.actual - self.called + self.hits


def _mcc(truth: ClassOutcome, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    n = _Counts.of(truth, prediction, weights)
    spread = (n.total**2 - (n.actual**2).sum(axis=0)) * (n.total**2 - (n.called**2).sum(axis=1))
    return (n.hits.sum(axis=1) * n.total - (n.actual * n.called).sum(axis=1)) / np.sqrt(spread)


def _balanced_accuracy(truth: ClassOutcome, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    n = _Counts.of(truth, prediction, weights)
    return np.where(np.count_nonzero(n.actual, axis=0) > 1, _defined_mean(n.hits / n.actual), np.nan)


def _rate(name: str, truth: ClassOutcome, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    n = _Counts.of(truth, prediction, weights)
    part, whole = {
        "f1": (2 * n.hits, n.actual + n.called),
        "ppv": (n.hits, n.called),
        "npv": (n.true_negatives, n.total - n.called),
        "recall": (n.hits, n.actual),
        "specificity": (n.true_negatives, n.total - n.actual),
        "fdr": (n.called - n.hits, n.called),
        "fnr": (n.actual - n.hits, n.actual),
        "fpr": (n.called - n.hits, n.total - n.actual),
    }[name]
    rates = part / whole
    return _defined_mean(np.where(n.actual > 0, rates, np.nan)) if truth.positive is None else rates[:, truth.positive]


def _defined_mean(per_class: np.ndarray) -> np.ndarray:
    return np.nansum(per_class, axis=1) / (~np.isnan(per_class)).sum(axis=1)


METRICS = by_name(
    Metric("auroc", "AUROC", partial(_area, _roc_area)),
    Metric("auprc", "AUPRC", partial(_area, _average_precision)),
    Metric("accuracy", "accuracy", _accuracy),
    Metric("balanced_accuracy", "balanced accuracy", _balanced_accuracy),
    Metric("brier", "Brier score", _brier, higher_is_better=False, high=2.0),
    Metric("log_loss", "log loss", _log_loss, higher_is_better=False, high=math.inf),
    Metric("f1", "F1", partial(_rate, "f1")),
    Metric("mcc", "MCC", _mcc, low=-1.0),
    Metric("mmce", "error rate", _error_rate, higher_is_better=False),
    Metric("ppv", "PPV", partial(_rate, "ppv")),
    Metric("npv", "NPV", partial(_rate, "npv")),
    Metric("recall", "recall", partial(_rate, "recall")),
    Metric("specificity", "specificity", partial(_rate, "specificity")),
    Metric("fdr", "false discovery rate", partial(_rate, "fdr"), higher_is_better=False),
    Metric("fnr", "false negative rate", partial(_rate, "fnr"), higher_is_better=False),
    Metric("fpr", "false positive rate", partial(_rate, "fpr"), higher_is_better=False),
)


def threshold_counts(is_positive: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives above each distinct score, from calling none positive to calling all."""
    order = np.argsort(-score, kind="stable")
    ordered = score[order]
    called = np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1], [True])))
    true = np.concatenate(([0], np.cumsum(is_positive[order])))[called]
    return true, called - true
