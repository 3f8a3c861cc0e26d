"""Scores, curves, calibration and net benefit of one class against the rest.

Rows of predictions have the columns `split`, `is_class` and `probability`, and for an ROC curve may have a `weight`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import logit

from harness.outcomes.classes.metrics import METRICS
from harness.outcomes.classes.outcome import ClassOutcome, ClassPrediction
from harness.outcomes.metric import Metric, weighted_mean
from harness.outcomes.quantiles import equal_groups
from harness.results.diagnostics.adjusting import effects_table
from harness.results.diagnostics.models import Coefficient, logistic
from harness.results.diagnostics.patients import Characteristic
from harness.results.diagnostics.scorer import Scorer, stacked
from harness.results.intervals import Bounds, with_wilson

THRESHOLDS = np.arange(1, 100) / 100
_RATES = np.arange(101) / 100
LEAST_CHANCE = 1e-6  # A probability of 0 or 1 has no log odds.


def _share_called(truth: ClassOutcome, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
    return weighted_mean(prediction.predicted == truth.positive, weights)


_CLASS_METRICS = {name: METRICS[name] for name in ("recall", "ppv", "auroc", "specificity")}
_CLASS_METRICS["called"] = Metric("called", "share called", _share_called)


def patient_columns(truth: pd.DataFrame) -> pd.Series | None:
    return truth["truth"]


def sample_labels(truth: pd.DataFrame) -> pd.Series:
    return truth["truth"]


def outcome_rows(outcome: ClassOutcome) -> list[Characteristic]:
    counts = zip(outcome.labels, outcome.indicators.sum(axis=0), strict=True)
    return [Characteristic("", "class", label, count=count, share=count / len(outcome)) for label, count in counts]


def score_tables(outcome: ClassOutcome, scorer: Scorer) -> dict[str, pd.DataFrame]:
    """`called` is the share of all samples that were called the class."""
    parts: list[tuple[dict[str, object], pd.DataFrame]] = []
    for code, label in enumerate(outcome.labels):
        metrics = {name: _against_the_rest(metric, code) for name, metric in _CLASS_METRICS.items()}
        parts.append(({"class": label, "samples": int((outcome.codes == code).sum())}, scorer.values(**metrics)))
    return {"classes": stacked(parts, list(_CLASS_METRICS))}


def _against_the_rest(metric: Metric, code: int) -> Metric:
    def of_class(truth: ClassOutcome, prediction: ClassPrediction, weights: np.ndarray) -> np.ndarray:
        return metric.function(replace(truth, positive=code), prediction, weights)

    return replace(metric, name=f"{metric.name}_of_{code}", function=of_class)


def split_tables(every_truth: Sequence[object], scored: Sequence[object]) -> dict[str, pd.DataFrame]:
    return {}


def adjusted_effects(truth: ClassOutcome, prediction: ClassPrediction, covariates: pd.DataFrame) -> pd.DataFrame | None:
    """The score is the log odds of the positive class, so several classes have none."""
    if truth.positive is None:
        return None
    score, is_positive = (
        _log_odds(prediction.probabilities[:, truth.positive]),
        (truth.codes == truth.positive).astype(float),
    )
    ones = np.ones(len(truth))
    return effects_table("odds_ratio", score, covariates, lambda terms: logistic(np.c_[ones, terms], is_positive)[1:])


def roc_curve(rows: pd.DataFrame) -> pd.DataFrame:
    """One test set's curve, or the mean of several. Pooling their predictions would bias it."""
    curves = [(false / false[-1], true / true[-1]) for true, false in _counts(rows)]
    if len(curves) > 1:
        mean = np.mean([np.interp(_RATES, *curve) for curve in curves], axis=0)
        curves = [(np.append(0, _RATES), np.append(0, mean))]
    return pd.DataFrame(
        np.transpose(curves[0]) if curves else [], columns=["false_positive_rate", "true_positive_rate"]
    )


def roc_area(rows: pd.DataFrame) -> float:
    """The mean AUROC of the test sets; NaN if none has both sides."""
    areas = [np.trapezoid(true / true[-1], false / false[-1]) for true, false in _counts(rows)]
    return float(np.mean(areas)) if areas else np.nan


def calibration_curve(rows: pd.DataFrame, groups: int) -> pd.DataFrame:
    """Groups of equal size by predicted chance, with Wilson's 95% interval of each one's observed share."""
    summaries = {"predictions": ("chance", "size"), "expected": ("chance", "mean"), "observed": ("is_class", "mean")}
    ordered = rows.sort_values("chance", kind="stable")
    table = ordered.groupby(equal_groups(ordered["chance"].to_numpy(), groups)).agg(**summaries)
    shares = zip(table["observed"].to_numpy(), table["predictions"], strict=True)
    table[["ci_low", "ci_high"]] = [with_wilson(share, share, share, Bounds(0, 1, size)) for share, size in shares]
    return table


def calibration_line(rows: pd.DataFrame) -> dict[str, Coefficient]:
    """The slope on the predicted log odds, and the intercept with that slope held at 1."""
    log_odds = _log_odds(rows["chance"].to_numpy(float))
    ones, is_positive = np.ones((len(rows), 1)), rows["is_class"].to_numpy(float)
    return {
        "slope": logistic(np.column_stack([ones, log_odds]), is_positive)[1],
        "intercept": logistic(ones, is_positive, offset=log_odds)[0],
    }


def net_benefit(rows: pd.DataFrame) -> np.ndarray:
    """At each t of `THRESHOLDS`: (true positives - false positives x t / (1 - t)) / n (Vickers and Elkin 2006)."""
    probability, is_class = rows["chance"].to_numpy(), rows["is_class"].to_numpy(bool)
    true, false = (
        len(side) - np.sort(side).searchsorted(THRESHOLDS) for side in (probability[is_class], probability[~is_class])
    )
    return (true - false * THRESHOLDS / (1 - THRESHOLDS)) / len(rows)


def _log_odds(probability: np.ndarray) -> np.ndarray:
    return logit(probability.clip(LEAST_CHANCE, 1 - LEAST_CHANCE))


def _counts(rows: pd.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """True and false positives from calling none positive to calling all, for each split that tests both sides."""
    is_class, probability = rows["is_class"].to_numpy(bool), rows["chance"].to_numpy()
    weight = rows["weight"].to_numpy() if "weight" in rows else np.ones(len(rows))
    for members in rows.groupby("split").indices.values():
        step = np.unique(-probability[members], return_inverse=True)[1] + 1
        true, false = (np.bincount(step, weight[members] * (is_class[members] == side)).cumsum() for side in (1, 0))
        if true[-1] and false[-1]:
            yield true, false
