"""Curves, calibration and net benefit of the predicted probability of one class.

Rows of predictions have the columns `is_class` and `chance`.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import logit

from harness.outcomes.classes.metrics import threshold_counts
from harness.outcomes.quantiles import equal_groups
from harness.results.diagnostics.models import Z_95, Coefficient, logistic
from harness.results.diagnostics.patients import Characteristic

THRESHOLDS = np.arange(1, 100) / 100
_RATES = np.arange(101) / 100
_LEAST_CHANCE = 1e-6  # A probability of 0 or 1 has no log odds.


def subgroups(truth: pd.DataFrame) -> pd.Series | None:
    return truth["truth"]


def sample_labels(truth: pd.DataFrame) -> pd.Series:
    return truth["truth"]


def outcome_rows(truth: pd.DataFrame) -> list[Characteristic]:
    return []


def roc_curve(rows: pd.DataFrame) -> pd.DataFrame:
    """One test set's own curve, or the mean of several. Pooling their predictions would bias it."""
    curves = [(false / false[-1], true / true[-1]) for true, false in _counts(rows)]
    if len(curves) > 1:
        mean = np.mean([np.interp(_RATES, *curve) for curve in curves], axis=0)
        curves = [(np.append(0, _RATES), np.append(0, mean))]
    return pd.DataFrame(
        np.transpose(curves[0]) if curves else [], columns=["false_positive_rate", "true_positive_rate"]
    )


def precision_recall_curve(rows: pd.DataFrame) -> pd.DataFrame:
    """The mean over the test sets of the precision at each recall."""
    reached = ((true, false, (true / true[-1]).searchsorted(_RATES[1:])) for true, false in _counts(rows))
    curves = [true[at] / (true[at] + false[at]) for true, false, at in reached]
    points = np.column_stack([_RATES[1:], np.mean(curves, axis=0)]) if curves else None
    return pd.DataFrame(points, columns=["recall", "precision"])


def calibration_curve(rows: pd.DataFrame, groups: int) -> pd.DataFrame:
    """Groups of equal size by predicted chance, with Wilson's 95% interval of each one's observed share."""
    summaries = {"predictions": ("chance", "size"), "expected": ("chance", "mean"), "observed": ("is_class", "mean")}
    ordered = rows.sort_values("chance", kind="stable")
    table = ordered.groupby(equal_groups(ordered["chance"].to_numpy(), groups)).agg(**summaries)
    share, padding = table["observed"], Z_95**2 / table["predictions"]
    half_width = np.sqrt(padding * share * (1 - share) + padding**2 / 4)
    ends = {"ci_low": share + padding / 2 - half_width, "ci_high": share + padding / 2 + half_width}
    return table.assign(**{name: (end / (1 + padding)).clip(0, 1) for name, end in ends.items()})


def calibration_line(rows: pd.DataFrame) -> dict[str, Coefficient]:
    """The slope on the predicted log odds, and the intercept with that slope held at 1."""
    log_odds = logit(rows["chance"].to_numpy(float).clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE))
    ones, happened = np.ones((len(rows), 1)), rows["is_class"].to_numpy(float)
    return {
        "slope": logistic(np.column_stack([ones, log_odds]), happened)[1],
        "intercept": logistic(ones, happened, offset=log_odds)[0],
    }


def net_benefit(rows: pd.DataFrame) -> np.ndarray:
    """At each of `THRESHOLDS`: true positives less false ones weighed by the threshold's odds, for each patient."""
    chance, is_class = rows["chance"].to_numpy(), rows["is_class"].to_numpy(bool)
    true, false = (len(own) - np.sort(own).searchsorted(THRESHOLDS) for own in (chance[is_class], chance[~is_class]))
    return (true - false * THRESHOLDS / (1 - THRESHOLDS)) / len(rows)


def _counts(rows: pd.DataFrame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """True and false positives at each threshold, for each split that tests both sides."""
    is_class, chance = rows["is_class"].to_numpy(), rows["chance"].to_numpy()
    for members in rows.groupby("split").indices.values():
        true, false = threshold_counts(is_class[members], chance[members])
        if true[-1] and false[-1]:
            yield true, false
