"""The best model's score, less what it owes to having been picked: bootstrap bias correction (Tsamardinos 2018)."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from harness.digests import derive_seed
from harness.results.intervals import defined_mean
from harness.results.standings import Standings
from harness.results.tables import MODEL
from harness.results.task_results import ModelResults, TaskResults

DRAWS = 1000
COLUMNS = [*MODEL, "metric", "apparent", "corrected", "ci_low", "ci_high", "candidates", "splits", "draws"]
_LEAST_DRAWS = 100  # with fewer that can be scored, there is no estimate


@dataclass(frozen=True)
class Correction:
    score: float = math.nan
    low: float = math.nan
    high: float = math.nan
    draws: int = 0


def winner_table(task: TaskResults, standings: Standings) -> pd.DataFrame:
    """One row, or none if no model has a score."""
    if not standings.models:
        return pd.DataFrame(columns=COLUMNS)
    found = corrected_score(task, standings)
    values = (
        standings.scores[0],
        found.score,
        found.low,
        found.high,
        len(standings.models),
        standings.splits,
        found.draws,
    )
    return pd.DataFrame([(*standings.models[0].name, task.metric.name, *values)], columns=COLUMNS)


def corrected_score(task: TaskResults, standings: Standings) -> Correction:
    """In each draw, pick the best model on the samples drawn, and score it on the others."""
    metric, resampler = task.metric, task.plan.resampler
    counts = drawn_counts(len(task.plan.outcome.strata), resampler.groups, derive_seed(resampler.seed, "bootstrap"))
    # Ties must not go to the overall leader, which has seen the samples left out.
    by_name = sorted(zip(standings.models, standings.scores, strict=True), key=lambda entry: entry[0].name)
    models, apparent = [model for model, _ in by_name], np.array([score for _, score in by_name])

    signed = metric.sign * _mean_scores(task, models, standings.splits, counts)
    picks = np.nan_to_num(signed.round(12), nan=-np.inf).argmax(axis=0)
    picked, place = np.unique(picks, return_inverse=True)
    left_out = _mean_scores(task, [models[index] for index in picked], standings.splits, counts == 0)
    # Few samples are left out of a draw, and that alone shifts some metrics, AUPRC most. Centring each model on its
    # score over all samples takes the shift away, and leaves the effect of picking.
    left_out += (apparent[picked] - [defined_mean(own) for own in left_out])[:, None]

    scores = left_out[place, np.arange(DRAWS)]
    scores = scores[~np.isnan(scores) & ~np.isnan(signed).all(axis=0)]
    if len(scores) < _LEAST_DRAWS:
        return Correction(draws=len(scores))
    never_better = min if metric.higher_is_better else max
    values = [never_better(scores.mean(), standings.scores[0]), *np.quantile(scores, [0.025, 0.975])]
    score, low, high = np.clip(values, *task.metric_range(metric.name)).round(12).tolist()
    return Correction(score, low, high, len(scores))


def drawn_counts(samples: int, groups: np.ndarray | None, seed: int) -> np.ndarray:
    """Samples x draws: how often each is drawn, with the rest of its group."""
    unit = np.arange(samples) if groups is None else np.unique(groups, return_inverse=True)[1]
    units, random = unit.max() + 1, np.random.RandomState(seed)
    counts = np.empty((units, DRAWS), dtype=np.uint8)
    for draw in range(DRAWS):
        counts[:, draw] = np.bincount(random.randint(units, size=units), minlength=units)
    return counts[unit]


def _mean_scores(task: TaskResults, models: list[ModelResults], splits: int, counts: np.ndarray) -> np.ndarray:
    """Models x draws: each split is scored with the weights, and the defined scores are averaged."""
    total, defined = np.zeros((2, len(models), DRAWS))
    for split in range(1, splits + 1):
        weights = counts[task.folds[split].test].astype(np.float32)
        scores = task.truths[split].scores(task.metric, [model.prediction(split) for model in models], weights)
        is_defined = ~np.isnan(scores)
        np.add(total, scores, out=total, where=is_defined)
        defined += is_defined
    return total / np.where(defined, defined, np.nan)
