"""Work on a features x samples matrix a block of rows at a time, which stays in the CPU's cache and bounds memory."""

from collections.abc import Iterator

import numpy as np

BLOCK = 512


def blocks(values: np.ndarray, size: int = BLOCK) -> Iterator[np.ndarray]:
    for start in range(0, len(values), size):
        yield values[start : start + size]


def centred(values: np.ndarray) -> np.ndarray:
    """Each row less its mean. Taking off the first value beforehand makes a constant row exactly 0."""
    shifted = values - values[:, :1]
    shifted -= shifted.mean(axis=1, keepdims=True)
    return shifted


def squared_norms(values: np.ndarray) -> np.ndarray:
    return np.vecdot(values, values)


def ratio(numerator: np.ndarray | float, denominator: np.ndarray, otherwise: float) -> np.ndarray:
    """The quotient where the denominator is positive."""
    return np.divide(numerator, denominator, out=np.full(denominator.shape, otherwise), where=denominator > 0)
