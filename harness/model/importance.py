"""What a final model uses: each feature's importance and direction, and a linear model's coefficients."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from harness.engine.executing.inputs import write_features
from harness.engine.planning.resampling import Design
from harness.engine.split import Split
from harness.model.folder import key_columns
from harness.model.record import CovariateRecord
from harness.outcomes.base import Outcome
from harness.preprocessing.pipeline import Predictors
from harness.workers import calls
from harness.workers.outputs import Explanation
from harness.workers.pool import WorkerPool

INTERCEPT = "(intercept)"

# Permuting a feature means predicting a whole copy of the held-out rows, so a wide model has only some permuted.
_FOLDS, _MOST_ROWS, _FEWEST_FEATURES, _MOST_REPEATS = 3, 100, 50, 5
_CELLS_AT_ONCE = 20_000_000


def importance_table(
    named: pd.DataFrame,
    used: Predictors,
    outcome: Outcome,
    explanation: Explanation | None,
    permuted: np.ndarray | None,
) -> pd.DataFrame:
    """A linear model's importance is its coefficient times the feature's standard deviation."""
    correlations = effects = outcome.correlations(used.values)
    if explanation and explanation.coefficients is not None:
        effects = outcome.oriented(explanation.coefficients) * used.values.std(axis=1)[:, None]
        importance = np.abs(effects).max(axis=1)
    elif explanation and explanation.importance is not None:
        importance = np.abs(explanation.importance)
        if explanation.importance.min() < 0 and correlations.shape[1] == 1:  # signed weights
            effects = outcome.oriented(explanation.importance[:, None])
    else:
        importance = np.zeros(len(named)) if permuted is None else permuted
    table = named.assign(importance=importance, direction=outcome.directions(effects))
    # Many features often tie at 0 or are not measured. The one that goes more with the outcome then comes first.
    order = np.lexsort((-np.abs(correlations).max(axis=1), -np.nan_to_num(importance, nan=-np.inf)))
    return table.take(order).reset_index(drop=True)


def coefficient_table(
    features: pd.DataFrame, outcome: Outcome, explanation: Explanation, covariates: Sequence[CovariateRecord]
) -> pd.DataFrame:
    """The coefficients of the features as they are before scaling. A category's commonest level has 0."""
    assert explanation.coefficients is not None
    slopes = explanation.coefficients / features["spread"].to_numpy()[:, None]
    intercepts = explanation.intercepts - features["centre"].to_numpy() @ slopes
    is_covariate = features["kind"] != "gene"
    for coding in covariates:
        is_level = is_covariate & features["feature"].isin([f"{coding.name}={level}" for level in coding.levels or ()])
        if coding.levels and is_level.sum() == len(coding.levels):  # otherwise the levels left out are the reference
            [reference] = slopes[is_level & (features["feature"] == f"{coding.name}={coding.fill}")]
            slopes[is_level] -= reference
            intercepts = intercepts + reference
    columns = outcome.coefficient_columns(np.vstack([intercepts, slopes]))
    named = {column: [INTERCEPT if column == "feature" else "", *features[column]] for column in key_columns(features)}
    return pd.DataFrame(named | columns)


def permutation_importance(
    split: Split, pool: WorkerPool, training: calls.Training, used: Predictors, labels: Sequence[str] | None
) -> np.ndarray:
    """How much the loss on held-out rows grows when a feature is shuffled, as a share of that loss.

    Where there are too many to try, those that correlate least with the outcome are left at NaN.
    """
    outcome, groups, random = split.outcome, split.plan.resampler.groups, np.random.RandomState(training.seed)
    features, samples = used.values.shape
    rows = min(samples // _FOLDS + 1, _MOST_ROWS)
    copies = max(_CELLS_AT_ONCE // (features * rows), 1)
    tried = np.argsort(-np.abs(outcome.correlations(used.values)).max(axis=1))[: max(copies, _FEWEST_FEATURES)]
    shuffled = np.tile(tried, min(max(copies // len(tried), 1), _MOST_REPEATS))
    loss_increase, loss = np.zeros(features), 0.0
    for fold in split.plan.resampler.inner(split.outer, Design(1, _FOLDS)):
        if len(fold.test) < 2 or not outcome.take(fold.train).is_informative:
            continue
        held_out = random.permutation(fold.test)[:rows]
        truth, test = outcome.truth(fold.train, held_out), used.values[:, held_out]
        saved = pool.exchange.folder.parent / pool.exchange.new_name("held-out")
        with pool.exchange.files() as files:
            train = write_features(files, used.take(fold.train), labels)
            known = files.outcome(outcome.take(fold.train), None if groups is None else groups[fold.train])
            calls.train_and_save(pool, replace(training, features=train, outcome=known), saved)
        for start in range(0, len(shuffled), copies):
            block = shuffled[start : start + copies]
            values = np.tile(test, len(block) + 1).reshape(features, -1, len(held_out))
            for copy, feature in enumerate(block, 1):
                values[feature, copy] = random.permutation(test[feature])
            with pool.exchange.files() as files:
                query = write_features(files, replace(used, values=values.reshape(features, -1)), labels)
                prediction = calls.predict_saved(pool, training.algorithm, saved, known.outcome, query)
            places = np.arange(query.samples).reshape(-1, len(held_out))
            losses = np.array([np.square(truth.residuals(prediction.take(copy_rows))).sum() for copy_rows in places])
            np.add.at(loss_increase, block, losses[1:] - losses[0])
        loss += losses[0]
    importance = np.full(features, np.nan)
    importance[tried] = loss_increase[tried] * len(tried) / len(shuffled) / (loss or 1.0)
    return importance
