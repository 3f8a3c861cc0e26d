"""What a family of tests shows, once their number is allowed for."""

import numpy as np
from scipy.special import ndtri

from harness.results.intervals import LEVEL, ROUNDING

BETTER, WORSE, NOT_SHOWN, NOT_TESTED = "better", "worse", "not shown", "not tested"

# The time grows with draws x tests^2, so a large family gets fewer draws. 200 leave an error of about 10% of p.
_LEAST_DRAWS, _MOST_DRAWS, _DRAWS_TIMES_TESTS = 200, 10_000, 100_000


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's (1979) adjustment. NaN stays NaN, and does not count as a test."""
    tested = _ascending(p_values)
    adjusted = np.full(len(p_values), np.nan)
    adjusted[tested] = np.maximum.accumulate(p_values[tested] * np.arange(len(tested), 0, -1)).clip(max=1)
    return adjusted


def max_t(p_values: np.ndarray, influence: np.ndarray) -> np.ndarray:
    """The step-down maximum-t adjustment (Westfall and Young 1993). It lies between the p-value and Holm's.

    Each p-value becomes the chance that any of the tests from it onwards would be as extreme, where the statistics are
    normal and correlate as the rows of `influence` do. For k tests that chance is k p E[1 / N], where N counts the
    extreme ones given that a random one is (Owen, Maximov and Chertkov 2019), which is precise for tiny p too.
    """
    tested, adjusted = _ascending(p_values), np.full(len(p_values), np.nan)
    if not len(tested):
        return adjusted
    random = np.random.RandomState(0)
    draws = np.arange(np.clip(_DRAWS_TIMES_TESTS // len(tested), _LEAST_DRAWS, _MOST_DRAWS))
    loadings = _loadings(influence[tested])
    correlation = loadings @ loadings.T
    statistics = random.normal(size=(len(draws), loadings.shape[1])) @ loadings.T
    depth_in_tail = random.permutation(draws + 0.5) / len(draws)
    for step, test in enumerate(tested):
        remaining, p_value = len(tested) - step, max(p_values[test], 1e-300)
        given = step + draws % remaining
        shift = -ndtri(depth_in_tail * p_value / 2) - statistics[draws, given]
        conditional = statistics[:, step:] + shift[:, None] * correlation[given, step:]
        extreme = np.count_nonzero(np.abs(conditional) >= -ndtri(p_value / 2), axis=1)
        adjusted[test] = p_values[test] * remaining * np.mean(1 / np.maximum(extreme, 1))
    adjusted[tested] = np.maximum.accumulate(np.maximum(adjusted, p_values)[tested]).clip(max=1)
    return adjusted


def _loadings(influence: np.ndarray) -> np.ndarray:
    """Rows of length 1, whose products are correlations. A test that no sample moves is independent of the others."""
    is_constant = np.linalg.norm(influence, axis=1) < ROUNDING
    rows = np.c_[influence, np.eye(len(influence))[:, is_constant]]
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _ascending(p_values: np.ndarray) -> np.ndarray:
    """The places of those that are not NaN, smallest first."""
    return np.argsort(p_values, kind="stable")[: np.count_nonzero(~np.isnan(p_values))]


def verdicts(leads: np.ndarray, p_values: np.ndarray) -> list[str]:
    """A lead is a difference whose sign is such that larger is better."""
    cases = [np.isnan(p_values), p_values >= LEVEL, leads > 0]
    return np.select(cases, [NOT_TESTED, NOT_SHOWN, BETTER], WORSE).tolist()
