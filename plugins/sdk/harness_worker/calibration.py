"""Turn a library's decision values into probabilities that keep their order.

Each pair of classes gets Platt's sigmoid, fitted to cross-validated values. Two things differ from the libraries' own
calibration, which can reverse a good model. The slope is always positive. And each fold's values are first shifted
onto the final model's scale, since an SVM's offset jumps with the class sizes of its training rows.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from harness_worker.preselection import rows_for_folds
from harness_worker.resampling import folds
from harness_worker.types import Classes, Features, Fit

FOLDS = 5
_ANCHORS = 50  # training rows on which a fold's model is compared with the final one
_LEAST_SLOPE = 0.05  # in log odds for one standard deviation, so that even a useless model gives no ties
_BOUNDARY_COST = 1.0  # the log likelihood that moving the library's boundary must gain, as in Akaike's criterion
_LINEAR_UP_TO = 7.0  # log odds grow slowly from here on, so that no probability rounds to 0 or 1

# Trains on a fold's fit and gives the decision values of other samples, or None if that model has none.
FoldDecisions = Callable[[Fit, Features], np.ndarray | None]


@dataclass(frozen=True)
class Calibration:
    """For each pair of classes, the log odds of the second are `slope * decision + intercept`."""

    classes: int
    slopes: list[float]
    intercepts: list[float]

    def probabilities(self, decisions: np.ndarray) -> np.ndarray:
        """The pairs are joined as by Price, Knerr, Personnaz and Dreyfus (1994)."""
        logits = decisions * self.slopes + self.intercepts
        excess = np.maximum(np.abs(logits) - _LINEAR_UP_TO, 0)
        odds = np.exp(logits.clip(-_LINEAR_UP_TO, _LINEAR_UP_TO) + np.sign(logits) * np.log1p(excess))
        against = np.ones((len(decisions), self.classes))
        for column, (first, second) in enumerate(class_pairs(self.classes)):
            against[:, first] += odds[:, column]
            against[:, second] += 1 / odds[:, column]
        return 1 / against / (1 / against).sum(axis=1, keepdims=True)


def class_pairs(classes: int) -> list[tuple[int, int]]:
    return list(itertools.combinations(range(classes), 2))


def pairwise(scores: np.ndarray) -> np.ndarray:
    """Decision values for each pair of classes, from samples x classes scores in which larger is more likely."""
    first, second = np.triu_indices(scores.shape[1], 1)
    return scores[:, second] - scores[:, first]


def calibrate(fit: Fit, final: np.ndarray, decide: FoldDecisions, keeps_labels: bool) -> Calibration:
    """`final` holds the final model's decision values for its own training rows."""
    assert isinstance(fit.outcome, Classes)
    codes, classes = fit.outcome.codes, len(fit.outcome.names)
    held_out = _held_out(fit, codes, final, decide)
    pairs = []
    for values, (first, second) in zip(held_out.T, class_pairs(classes), strict=True):
        members = (codes == first) | (codes == second)
        pairs.append((values[members], _platt_targets(codes[members] == second)))
    if keeps_labels:
        lines = [_through_zero(*map(np.concatenate, zip(*pairs, strict=True)))] * len(pairs)
    else:
        lines = [_best_line(values, targets) for values, targets in pairs]
    return Calibration(classes, [slope for slope, _ in lines], [intercept for _, intercept in lines])


def _held_out(fit: Fit, codes: np.ndarray, final: np.ndarray, decide: FoldDecisions) -> np.ndarray:
    """Where a class is too small to be held out and still be learned, the final model's own values stand in."""
    held_out, pairs = final.copy(), class_pairs(codes.max() + 1)
    fold = folds(fit.outcome, FOLDS, fit.seed, fit.groups)
    trainings = fold != np.unique(fold)[:, None]
    trainings = trainings[[len(np.unique(codes[training])) > 1 for training in trainings]]
    for training, rows in zip(trainings, rows_for_folds(fit, trainings), strict=True):
        train, test = np.flatnonzero(training), np.flatnonzero(~training)
        present = set(codes[train].tolist())
        anchors = train[:: math.ceil(len(train) / _ANCHORS)]
        features = replace(fit.features, selection=rows)
        values = decide(replace(fit, features=features).take(train), features.take(np.concatenate([anchors, test])))
        if values is not None:
            columns = np.flatnonzero([present.issuperset(pair) for pair in pairs])
            shift = (final[np.ix_(anchors, columns)] - values[: len(anchors)]).mean(axis=0)
            held_out[np.ix_(test, columns)] = values[len(anchors) :] + shift
    return held_out


def _platt_targets(is_second: np.ndarray) -> np.ndarray:
    """Targets short of 0 and 1 keep the slope finite when the classes separate."""
    seconds, firsts = is_second.sum(), (~is_second).sum()
    return np.where(is_second, (seconds + 1) / (seconds + 2), 1 / (firsts + 2))


def _best_line(values: np.ndarray, targets: np.ndarray) -> tuple[float, float]:
    """The library's boundary at 0 stays unless another fits clearly better, as when it gives every sample one class."""
    # A spread this far below the values' size is rounding error.
    centre, spread = values.mean(), max(values.std(), 1e-9 * np.abs(values).max()) or 1.0
    standard, ones = (values - centre) / spread, np.ones(len(values))
    slope, intercept = _logistic(np.c_[standard, ones], targets)
    if slope < _LEAST_SLOPE:
        slope, [intercept] = _LEAST_SLOPE, _logistic(ones[:, None], targets, _LEAST_SLOPE * standard)
    kept, _ = _through_zero(values, targets)
    gain = _loss(kept * values, targets) - _loss(slope * standard + intercept, targets)
    if gain < _BOUNDARY_COST and kept * spread >= _LEAST_SLOPE:
        return kept, 0.0
    return float(slope / spread), float(intercept - slope * centre / spread)


def _through_zero(values: np.ndarray, targets: np.ndarray) -> tuple[float, float]:
    size = np.sqrt(np.square(values).mean()) or 1.0
    [slope] = _logistic(values[:, None] / size, targets)
    return float(max(slope, _LEAST_SLOPE) / size), 0.0


def _logistic(design: np.ndarray, targets: np.ndarray, offset: np.ndarray | float = 0.0) -> np.ndarray:
    """Newton's method, with steps halved until they lower the loss."""
    weights = np.zeros(design.shape[1])
    for _ in range(100):
        logits = design @ weights + offset
        fitted = np.exp(-np.logaddexp(0, -logits))
        curvature = (design.T * (fitted * (1 - fitted))) @ design + 1e-9 * np.eye(len(weights))
        step = np.linalg.solve(curvature, design.T @ (targets - fitted))
        if np.abs(step).max() < 1e-6:
            return weights + step
        while _loss(logits + design @ step, targets) > _loss(logits, targets):
            step /= 2
        weights += step
    return weights


def _loss(logits: np.ndarray, targets: np.ndarray) -> float:
    return float((np.logaddexp(0, logits) - targets * logits).sum())
