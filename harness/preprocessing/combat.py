"""ComBat's empirical Bayes estimate of one batch's effect (Johnson, Li and Rabinovic 2007)."""

import warnings

import numpy as np

_CONVERGED, _MOST_ROUNDS = 1e-8, 200


def moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each gene's number of values, mean and variance. Without values the mean is NaN and the variance 0."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        if not np.isnan(means := values.mean(axis=1)).any():  # several times quicker than the way round gaps
            variances = np.where(np.ptp(values, axis=1) > 0, values.var(axis=1, ddof=1), 0)
            return np.full(len(values), values.shape[1]), means, variances
        varies = np.nanmax(values, axis=1) > np.nanmin(values, axis=1)
        variances = np.where(varies, np.nanvar(values, axis=1, ddof=1), 0)
        return np.count_nonzero(~np.isnan(values), axis=1), np.nanmean(values, axis=1), variances


def batch_effect(values: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each gene of a batch is shifted and stretched, with both shrunk toward those of the other genes."""
    shift, stretch = np.zeros(len(mean)), np.ones(len(mean))
    genes = np.flatnonzero((sd > 0) & ~np.isnan(values).all(axis=1))
    count, offset, variance = moments((values[genes] - mean[genes, None]) / sd[genes, None])
    location, spread = offset, np.where(variance > 0, variance, 1.0)
    if len(genes) > 1:
        # The prior is normal for the offsets, and inverse gamma for the variances. Both are fitted by their moments.
        centre, width, typical, scatter = offset.mean(), offset.var(ddof=1), variance.mean(), variance.var(ddof=1)
        for _ in range(_MOST_ROUNDS):
            before = spread
            location = (count * width * offset + spread * centre) / (count * width + spread)
            if scatter > 0:
                shape, squares = 2 + typical**2 / scatter, (count - 1) * variance + count * (offset - location) ** 2
                spread = (typical * (shape - 1) + squares / 2) / (shape - 1 + count / 2)
            if np.abs(spread / before - 1).max() < _CONVERGED:
                break
    shift[genes], stretch[genes] = location * sd[genes], np.sqrt(spread)
    return shift, stretch


def corrected(values: np.ndarray, mean: np.ndarray, shift: np.ndarray, stretch: np.ndarray) -> np.ndarray:
    return (values - mean[:, None] - shift[:, None]) / stretch[:, None] + mean[:, None]
