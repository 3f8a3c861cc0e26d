"""What a family of tests shows, once their number is allowed for."""

import numpy as np

from harness.results.intervals import LEVEL

BETTER, WORSE, NOT_SHOWN, NOT_TESTED = "better", "worse", "not shown", "not tested"


def holm(p_values: np.ndarray) -> np.ndarray:
    """NaN stays NaN, and does not count as a test."""
    tested = np.argsort(p_values, kind="stable")[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[tested] = np.maximum.accumulate(p_values[tested] * np.arange(len(tested), 0, -1)).clip(max=1)
    return adjusted


def verdicts(leads: np.ndarray, p_values: np.ndarray) -> list[str]:
    """A lead is a difference whose sign is such that larger is better."""
    cases = [np.isnan(p_values), p_values >= LEVEL, leads > 0]
    return np.select(cases, [NOT_TESTED, NOT_SHOWN, BETTER], WORSE).tolist()
