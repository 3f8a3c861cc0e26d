"""A saved model's scores on a new cohort, with bootstrap intervals."""

from typing import Any

import numpy as np
import pandas as pd

from harness.data.outcomes import find_level
from harness.data.task import ClassOutcome, Cohort, Outcome, SurvivalOutcome
from harness.errors import listing
from harness.evaluation.metrics import metric_names
from harness.evaluation.predictions import ClassPrediction, Prediction, SurvivalPrediction
from harness.evaluation.scoring import score
from harness.evaluation.survival import time_grid
from harness.progress import Progress

RESAMPLES = 1000


def known_truth(cohort: Cohort, trained: dict[str, Any], progress: Progress) -> tuple[Outcome, np.ndarray] | None:
    """The outcomes that can be scored, with classes coded as the model's, and their rows."""
    outcome = cohort.outcome
    if outcome is None:
        return None
    if isinstance(outcome, SurvivalOutcome):
        theirs, ours = time_grid(outcome)[-1], trained["times"][-1]
        if not ours / 8 < theirs < ours * 8:
            progress.warning(f"follow-up runs to {theirs:g} here and to {ours:g} in training. Are the units the same?")
        return outcome, cohort.scored
    labels = trained["classes"]
    matches = [find_level(label, labels) for label in outcome.labels]
    codes = np.array([-1 if match is None else labels.index(match) for match in matches])[outcome.codes]
    if unknown := [label for label, match in zip(outcome.labels, matches, strict=True) if match is None]:
        progress.warning(
            f"{(codes < 0).sum():,} samples are not scored: the model knows {listing(labels)}, not {listing(unknown)}."
        )
    positive = None if trained["positive"] is None else labels.index(trained["positive"])
    known = codes >= 0
    return (ClassOutcome(tuple(labels), codes[known], positive), cohort.scored[known]) if known.any() else None


def score_table(
    truth: Outcome, prediction: Prediction, groups: np.ndarray | None, times: np.ndarray | None
) -> pd.DataFrame:
    """Percentile intervals from drawing samples, or whole groups, with replacement.

    For survival the cohort's own censoring gives the weights, up to the earlier of its cut-off and the model's.
    """
    if isinstance(truth, SurvivalOutcome) and isinstance(prediction, SurvivalPrediction) and times is not None:
        times = times[times <= time_grid(truth)[-1]]
        prediction = SurvivalPrediction(prediction.risk, prediction.curves[:, : len(times)])
    names, samples = metric_names(truth.kind), np.arange(len(truth.strata))
    units = [samples[groups == group] for group in np.unique(groups)] if groups is not None else list(samples[:, None])

    def scores(rows: np.ndarray) -> list[float]:
        drawn = truth.take(rows)
        return list(map(score(drawn, drawn, take_rows(prediction, rows), times).__getitem__, names))

    draws = np.random.RandomState(1).randint(len(units), size=(RESAMPLES, len(units)))
    resampled = pd.DataFrame([scores(np.concatenate([units[unit] for unit in draw])) for draw in draws])
    low, high = resampled.quantile([0.025, 0.975]).to_numpy() if units[1:] else (np.nan, np.nan)
    columns = {"metric": names, "value": scores(samples), "ci_low": low, "ci_high": high, "samples": len(samples)}
    return pd.DataFrame(columns)


def take_rows(prediction: Prediction, rows: np.ndarray) -> Prediction:
    if isinstance(prediction, ClassPrediction):
        return ClassPrediction(prediction.probabilities[rows], prediction.predicted[rows])
    return SurvivalPrediction(prediction.risk[rows], prediction.curves[rows])
