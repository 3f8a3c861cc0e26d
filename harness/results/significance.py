"""Rank tests, and Holm's correction. Importing `scipy.stats` would take longer than all the tables do."""

import math

import numpy as np
import pandas as pd


def holm(p_values: np.ndarray) -> np.ndarray:
    """NaN stays NaN, and does not count as a test."""
    tested = np.argsort(p_values, kind="stable")[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[tested] = np.maximum.accumulate(p_values[tested] * np.arange(len(tested), 0, -1)).clip(max=1)
    return adjusted


def wilcoxon(differences: np.ndarray) -> float:
    """The signed-rank test's two-sided p-value, exact with ties too. Zeros are dropped."""
    differences = differences[differences != 0]
    doubled = (2 * pd.Series(np.abs(differences)).rank()).to_numpy(dtype=int)
    smaller_sum = min(doubled[differences > 0].sum(), doubled[differences < 0].sum())
    chances = np.zeros(smaller_sum + 1)  # of each sum up to the one seen, under random signs
    chances[0] = 1
    for rank in doubled:
        chances[rank:] += chances[:-rank].copy()
        chances /= 2
    return min(2 * float(chances.sum()), 1.0)


def friedman(ranks: np.ndarray) -> tuple[float, float]:
    """From datasets x models of ranks: the chi-squared statistic, corrected for ties, and its p-value."""
    from scipy.special import chdtrc

    centred, freedom = ranks - (ranks.shape[1] + 1) / 2, ranks.shape[1] - 1
    if not centred.any():
        return math.nan, math.nan
    statistic = float(freedom * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum())
    return statistic, float(chdtrc(freedom, statistic))
