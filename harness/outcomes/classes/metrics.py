"""The metrics of class predictions. With over two classes, those of one class are averaged over the tested classes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from harness.numerics import defined_mean
from harness.outcomes.classes.truth import ClassPrediction, ClassTruth
from harness.outcomes.metric import Metric, by_name, weight_below, weighted_mean

_EPSILON = float(np.finfo(np.float64).eps)


def _area(of_class: Callable, truth: ClassTruth, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    areas = [
        of_class(truth.codes == code, prediction.probabilities[:, :, code], weights) for code in truth.scored_codes
    ]
    return defined_mean(np.stack(areas, axis=1), axis=1)


def _roc_area(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted share of pairs in which the positive scores higher; a tie counts half (Mann and Whitney 1947)."""
    positives, negatives, limits = weights[is_positive], weights[~is_positive], scores[:, is_positive]
    lower, not_higher = weight_below(scores[:, ~is_positive], negatives, (limits, "left"), (limits, "right"))
    pairs = positives.sum(axis=0, dtype=float) * negatives.sum(axis=0)
    return np.einsum("msd,sd->md", lower + not_higher, positives) / (2 * pairs)


def _average_precision(is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean, over the positives, of the precision at the threshold of each one's score."""
    positives, thresholds = weights[is_positive], -scores[:, is_positive]
    [true] = weight_below(thresholds, positives, (thresholds, "right"))
    [called] = weight_below(-scores, weights, (thresholds, "right"))
    total = np.einsum("msd,sd->md", true / np.where(called > 0, called, 1).astype(float), positives)
    return np.where(weights[~is_positive].any(axis=0), total / positives.sum(axis=0), np.nan)


def _brier(truth: ClassTruth, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(((prediction.probabilities - truth.indicators) ** 2)[:, :, truth.scored_codes].sum(2), weights)


def _log_loss(truth: ClassTruth, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(-np.log(prediction.probabilities[:, truth.indicators].clip(_EPSILON, 1 - _EPSILON)), weights)


def _accuracy(truth: ClassTruth, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(prediction.predicted == truth.codes, weights)


def _error_rate(truth: ClassTruth, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(prediction.predicted != truth.codes, weights)


@dataclass(frozen=True)
class _Counts:
    """The weight of the samples that are in each class, are called it, and both: (models x) classes x draws."""

    total: np.ndarray
    actual: np.ndarray
    called: np.ndarray
    hits: np.ndarray

    @classmethod
    def of(cls, truth: ClassTruth, prediction: ClassPrediction, weights: np.ndarray) -> "_Counts":
        weights, is_class = weights.astype(np.float64, copy=False), truth.indicators.T
        is_called = prediction.predicted[:, None, :] == np.arange(len(is_class))[:, None]
        return cls(weights.sum(axis=0), is_class @ weights, is_called @ weights, (is_called & is_class) @ weights)

    @property
    def true_negatives(self) -> np.ndarray:
        return self.total - self.actual - self.called + self.hits


def _mcc(truth: ClassTruth, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    """Matthews's correlation, for any number of classes (Gorodkin 2004). A model that calls one class scores 0.

    With s samples, c hits, t_k in class k and p_k called it, it is
    (c s - sum t_k p_k) / sqrt((s^2 - sum t_k^2) (s^2 - sum p_k^2)).
    """
    n = _Counts.of(truth, prediction, weights)
    truth_variance, call_variance = n.total**2 - (n.actual**2).sum(axis=0), n.total**2 - (n.called**2).sum(axis=1)
    covariance = n.hits.sum(axis=1) * n.total - (n.actual * n.called).sum(axis=1)
    return covariance / np.sqrt(truth_variance * np.where(call_variance > 0, call_variance, 1))


def _balanced_accuracy(truth: ClassTruth, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    n = _Counts.of(truth, prediction, weights)
    return np.where(np.count_nonzero(n.actual, axis=0) > 1, defined_mean(n.hits / n.actual, axis=1), np.nan)


def _rate(name: str, truth: ClassTruth, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    """A class that is never called has a PPV of 0, and one that is always called an NPV of 0."""
    n = _Counts.of(truth, prediction, weights)
    others = n.total - n.actual
    numerator, denominator, must_be_positive = {
        "f1": (2 * n.hits, n.actual + n.called, n.actual * others),
        "ppv": (n.hits, n.called, n.actual * others),
        "npv": (n.true_negatives, n.total - n.called, n.actual * others),
        "recall": (n.hits, n.actual, n.actual),
        "specificity": (n.true_negatives, others, others),
    }[name]
    rates = np.where(must_be_positive > 0, np.where(denominator > 0, numerator / denominator, 0), np.nan)
    if truth.positive is not None:
        return rates[:, truth.positive]
    return defined_mean(np.where(n.actual > 0, rates, np.nan), axis=1)


def _complement(name: str, truth: ClassTruth, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    return 1 - _rate(name, truth, prediction, weights)


def _all_samples(truth: ClassTruth, weights: np.ndarray) -> float:
    return float(weights.sum())


def _harmonic_class_size(truth: ClassTruth, weights: np.ndarray) -> float:
    """The harmonic mean of the classes' sizes, which is near the smallest."""
    sizes = np.bincount(truth.codes, weights)
    return float(1 / np.mean(1 / sizes[sizes > 0]))


def _balanced_sample_size(truth: ClassTruth, weights: np.ndarray) -> float:
    return _harmonic_class_size(truth, weights) * len(np.unique(truth.codes))


def _auroc_sample_size(truth: ClassTruth, weights: np.ndarray) -> float:
    """A class's AUROC has a variance of at most A(1 - A) / its size (Birnbaum and Klose 1957).

    The mean over k classes holds k - 1 separate ones, as two classes have the same AUROC.
    """
    return _harmonic_class_size(truth, weights) * max(len(np.unique(truth.codes)) - 1, 1)


def _positives(truth: ClassTruth, weights: np.ndarray) -> float:
    return (
        _balanced_sample_size(truth, weights)
        if truth.positive is None
        else float(weights @ (truth.codes == truth.positive))
    )


def _negatives(truth: ClassTruth, weights: np.ndarray) -> float:
    return _all_samples(truth, weights) if truth.positive is None else float(weights @ (truth.codes != truth.positive))


# Whatever a model calls, its MCC on shuffled outcomes is 0, and whatever it ranks first, its AUROC is 0.5.
_metric = partial(Metric, needs="both classes")
_of_labels, _of_probabilities = partial(_metric, chance_metric="mcc"), partial(_metric, chance_metric="auroc")

METRICS = by_name(
    _metric("auroc", "AUROC", partial(_area, _roc_area), effective_size=_auroc_sample_size, pair_variance=1),
    _of_probabilities(
        "auprc", "AUPRC", partial(_area, _average_precision), effective_size=_positives, correctable_as="auroc"
    ),
    _of_labels("accuracy", "accuracy", _accuracy, effective_size=_all_samples),
    _of_labels("balanced_accuracy", "balanced accuracy", _balanced_accuracy, effective_size=_balanced_sample_size),
    _of_probabilities("brier", "Brier score", _brier, higher_is_better=False, high=2.0),
    _of_probabilities("log_loss", "log loss", _log_loss, higher_is_better=False, high=math.inf),
    _of_labels("f1", "F1", partial(_rate, "f1"), effective_size=_positives),
    _metric("mcc", "MCC", _mcc, low=-1.0, effective_size=_balanced_sample_size),
    _of_labels("mmce", "error rate", _error_rate, higher_is_better=False, effective_size=_all_samples),
    _of_labels("ppv", "PPV", partial(_rate, "ppv"), effective_size=_positives),
    _of_labels("npv", "NPV", partial(_rate, "npv"), effective_size=_negatives),
    _of_labels("recall", "sensitivity", partial(_rate, "recall"), effective_size=_positives),
    _of_labels("specificity", "specificity", partial(_rate, "specificity"), effective_size=_negatives),
    _of_labels(
        "fdr", "false discovery rate", partial(_complement, "ppv"), higher_is_better=False, effective_size=_positives
    ),
    _of_labels(
        "fnr", "false negative rate", partial(_complement, "recall"), higher_is_better=False, effective_size=_positives
    ),
    _of_labels(
        "fpr",
        "false positive rate",
        partial(_complement, "specificity"),
        higher_is_better=False,
        effective_size=_negatives,
    ),
)
