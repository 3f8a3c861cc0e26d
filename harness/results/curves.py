"""The tables that need the stored survival curves, for the leading models and the baseline."""

import numpy as np
import pandas as pd

from harness.data.task import SurvivalOutcome
from harness.evaluation.predictions import SurvivalPrediction
from harness.evaluation.survival import brier_terms, kaplan_meier
from harness.results.standings import Standings, distinct_models, is_baseline
from harness.results.tables import MODEL
from harness.results.task_results import ModelResults, TaskResults

LEADING = 10
_STEPS = 40
_CALIBRATION_GROUPS = 4


def curve_tables(task: TaskResults, standings: Standings) -> dict[str, pd.DataFrame]:
    """By the name of their folder. They end at the earliest cut-off, so that every split counts at every time."""
    outcome = task.plan.outcome
    assert isinstance(outcome, SurvivalOutcome)
    models = [distinct_models(task)[0], *[model for model in standings.models if not is_baseline(model)][:LEADING]]
    end = min(times[-1] for times in task.times.values())
    events = outcome.time[outcome.event & (outcome.time <= end)]
    horizon = float(np.median(events)) if len(events) else end
    brier = (_brier(task, outcome, model, np.linspace(0, end, _STEPS + 1)) for model in models)
    calibration = [row for model in models for row in _calibration(task, outcome, model, horizon)]
    return {
        "brier": pd.concat(brier),
        "calibration": pd.DataFrame(
            calibration, columns=[*MODEL, "time", "quarter", "predictions", "expected", "observed"]
        ),
    }


def equal_groups(values: np.ndarray, count: int) -> np.ndarray:
    """Each value's group by its rank, from 0 for the lowest. Equal values stay together."""
    ordered = np.sort(values)
    middle = (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) * count
    return middle // (2 * len(values))


def _brier(task: TaskResults, outcome: SurvivalOutcome, model: ModelResults, times: np.ndarray) -> pd.DataFrame:
    scores = []
    for split in model.fits:
        fold, grid = task.folds[split], task.times[split]
        terms = brier_terms(outcome.take(fold.train), outcome.take(fold.test), _curves(model, split), grid)
        scores.append(np.interp(times, grid, terms.mean(axis=0)))
    return pd.DataFrame({**dict(zip(MODEL, model.name, strict=True)), "time": times, "brier": np.mean(scores, axis=0)})


def _calibration(task: TaskResults, outcome: SurvivalOutcome, model: ModelResults, horizon: float) -> list[tuple]:
    """The chance of the event by the horizon. Samples are grouped within each test set, and the groups pooled."""
    chances = [1 - _curves(model, split)[:, np.abs(task.times[split] - horizon).argmin()] for split in model.fits]
    groups = np.concatenate([equal_groups(own, _CALIBRATION_GROUPS) for own in chances])
    tested, predicted = np.concatenate([task.folds[split].test for split in model.fits]), np.concatenate(chances)
    rows = []
    for group in np.unique(groups):
        members = groups == group
        observed = 1 - kaplan_meier(outcome.take(tested[members]), np.array([horizon]))[0]
        rows.append((*model.name, horizon, group + 1, members.sum(), predicted[members].mean(), observed))
    return rows


def _curves(model: ModelResults, split: int) -> np.ndarray:
    prediction = model.prediction(split)
    assert isinstance(prediction, SurvivalPrediction)
    return prediction.curves
