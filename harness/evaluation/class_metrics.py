"""Scores for class predictions. An undefined score is NaN, never 0."""

import math
from collections.abc import Iterable

import numpy as np

from harness.data.task import ClassOutcome
from harness.evaluation.predictions import ClassPrediction

_EPSILON = float(np.finfo(np.float64).eps)
_ONE_VERSUS_REST = ("auroc", "auprc", "f1", "ppv", "npv", "recall", "specificity", "fdr", "fnr", "fpr")


def class_scores(truth: ClassOutcome, prediction: ClassPrediction) -> dict[str, float]:
    codes, probabilities = truth.codes, prediction.probabilities
    samples, classes = probabilities.shape
    confusion = np.bincount(codes * classes + prediction.predicted, minlength=classes**2).reshape(classes, classes)
    hits, actual, called = confusion.diagonal().tolist(), confusion.sum(1).tolist(), confusion.sum(0).tolist()
    present = [code for code in range(classes) if actual[code]]

    per_class = [
        _curve_scores(codes == code, probabilities[:, code])
        | _count_scores(hits[code], actual[code], called[code], samples)
        for code in (present if truth.positive is None else [truth.positive])
    ]
    scores = {name: _mean(one[name] for one in per_class) for name in _ONE_VERSUS_REST}

    errors = (probabilities - np.eye(classes)[codes]) ** 2
    scores["brier"] = float(errors.sum() if truth.positive is None else errors[:, truth.positive].sum()) / samples
    scores["log_loss"] = -float(np.log(probabilities[np.arange(samples), codes].clip(_EPSILON, 1 - _EPSILON)).mean())
    scores["accuracy"] = sum(hits) / samples
    scores["mmce"] = (samples - sum(hits)) / samples
    scores["balanced_accuracy"] = _mean(hits[code] / actual[code] for code in present) if present[1:] else math.nan
    scores["mcc"] = _ratio(
        sum(hits) * samples - sum(a * c for a, c in zip(actual, called, strict=True)),
        math.sqrt((samples**2 - sum(a * a for a in actual)) * (samples**2 - sum(c * c for c in called))),
    )
    return scores


def threshold_counts(is_positive: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives above each distinct score, from calling none positive to calling all."""
    order = np.argsort(-score, kind="stable")
    ordered = score[order]
    called = np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1], [True])))
    true = np.concatenate(([0], np.cumsum(is_positive[order])))[called]
    return true, called - true


def _curve_scores(is_positive: np.ndarray, score: np.ndarray) -> dict[str, float]:
    true, false = threshold_counts(is_positive, score)
    positives, negatives = int(true[-1]), int(false[-1])
    if not positives or not negatives:
        return {"auroc": math.nan, "auprc": math.nan}
    return {
        "auroc": int((false[1:] - false[:-1]) @ (true[1:] + true[:-1])) / (2 * positives * negatives),
        "auprc": float(((true[1:] - true[:-1]) * true[1:] / (true[1:] + false[1:])).sum()) / positives,
    }


def _count_scores(true_positives: int, actual: int, called: int, samples: int) -> dict[str, float]:
    false_positives, false_negatives = called - true_positives, actual - true_positives
    true_negatives = samples - actual - false_positives
    return {
        "f1": _ratio(2 * true_positives, actual + called),
        "ppv": _ratio(true_positives, called),
        "npv": _ratio(true_negatives, samples - called),
        "recall": _ratio(true_positives, actual),
        "specificity": _ratio(true_negatives, samples - actual),
        "fdr": _ratio(false_positives, called),
        "fnr": _ratio(false_negatives, actual),
        "fpr": _ratio(false_positives, samples - actual),
    }


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def _mean(values: Iterable[float]) -> float:
    defined = [value for value in values if not math.isnan(value)]
    return _ratio(sum(defined), len(defined))
