"""Filters that give every feature a score at once. Values are features x samples, and NaN is no score."""

import numpy as np
from blocks import blocks, centred, ratio, squared_norms
from harness_worker import Survival

_LARGEST_CENSORING_WEIGHT = 10.0


def variance(values: np.ndarray) -> np.ndarray:
    return np.concatenate([squared_norms(centred(block)) for block in blocks(values)]) / (values.shape[1] - 1)


def correlation(values: np.ndarray, response: np.ndarray) -> np.ndarray:
    """The absolute Pearson correlation of each feature with the response."""
    [residuals] = centred(response[None])
    scale = np.linalg.norm(residuals)
    return np.concatenate(
        [ratio(np.abs(z @ residuals), np.sqrt(squared_norms(z)) * scale, np.nan) for z in map(centred, blocks(values))]
    )


def cox_score(values: np.ndarray, outcome: Survival) -> np.ndarray:
    """The score test of each one-feature Cox model, with Efron's ties."""
    shares = _efron_shares(outcome)
    expected = shares.sum(axis=0)
    residuals = outcome.event - expected

    def score(z: np.ndarray) -> np.ndarray:
        second_moment = (z * z) @ expected
        information = second_moment - squared_norms(z @ shares.T)
        information[information < 1e-12 * second_moment] = 0  # constant within every risk set, up to rounding
        return ratio((z @ residuals) ** 2, information, np.nan)

    return np.concatenate([score(centred(block)) for block in blocks(values)])


def martingale_residuals(outcome: Survival) -> np.ndarray:
    """Of the Cox model without covariates, with Efron's ties."""
    return outcome.event - _efron_shares(outcome).sum(axis=0)


def _efron_shares(outcome: Survival) -> np.ndarray:
    """Events x samples: the chance that the event befalls each sample, if all have the same hazard."""
    times = np.sort(outcome.time[outcome.event])
    first, after = np.searchsorted(times, times, side="left"), np.searchsorted(times, times, side="right")
    efron_fraction = (np.arange(len(times)) - first) / (after - first)
    tied = outcome.event & (outcome.time == times[:, None])
    at_risk = (outcome.time >= times[:, None]) - efron_fraction[:, None] * tied
    return at_risk / at_risk.sum(axis=1, keepdims=True)


def carss(values: np.ndarray, outcome: Survival) -> np.ndarray:
    """Correlations with log time, decorrelated by a shrunken correlation matrix that is never formed."""
    n = values.shape[1]
    response = _weighted_log_time(outcome)
    if response is None:
        return np.full(len(values), np.nan)

    def standardised(block: np.ndarray) -> np.ndarray:
        z = centred(block)
        return z * ratio(1.0, np.sqrt(squared_norms(z) / (n - 1)), 0.0)[:, None]

    gram, fourth_powers, varying = np.zeros((n, n)), 0.0, []
    for z in map(standardised, blocks(values)):
        gram += z.T @ z
        fourth_powers += squared_norms(z * z).sum()
        varying.append(z.any(axis=1))
    scored = np.concatenate(varying)
    shrinkage = _shrinkage_intensity(gram, fourth_powers, int(scored.sum()))

    # With K = Z Z' = U s U', R^(-1/2) Z' = Z' U r^(-1/2) U', where r holds the matching eigenvalues of R.
    s, vectors = np.linalg.eigh(gram)
    kept = s > n * np.finfo(float).eps * s[-1]
    s, vectors = s[kept], vectors[:, kept]
    whitened = vectors @ (response @ vectors / np.sqrt(shrinkage + (1 - shrinkage) * s / (n - 1)))
    scores = np.concatenate([standardised(block) @ whitened for block in blocks(values)])
    return np.where(scored, np.minimum(np.abs(scores), 1.0), np.nan)


def _weighted_log_time(outcome: Survival) -> np.ndarray | None:
    """The vector whose product with a standardised feature is their censoring-weighted correlation, if there is one."""
    time, n = outcome.time, len(outcome.time)
    if not outcome.event.any() or np.ptp(time) == 0:
        return None
    _, place, leaving = np.unique(time, return_inverse=True, return_counts=True)
    at_risk = np.cumsum(leaving[::-1])[::-1]
    uncensored = np.cumprod(1 - np.bincount(place, weights=~outcome.event) / at_risk)[place]
    weights = outcome.event / np.maximum(uncensored, 1 / _LARGEST_CENSORING_WEIGHT)
    log_time = np.log(np.maximum(time, time[time > 0].min() / 2))  # a time of 0 stays the earliest
    deviation = log_time - weights @ log_time / n
    spread = np.sqrt(weights @ deviation**2 / n)
    return weights * deviation / (n * spread) if spread > 0 else None


def _shrinkage_intensity(gram: np.ndarray, fourth_powers: float, features: int) -> float:
    """Schäfer and Strimmer's estimate, from sums over pairs of samples in place of pairs of features."""
    n = len(gram)
    squared_means = (np.sum(gram**2) - features * (n - 1) ** 2) / n**2
    mean_squares = (np.sum(np.diag(gram) ** 2) - fourth_powers) / n
    if features <= 1 or squared_means <= 0:
        return 1.0
    return float(np.clip((mean_squares - squared_means) / ((n - 1) * squared_means), 0, 1))
