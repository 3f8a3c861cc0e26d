"""The calibration of a predicted number. Rows have the columns `truth` and `predicted`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from harness.outcomes.quantiles import equal_groups
from harness.outcomes.regression.outcome import RegressionOutcome, RegressionPrediction
from harness.results.diagnostics.adjusting import effects_table
from harness.results.diagnostics.models import Coefficient, least_squares
from harness.results.diagnostics.patients import Characteristic
from harness.results.diagnostics.scorer import Scorer


def patient_columns(truth: pd.DataFrame) -> pd.Series | None:
    return None


def sample_labels(truth: pd.DataFrame) -> pd.Series:
    thirds = pd.Series(equal_groups(truth["truth"].to_numpy(), 3))
    return thirds.map({0: "1st third", 1: "2nd third", 2: "3rd third"})


def outcome_rows(outcome: RegressionOutcome) -> list[Characteristic]:
    return [Characteristic.of_numbers("", "outcome", pd.Series(outcome.value))]


def score_tables(outcome: RegressionOutcome, scorer: Scorer) -> dict[str, pd.DataFrame]:
    return {}


def split_tables(every_truth: Sequence[object], scored: Sequence[object]) -> dict[str, pd.DataFrame]:
    return {}


def adjusted_effects(
    truth: RegressionOutcome, prediction: RegressionPrediction, covariates: pd.DataFrame
) -> pd.DataFrame | None:
    def fit(terms: np.ndarray) -> list[Coefficient]:
        return least_squares(np.c_[np.ones(len(truth)), terms], truth.value)[1:]

    return effects_table("difference", prediction.estimate, covariates, fit)


def calibration_line(rows: pd.DataFrame) -> dict[str, Coefficient]:
    """The least-squares slope of truth on prediction, and the intercept with that slope held at 1."""
    truth, predicted, ones = rows["truth"].to_numpy(float), rows["predicted"].to_numpy(float), np.ones((len(rows), 1))
    return {
        "slope": least_squares(np.c_[ones, predicted], truth)[1],
        "intercept": least_squares(ones, truth - predicted)[0],
    }
