"""ComBat's empirical Bayes estimate of one batch's effect (Johnson, Li and Rabinovic 2007)."""

import numpy as np

from harness.numerics import defined_mean

_CONVERGED, _MOST_ROUNDS = 1e-8, 200


def moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each gene's number of values, mean and variance. Without values the mean is NaN and the variance 0."""
    # NumPy's own functions warn of genes with too few values, and threads cannot silence warnings safely.
    counts = np.count_nonzero(~np.isnan(values), axis=1)
    has_gaps = (counts < values.shape[1]).any()
    means = defined_mean(values, axis=1) if has_gaps else values.mean(axis=1)
    squares = (np.nansum if has_gaps else np.sum)(np.square(values - means[:, None]), axis=1)
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    return counts, means, np.where(varies, squares / np.maximum(counts - 1, 1), 0)


def batch_effect(values: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each gene of a batch is shifted and stretched, with both shrunk toward those of the other genes.

    The shift gamma has a normal prior, and the variance delta^2 an inverse gamma one. Both are fitted by their moments.
    The two posterior means depend on each other, so they are iterated, as in the paper's equation 3.1.
    """
    shift, stretch = np.zeros(len(mean)), np.ones(len(mean))
    genes = np.flatnonzero((sd > 0) & ~np.isnan(values).all(axis=1))
    count, offset, variance = moments((values[genes] - mean[genes, None]) / sd[genes, None])
    gamma, delta_squared = offset, np.where(variance > 0, variance, 1.0)
    if len(genes) > 1:
        gamma_mean, tau_squared = offset.mean(), offset.var(ddof=1)
        mean_variance, variance_of_variances = variance.mean(), variance.var(ddof=1)
        for _ in range(_MOST_ROUNDS):
            previous = delta_squared
            gamma = (count * tau_squared * offset + delta_squared * gamma_mean) / (count * tau_squared + delta_squared)
            if variance_of_variances > 0:
                shape = 2 + mean_variance**2 / variance_of_variances
                squares = (count - 1) * variance + count * (offset - gamma) ** 2
                delta_squared = (mean_variance * (shape - 1) + squares / 2) / (shape - 1 + count / 2)
            if np.abs(delta_squared / previous - 1).max() < _CONVERGED:
                break
    shift[genes], stretch[genes] = gamma * sd[genes], np.sqrt(delta_squared)
    return shift, stretch


def corrected(values: np.ndarray, mean: np.ndarray, shift: np.ndarray, stretch: np.ndarray) -> np.ndarray:
    return (values - mean[:, None] - shift[:, None]) / stretch[:, None] + mean[:, None]
