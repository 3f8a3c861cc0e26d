"""The ways to rank that a manifest entry's `method` names."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from estimators import Folds, build_estimator, fold_pairs, resolve, targets
from harness_worker import Fit, Ranking


def rank(fit: Fit) -> Ranking:
    method = _METHODS[fit.algorithm.implementation["method"]]
    # Whatever a library makes of a constant column is rounding error or its own jitter.
    varies = np.ptp(fit.features.matrix, axis=0) > 0
    if not varies.any():
        return Ranking.by_score(np.zeros(len(varies)))
    result = method(fit, targets(fit), varies)
    scores, p_values = result if isinstance(result, tuple) else (result, None)
    # Without rounding, the order of a sum would decide between equal scores.
    return Ranking.by_score(np.where(varies, np.round(scores, 12), np.nan), p_values)


def _score(fit: Fit, y: np.ndarray, varies: np.ndarray) -> Any:
    """A test gives its statistics and then its p-values."""
    function = resolve(fit.algorithm.implementation["function"])
    seed = {"random_state": fit.seed} if "random_state" in inspect.signature(function).parameters else {}
    return function(fit.features.matrix, y, **{**seed, **fit.parameters})


def _correlation(fit: Fit, y: np.ndarray, varies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.feature_selection import f_regression, r_regression

    return np.abs(r_regression(fit.features.matrix, y)), f_regression(fit.features.matrix, y)[1]


def _importance(fit: Fit, y: np.ndarray, varies: np.ndarray) -> np.ndarray:
    estimator = build_estimator(fit.algorithm.implementation, fit.parameters, fit.seed)
    return estimator.fit(fit.features.matrix, y).feature_importances_


def _eliminate(fit: Fit, y: np.ndarray, varies: np.ndarray) -> np.ndarray:
    """RFE tells only the round in which a feature left, so its weight orders it within that round."""
    from sklearn.feature_selection import RFE

    if len(varies) == 1:
        return np.ones(1)
    parameters = dict(fit.parameters)
    step = parameters.pop("step")
    rounds: list[np.ndarray] = []

    def record_weights(model: Any) -> np.ndarray:
        weights = model.coef_ if hasattr(model, "coef_") else model.feature_importances_
        rounds.append(np.square(np.atleast_2d(weights)).sum(axis=0))
        return weights

    # Among equal weights RFE drops the leftmost columns, and a forest gives most genes a weight of 0.
    shuffled = np.random.RandomState(fit.seed).permutation(len(varies))
    estimator = build_estimator(fit.algorithm.implementation, parameters, fit.seed)
    elimination = RFE(estimator, n_features_to_select=1, step=step, importance_getter=record_weights)
    elimination.fit(fit.features.matrix[:, shuffled], y)

    last_round = np.minimum(len(rounds) + 1 - elimination.ranking_, len(rounds) - 1)
    last_weight = np.empty(len(varies))
    for number, weights in enumerate(rounds):
        last_weight[last_round >= number] = weights
    scores = np.empty(len(varies))
    scores[shuffled] = 1 + np.unique(np.column_stack([last_round, last_weight]), axis=0, return_inverse=True)[1]
    return scores


def _forward(fit: Fit, codes: np.ndarray, varies: np.ndarray) -> np.ndarray:
    """Greedy picks from a shortlist, then the other features by their F statistic. Scores are 1 / place."""
    from sklearn.feature_selection import f_classif

    parameters = dict(fit.parameters)
    shortlist, most, count = (parameters.pop(name) for name in ("shortlist", "max_features", "folds"))
    estimator = build_estimator(fit.algorithm.implementation, parameters, fit.seed)
    depth = fit.depth or len(varies)

    columns = np.random.RandomState(fit.seed).permutation(np.flatnonzero(varies))
    statistic = np.nan_to_num(f_classif(fit.features.matrix, codes)[0])
    columns = columns[np.argsort(-statistic[columns], kind="stable")]
    values = fit.features.matrix[:, columns[:shortlist]]
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    # A rare class can leave a fold with too few classes to score.
    folds = [
        (train, test) for train, test in fold_pairs(fit, count) if len(np.intersect1d(codes[train], codes[test])) > 1
    ]
    picked = _pick(estimator, values, codes, folds, min(most, depth, values.shape[1]))

    places = np.full(len(varies), np.nan)
    places[columns[picked]] = np.arange(1, len(picked) + 1)
    rest = np.delete(columns, picked)
    descending = -statistic[rest]
    places[rest] = len(picked) + 1 + np.searchsorted(descending, descending)  # equal statistics share a place
    return np.where(places <= depth, 1 / places, np.nan)


def _pick(estimator: Any, values: np.ndarray, codes: np.ndarray, folds: Folds, count: int) -> list[int]:
    """Add the column that gives the best cross-validated AUROC, `count` times. A draw goes to the earlier column."""
    import sklearn

    def total_auroc(columns: list[int]) -> float:
        subset = values[:, columns]
        total = sum(
            _auroc(estimator.fit(subset[train], codes[train]), subset[test], codes[test]) for train, test in folds
        )
        return round(total, 10)

    picked: list[int] = []
    with sklearn.config_context(assume_finite=True):
        for _ in range(count):
            left = (column for column in range(values.shape[1]) if column not in picked)
            picked.append(max(left, key=lambda column: total_auroc([*picked, column])))
    return picked


def _auroc(model: Any, values: np.ndarray, codes: np.ndarray) -> float:
    """The mean over classes of one against the rest. roc_auc_score would cost more than the fit."""
    scores = model.decision_function(values) if hasattr(model, "decision_function") else model.predict_proba(values)
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    areas = [
        np.sign(column[codes == code, None] - column[codes != code]).mean() / 2 + 0.5
        for code, column in zip(model.classes_, scores.T, strict=True)
        if code in codes
    ]
    return float(np.mean(areas))


_METHODS: dict[str, Callable[[Fit, np.ndarray, np.ndarray], Any]] = {
    "score": _score,
    "correlation": _correlation,
    "importance": _importance,
    "eliminate": _eliminate,
    "forward": _forward,
}
