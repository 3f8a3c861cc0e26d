"""Intervals and tests for the mean of scores from overlapping splits. docs/statistics.md gives their measured errors.

A sample moves the mean twice: when it is tested, and when it is trained on. The first variance comes from a jackknife
over the test samples, and the second from the spread between splits, scaled as by Nadeau and Bengio (2003).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtridf, stdtrit

LEVEL = 0.05
ROUNDING = 1e-12


@dataclass(frozen=True)
class Estimate:
    """Each array has a value for each model, or for each pair of models."""

    mean: np.ndarray
    standard_error: np.ndarray  # NaN with fewer than two splits
    freedom: np.ndarray
    splits: np.ndarray

    def margin(self, tail: float = LEVEL / 2) -> np.ndarray:
        return -stdtrit(self.freedom, tail) * self.standard_error


@dataclass(frozen=True)
class Bounds:
    """The range of a metric, and for one that is a share of samples or pairs, how many trials it is worth.

    Near the ends of the range all samples agree, and the measured variance vanishes. So a share is never taken to
    be more certain than a binomial count of that many trials.
    """

    low: float
    high: float
    trials: float | None = None


def estimate(scores: np.ndarray, test_to_train: float, units: int, of_cohorts: bool = False) -> Estimate:
    """From models x splits x (1 + blocks): each split's score, then its score without each block. NaN is left out."""
    plain = scores[:, :, 0]
    splits = np.count_nonzero(~np.isnan(plain), axis=1)
    tested = jackknife(scores)
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = np.nansum((plain - tested.mean[:, None]) ** 2, axis=1) / np.where(splits > 1, splits - 1, np.nan)
        parts = np.array([tested.standard_error**2, spread / splits if of_cohorts else spread * test_to_train])
        variance, freedoms = parts.sum(axis=0), np.array([tested.freedom, np.maximum(splits - 1, 1)])
        shares = np.where(variance > ROUNDING**2, parts / variance, 0.5)
    if of_cohorts:
        # A few cohorts can agree by chance, which Satterthwaite's rule would trust. Banerjee's (1961) does not.
        freedom = stdtridf(1 - LEVEL / 2, np.sqrt((shares * stdtrit(freedoms, LEVEL / 2) ** 2).sum(axis=0)))
    else:
        freedom = np.minimum(1 / (shares**2 / freedoms).sum(axis=0), units - 1)
    return Estimate(tested.mean, np.sqrt(variance), freedom, splits)


def jackknife(scores: np.ndarray) -> Estimate:
    """As `estimate`, for fitted models that are taken as given: only the test samples vary."""
    means = defined_mean(scores, axis=1)
    without = means[:, 1:]
    variance = np.nansum((without - defined_mean(without, axis=1)[:, None]) ** 2, axis=1)
    freedom = np.maximum(np.count_nonzero(~np.isnan(without), axis=1) - 1, 1)
    return Estimate(means[:, 0], np.sqrt(variance), freedom, np.count_nonzero(~np.isnan(scores[:, :, 0]), axis=1))


def interval(score: Estimate, bounds: Bounds, tail: float = LEVEL / 2) -> tuple[np.ndarray, np.ndarray]:
    """Student's interval of a score, with `tail` left on each side. For a share it contains Wilson's."""
    return with_wilson(score.mean, score.mean - score.margin(tail), score.mean + score.margin(tail), bounds, tail)


def with_wilson(
    mean: np.ndarray, low: np.ndarray, high: np.ndarray, bounds: Bounds, tail: float = LEVEL / 2
) -> tuple[np.ndarray, np.ndarray]:
    """An interval within the metric's range, and for a share widened to contain Wilson's."""
    if bounds.trials:
        width, pull = bounds.high - bounds.low, ndtri(tail) ** 2 / bounds.trials
        share = ((mean - bounds.low) / width).clip(0, 1)
        centre, half = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
        low = np.minimum(low, bounds.low + width * (centre - half) / (1 + pull))
        high = np.maximum(high, bounds.low + width * (centre + half) / (1 + pull))
    return low.clip(bounds.low, bounds.high).round(12), high.clip(bounds.low, bounds.high).round(12)


def paired_test(gap: Estimate, bounds: Bounds) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The 95% interval of a difference between scores, and the two-sided p-value that agrees with it."""
    gap = replace(gap, mean=gap.mean.round(12))
    size, width, margin = np.abs(gap.mean), bounds.high - bounds.low, gap.margin()
    p_value = 2 * stdtr(gap.freedom, -size / np.maximum(gap.standard_error, ROUNDING**2))
    if bounds.trials:
        share = np.minimum(size / width, 0.5)
        least_error = np.maximum(width * np.sqrt(share * (1 - share) / bounds.trials), ROUNDING**2)
        margin = np.maximum(margin, -ndtri(LEVEL / 2) * least_error)
        p_value = np.maximum(p_value, 2 * ndtr(-size / least_error))
    return (gap.mean - margin).clip(-width, width), (gap.mean + margin).clip(-width, width), p_value


def defined_mean(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """NaN is left out. Unlike `np.nanmean`, it does not warn where nothing is left."""
    count = np.count_nonzero(~np.isnan(values), axis=axis)
    return np.nansum(values, axis=axis) / np.where(count, count, np.nan)
