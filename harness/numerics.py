"""Small statistics of arrays that several layers need. A missing value is NaN."""

import numpy as np

_SHORTEST_ROW = 1e-12  # a shorter one is rounding error, and is not stretched to length 1


def defined_mean(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """NaN is left out. Unlike `np.nanmean`, it does not warn where nothing is left."""
    count = np.count_nonzero(~np.isnan(values), axis=axis)
    return np.nansum(values, axis=axis) / np.where(count, count, np.nan)


def centred_rows(values: np.ndarray) -> np.ndarray:
    """Each row less its mean. A missing value counts as that mean, and so becomes 0."""
    means = values.mean(axis=1, keepdims=True)
    if not np.isnan(means).any():
        return values - means
    return np.nan_to_num(values - defined_mean(values, axis=1)[:, None])


def unit_rows(values: np.ndarray) -> np.ndarray:
    """Rows of length 1. If they were centred, their dot products are correlations. A row of zeros stays so."""
    return values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), _SHORTEST_ROW)
