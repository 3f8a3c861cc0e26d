"""The calibration of a predicted number. Rows have the columns `truth` and `predicted`."""

import math

import pandas as pd
from scipy.special import stdtrit

from harness.outcomes.quantiles import equal_groups
from harness.results.diagnostics.models import Z_95, Coefficient
from harness.results.diagnostics.patients import Characteristic


def subgroups(truth: pd.DataFrame) -> pd.Series | None:
    return None


def sample_labels(truth: pd.DataFrame) -> pd.Series:
    return pd.Series(equal_groups(truth["truth"].to_numpy(), 3)).map(
        dict(enumerate(["1st third", "2nd third", "3rd third"]))
    )


def outcome_rows(truth: pd.DataFrame) -> list[Characteristic]:
    return [Characteristic.of_numbers("", "outcome", truth["truth"])]


def calibration_line(rows: pd.DataFrame) -> dict[str, Coefficient]:
    """The least-squares slope of truth on prediction, and the intercept with that slope held at 1.

    The errors are widened so that `with_interval` gives Student's intervals.
    """
    truth, predicted, count = rows["truth"], rows["predicted"], len(rows)
    residuals, slope = truth - predicted, Coefficient()
    if count > 2 and predicted.nunique() > 1:
        value = truth.cov(predicted) / predicted.var()
        error = math.sqrt((truth - value * predicted).var() / predicted.var() / (count - 2))
        slope = Coefficient(value, error * stdtrit(count - 2, 0.975) / Z_95)
    return {
        "slope": slope,
        "intercept": Coefficient(residuals.mean(), residuals.sem() * stdtrit(count - 1, 0.975) / Z_95),
    }
