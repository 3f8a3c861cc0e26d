"""Tail probabilities for the rankers that are tests. SciPy has them, but would double the size of this environment."""

import math

import numpy as np

_MOST_TERMS, _PRECISION = 10_000, 1e-14


def of_chi_square(statistics: np.ndarray) -> np.ndarray:
    """The upper tail with one degree of freedom."""
    return np.array([math.erfc(value) for value in np.sqrt(statistics / 2).tolist()])


def of_correlation(correlations: np.ndarray, samples: int) -> np.ndarray:
    """Two-sided, by Student's t test. That is the incomplete beta function I(1 - r²; samples / 2 - 1, 1 / 2)."""
    if samples < 3:
        return np.ones(len(correlations))
    explained, a, b = np.minimum(np.nan_to_num(correlations) ** 2, 1.0), samples / 2 - 1, 0.5
    # The continued fraction converges on one side of the distribution's middle, and symmetry gives the other.
    small = 1 - explained < (a + 1) / (a + b + 2)
    tails = np.empty(len(explained))
    tails[small] = _incomplete_beta(1 - explained[small], a, b)
    tails[~small] = 1 - _incomplete_beta(explained[~small], b, a)
    return tails


def _incomplete_beta(x: np.ndarray, a: float, b: float) -> np.ndarray:
    """The continued fraction 8.17.22 of the NIST Digital Library of Mathematical Functions, by Lentz's method."""
    fraction, upper, lower = np.ones(len(x)), np.ones(len(x)), np.zeros(len(x))
    for term in range(1, _MOST_TERMS):
        m = term // 2
        numerator = x * (-(a + m) * (a + b + m) if term % 2 else m * (b - m)) / ((a + term - 1) * (a + term))
        upper, lower = 1 + numerator / upper, 1 / (1 + numerator * lower)
        fraction *= upper * lower
        if np.all(np.abs(upper * lower - 1) < _PRECISION):
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return x**a * (1 - x) ** b * math.exp(-log_beta) / (a * fraction)
