"""Intervals and tests for the mean of scores from overlapping splits. docs/statistics.md gives their measured errors.

A sample moves the mean twice: when it is tested, and when it is trained on. The first variance comes from a jackknife
over the test samples, and the second from the spread between splits, scaled as by Nadeau and Bengio (2003).

`scores` are models x splits x (1 + blocks): each split's score, then its score without each block of test samples.
NaN is left out.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtridf, stdtrit

from harness.numerics import defined_mean

LEVEL = 0.05
ROUNDING = 1e-12
# On noise, a pair of samples moves the score once with each of them tested, and the jackknife sees one of the two.
_LEAST_INFLATION = 2


@dataclass(frozen=True)
class Estimate:
    """Each array has a value for each model, or for each pair of models."""

    mean: np.ndarray
    standard_error: np.ndarray  # NaN with fewer than two splits
    dof: np.ndarray  # Student's degrees of freedom
    splits: np.ndarray
    influence: np.ndarray  # a row of how far leaving out each block moves the mean

    def margin(self, tail: float = LEVEL / 2) -> np.ndarray:
        return -stdtrit(self.dof, tail) * self.standard_error


@dataclass(frozen=True)
class Bounds:
    """The range of a metric, and for one that is a share of samples or pairs, its effective sample size.

    Near the ends of the range all samples agree, and the measured variance vanishes. So a share is never taken to
    be more certain than a binomial count in a sample of that size.
    """

    low: float
    high: float
    effective_size: float | None = None


def jackknife(scores: np.ndarray) -> Estimate:
    """For fitted models that are taken as given, so that only the test samples vary."""
    means = defined_mean(scores, axis=1)
    left_out = means[:, 1:]
    influence = np.nan_to_num(left_out - defined_mean(left_out, axis=1)[:, None])
    return Estimate(
        mean=means[:, 0],
        standard_error=np.linalg.norm(influence, axis=1),
        dof=np.maximum(np.count_nonzero(~np.isnan(left_out), axis=1) - 1, 1),
        splits=np.count_nonzero(~np.isnan(scores[:, :, 0]), axis=1),
        influence=influence,
    )


def estimate(scores: np.ndarray, test_to_train: float, units: int) -> Estimate:
    """SE^2 = J + s^2 x test / training, where J is the jackknife variance and s^2 the variance between splits."""
    jackknifed = jackknife(scores)
    variances = np.array([jackknifed.standard_error**2, _between_splits(scores) * test_to_train])
    dof = _satterthwaite(variances, jackknifed, units)
    return replace(jackknifed, standard_error=np.sqrt(variances.sum(axis=0)), dof=dof)


def estimate_over_cohorts(scores: np.ndarray) -> Estimate:
    """SE^2 = J + s^2 / cohorts, where each split tests one cohort.

    A few cohorts can agree by chance, which Satterthwaite's degrees of freedom would trust. Banerjee's (1961) do not.
    """
    jackknifed = jackknife(scores)
    variances = np.array([jackknifed.standard_error**2, _between_splits(scores) / np.maximum(jackknifed.splits, 1)])
    quantile = np.sqrt((_variance_shares(variances) * stdtrit(_component_dofs(jackknifed), LEVEL / 2) ** 2).sum(axis=0))
    return replace(jackknifed, standard_error=np.sqrt(variances.sum(axis=0)), dof=stdtridf(1 - LEVEL / 2, quantile))


def paired_estimate(first: np.ndarray, second: np.ndarray, test_to_train: float, units: int) -> Estimate:
    """The difference between two learners: SE^2 = J(difference) x max(2, (SE1^2 + SE2^2) / (J1 + J2)).

    The spread of the difference between splits is mostly the learners' instability, which averages out over the
    splits. So the factor by which training inflates the jackknife variance is taken from the two scores themselves.
    """
    differences = first - second
    jackknifed, variances = jackknife(differences), np.zeros((2, len(differences)))
    for scores in (first, second):
        shared = np.where(np.isnan(differences), np.nan, scores)
        variances += [jackknife(shared).standard_error ** 2, _between_splits(shared) * test_to_train]
    difference_variance = jackknifed.standard_error**2
    variance_ratio = np.divide(
        difference_variance, variances[0], out=np.ones(len(differences)), where=variances[0] > ROUNDING**2
    )
    variance = np.maximum(_LEAST_INFLATION * difference_variance, variance_ratio * variances.sum(axis=0))
    return replace(jackknifed, standard_error=np.sqrt(variance), dof=_satterthwaite(variances, jackknifed, units))


def _between_splits(scores: np.ndarray) -> np.ndarray:
    plain = scores[:, :, 0]
    splits = np.count_nonzero(~np.isnan(plain), axis=1)
    squares = np.nansum((plain - defined_mean(plain, axis=1)[:, None]) ** 2, axis=1)
    return squares / np.where(splits > 1, splits - 1, np.nan)


def _satterthwaite(variances: np.ndarray, jackknifed: Estimate, units: int) -> np.ndarray:
    """The degrees of freedom of a sum of variances: 1 / sum(share^2 / dof) (Satterthwaite 1946)."""
    return np.minimum(1 / (_variance_shares(variances) ** 2 / _component_dofs(jackknifed)).sum(axis=0), units - 1)


def _variance_shares(variances: np.ndarray) -> np.ndarray:
    total = variances.sum(axis=0)
    return np.divide(variances, total, out=np.full(variances.shape, 0.5), where=total > ROUNDING**2)


def _component_dofs(jackknifed: Estimate) -> np.ndarray:
    """The degrees of freedom of the jackknife variance, and of the variance between splits."""
    return np.array([jackknifed.dof, np.maximum(jackknifed.splits - 1, 1)])


def interval(score: Estimate, bounds: Bounds, tail: float = LEVEL / 2) -> tuple[np.ndarray, np.ndarray]:
    """Student's interval of a score, with `tail` left on each side. For a share it contains Wilson's."""
    return with_wilson(score.mean, score.mean - score.margin(tail), score.mean + score.margin(tail), bounds, tail)


def with_wilson(
    mean: np.ndarray, low: np.ndarray, high: np.ndarray, bounds: Bounds, tail: float = LEVEL / 2
) -> tuple[np.ndarray, np.ndarray]:
    """An interval within the metric's range, and for a share widened to contain Wilson's (1927).

    For a share p of n, and k = z^2 / n, that is (p + k / 2 +- sqrt(k p (1 - p) + k^2 / 4)) / (1 + k).
    """
    if bounds.effective_size:
        width, k = bounds.high - bounds.low, ndtri(tail) ** 2 / bounds.effective_size
        share = ((mean - bounds.low) / width).clip(0, 1)
        centre, half = share + k / 2, np.sqrt(k * share * (1 - share) + k**2 / 4)
        low = np.minimum(low, bounds.low + width * (centre - half) / (1 + k))
        high = np.maximum(high, bounds.low + width * (centre + half) / (1 + k))
    return low.clip(bounds.low, bounds.high).round(12), high.clip(bounds.low, bounds.high).round(12)


def paired_test(
    difference: Estimate, bounds: Bounds, with_baseline: np.ndarray | bool = False, tail: float = LEVEL / 2
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The interval of a difference between scores, with `tail` left on each side, and its two-sided p-value.

    For a share, n trials that all agree give a sign test z = sqrt(n), and no difference gets more than that. A lead
    d over the baseline is itself a share, so its variance is at least the binomial d(1 - d) / n.
    """
    mean, width, margin = difference.mean.round(12), bounds.high - bounds.low, difference.margin(tail)
    size = np.abs(mean)
    p_value = 2 * stdtr(difference.dof, -size / np.maximum(difference.standard_error, ROUNDING**2))
    if bounds.effective_size:
        share = np.minimum(size / width, 0.5)
        least_variance = np.where(with_baseline, share * (1 - share), share**2) / bounds.effective_size
        least_error = np.maximum(width * np.sqrt(least_variance), ROUNDING**2)
        margin = np.maximum(margin, -ndtri(tail) * least_error)
        p_value = np.maximum(p_value, 2 * ndtr(-size / least_error))
    return (mean - margin).clip(-width, width), (mean + margin).clip(-width, width), p_value
