"""A task's best model: its score corrected for the optimism of picking it, and whether it beats the baseline."""

import math

import numpy as np
import pandas as pd

from harness.results import nested
from harness.results.columns import MODEL, RECOMMENDED, RUN_TABLES
from harness.results.intervals import LEVEL, ROUNDING, interval
from harness.results.recommendation import recommended
from harness.results.significance import BETTER, NOT_SHOWN, NOT_TESTED
from harness.results.standings import Standings, distinct_models, is_baseline
from harness.results.task_results import ModelResults, TaskResults
from harness.results.uncertainty import Uncertainty

_COMBINE = "--combine best adds a model that picks on training samples alone"
_COHORTS_NOTE = f"With --test-by, the score cannot be corrected for picking the best. {_COMBINE}."
_METRIC_NOTE = "{} cannot be corrected for picking the best. With --metric {}, the score can."
_SMALL_NOTE = (
    "The test sets are too few or too small to correct the score for picking the best. "
    "Use 20 or more Monte Carlo splits (--iterations 20, without --folds)."
)
_ONE_SPLIT_NOTE = "A test needs two splits with a score. Use more --iterations."
_CHANCE_NOTE = "The test sets are too small to tell predictions from guesses. Use fewer --folds, or --permutations 99."


def winner_table(
    uncertainty: Uncertainty,
    standings: Standings,
    comparisons: pd.DataFrame,
    permutations: pd.DataFrame | None = None,
    secondary_comparisons: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """One row, or none if no model has a score."""
    if not standings.models:
        return RUN_TABLES["winner"].of_rows()
    task, best = uncertainty.task, standings.models[0]
    metric = task.metric
    corrected, low, high = _corrected(uncertainty, standings)
    baseline = uncertainty.scores(metric, distinct_models(task)[:1], standings.splits)
    beats, baseline_note = ("no", "") if is_baseline(best) else _verdict(best, comparisons, permutations)
    # A claim must agree with the score that is quoted beside it: with its whole interval, if the baseline is certain.
    quoted = [corrected, low, high] if baseline.standard_error[0] < ROUNDING else [corrected]
    if beats == "yes" and any(metric.sign * (value - baseline.mean[0]) <= 0 for value in quoted):
        beats = NOT_SHOWN
    row = dict(zip(MODEL, best.name, strict=True)) | {
        "metric": metric.name,
        "apparent": standings.scores[0],
        "corrected": corrected,
        "ci_low": low,
        "ci_high": high,
        "candidates": len(standings.models),
        "splits": standings.splits,
        "baseline": baseline.mean[0],
        "beats_baseline": beats,
        "corrected_note": _why_uncorrected(task) if math.isnan(corrected) else "",
        "baseline_note": baseline_note,
    }
    if standings.learners:
        model, reason = recommended(uncertainty, standings.learners)
        row |= dict(zip(RECOMMENDED, model.name[1:], strict=True))
        row["recommended_because"] = reason
        row["recommended_beats_baseline"] = beats if model is best else _verdict(model, comparisons, permutations)[0]
        if secondary_comparisons is not None:
            row["secondary_beats_baseline"] = _verdict(standings.learners[0], secondary_comparisons)[0]
    return RUN_TABLES["winner"].of_rows([[row.get(column, "") for column in RUN_TABLES["winner"].columns]])


def _why_uncorrected(task: TaskResults) -> str:
    if task.plan.resampler.cohorts is not None:
        return _COHORTS_NOTE
    metric = task.metric
    return _METRIC_NOTE.format(metric.title, metric.correctable_as) if metric.correctable_as else _SMALL_NOTE


def _corrected(uncertainty: Uncertainty, standings: Standings) -> list[float]:
    """The corrected score, or NaN, and the ends of an interval that holds whichever model had been picked."""
    task, best, apparent = uncertainty.task, standings.models[0], standings.scores[0]
    metric, bounds = task.metric, uncertainty.bounds(task.metric)
    score = uncertainty.scores(metric, [best], standings.splits)
    ends = uncertainty.intervals(metric, [best], score)[:, 0]
    learners = sorted(standings.learners, key=lambda model: model.name)
    if is_baseline(best) or len(learners) == 1:
        return [apparent, *ends]

    optimism = math.nan
    # A pick within one cohort says little about the next cohort.
    if task.plan.resampler.cohorts is None and not metric.correctable_as:
        optimism = nested.optimism(
            lambda place, weights: metric.sign * task.weighted(metric, learners, place + 1, weights),
            [task.folds[split].test for split in range(1, standings.splits + 1)],
            uncertainty.units,
            learners.index(best),
            metric.pair_variance,
        )
    corrected = apparent - metric.sign * np.maximum(optimism, 0)
    # Picking flatters a model, so only the worse end moves: to Bonferroni's bound, or a margin past the correction.
    bonferroni = np.array(interval(score, bounds, LEVEL / 2 / len(learners)))[:, 0]
    worse = 0 if metric.higher_is_better else 1
    ends[worse] = metric.sign * np.fmin(metric.sign * bonferroni[worse], metric.sign * corrected - score.margin()[0])
    return np.clip([corrected, *ends], bounds.low, bounds.high).round(12).tolist()


def _verdict(
    model: ModelResults, comparisons: pd.DataFrame, permutations: pd.DataFrame | None = None
) -> tuple[str, str]:
    """It beats the baseline if every test that could be made says so. Each allows for the number of models."""
    paired = _row_of(model, comparisons[comparisons["against"] == "baseline"])
    passed = [] if paired["verdict"] == NOT_TESTED else [paired["verdict"] == BETTER]
    if permutations is not None:
        shuffled = _row_of(model, permutations)
        if 1 / (shuffled["permutations"] + 1) < LEVEL:
            passed.append(shuffled["p_adjusted"] < LEVEL)
    if not passed:
        return NOT_TESTED, _ONE_SPLIT_NOTE if paired["splits"] < 2 else _CHANCE_NOTE
    return "yes" if all(passed) else NOT_SHOWN, ""


def _row_of(model: ModelResults, table: pd.DataFrame) -> pd.Series:
    return table[(table[MODEL] == list(model.name)).all(axis=1)].iloc[0]
