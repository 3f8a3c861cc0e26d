"""Three ways to rank: a scoring function, recursive elimination, and forward selection."""

import inspect
from typing import Any

import numpy as np
from estimators import build_estimator, resolve
from harness_worker import Classes, Fit, Ranking


def rank(fit: Fit) -> Ranking:
    assert isinstance(fit.outcome, Classes)
    method = {"score": _score, "eliminate": _eliminate, "forward": _forward}[fit.algorithm.implementation["method"]]
    # Whatever a library makes of a constant column is rounding error or its own jitter.
    varies = np.ptp(fit.features.matrix, axis=0) > 0
    if not varies.any():
        return Ranking.by_score(np.zeros(len(varies)))
    return Ranking.by_score(np.where(varies, method(fit, fit.outcome.codes, varies), np.nan))


def _score(fit: Fit, codes: np.ndarray, varies: np.ndarray) -> np.ndarray:
    function = resolve(fit.algorithm.implementation["function"])
    seed = {"random_state": fit.seed} if "random_state" in inspect.signature(function).parameters else {}
    result = function(fit.features.matrix, codes, **{**seed, **fit.parameters})
    scores = result[0] if isinstance(result, tuple) else result  # tests give statistics, then p-values
    return np.asarray(scores).round(12)  # or the order of a sum would decide between equal scores


def _eliminate(fit: Fit, codes: np.ndarray, varies: np.ndarray) -> np.ndarray:
    """scikit-learn's RFE, which tells only the round in which a feature left; its weight then settles the rest."""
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
    elimination.fit(fit.features.matrix[:, shuffled], codes)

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
    shortlist, most, folds = (parameters.pop(name) for name in ("shortlist", "max_features", "folds"))
    estimator = build_estimator(fit.algorithm.implementation, parameters, fit.seed)
    depth = fit.depth or len(varies)

    columns = np.random.RandomState(fit.seed).permutation(np.flatnonzero(varies))
    statistic = np.nan_to_num(f_classif(fit.features.matrix, codes)[0])
    columns = columns[np.argsort(-statistic[columns], kind="stable")]
    values = fit.features.matrix[:, columns[:shortlist]]
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    picked = _pick(estimator, values, codes, _folds(codes, folds, fit.seed), min(most, depth, values.shape[1]))

    places = np.full(len(varies), np.nan)
    places[columns[picked]] = np.arange(1, len(picked) + 1)
    rest = np.delete(columns, picked)
    descending = -statistic[rest]
    places[rest] = len(picked) + 1 + np.searchsorted(descending, descending)  # equal statistics share a place
    return np.where(places <= depth, 1 / places, np.nan)


Folds = list[tuple[np.ndarray, np.ndarray]]


def _folds(codes: np.ndarray, count: int, seed: int) -> Folds:
    """Stratified folds, without those that a rare class leaves with one class on either side."""
    from sklearn.model_selection import StratifiedKFold

    count = min(count, np.bincount(codes).max())
    if count < 2:
        return []
    folds = StratifiedKFold(count, shuffle=True, random_state=seed).split(codes, codes)
    return [(train, test) for train, test in folds if len(np.intersect1d(codes[train], codes[test])) > 1]


def _pick(estimator: Any, values: np.ndarray, codes: np.ndarray, folds: Folds, count: int) -> list[int]:
    """Add the column that gives the best cross-validated AUROC, `count` times. A draw goes to the earlier column."""
    import sklearn

    def merit(columns: list[int]) -> float:
        subset = values[:, columns]
        total = sum(_auroc(estimator.fit(subset[a], codes[a]), subset[b], codes[b]) for a, b in folds)
        return round(total, 10)

    picked: list[int] = []
    with sklearn.config_context(assume_finite=True):
        for _ in range(count):
            left = (column for column in range(values.shape[1]) if column not in picked)
            picked.append(max(left, key=lambda column: merit([*picked, column])))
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
