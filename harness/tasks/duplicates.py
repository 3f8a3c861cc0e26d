"""Finding samples that are copies of each other."""

import numpy as np

_PROBED_FEATURES = 600
_FEWEST_FEATURES = 5
_FEATURES_FOR_NEAR_COPIES = 50  # with fewer, different samples can be close by chance, so only exact copies count
_NEIGHBOUR = 5  # a pair is judged against the distance to this neighbour, so up to 5 copies are found
_NEAR, _EXACT = 0.1, 1e-4  # as shares of that distance
_LINEAR_FROM = 100  # no log scale reaches this
_STEP, _REACH = 1000, 5000  # samples compared at a time, and how far to each side


def duplicate_pairs(expression: np.ndarray) -> list[tuple[int, int]]:
    """Pairs of samples that are far closer to each other than to their other neighbours.

    Neighbours set the scale because all samples of a cohort are close, when seen from another platform.
    """
    profiles = _profiles(expression[:: max(1, len(expression) // _PROBED_FEATURES)])
    count, features = profiles.shape
    if features < _FEWEST_FEATURES or count < 3:
        return []
    # Copies lie side by side along any direction, so a large cohort needs no comparison of all pairs.
    order = np.argsort(profiles @ np.random.default_rng(0).normal(size=features), kind="stable")
    profiles = profiles[order]
    squares = (profiles**2).sum(axis=1)
    share = (_NEAR if features >= _FEATURES_FOR_NEAR_COPIES else _EXACT) ** 2
    neighbour, rounding = min(_NEIGHBOUR, count - 1), 1e-12 * features
    close = set()
    for start in range(0, count, _STEP):
        rows, others = slice(start, start + _STEP), slice(max(0, start - _REACH), start + _STEP + _REACH)
        distances = squares[rows, None] + squares[others] - 2 * profiles[rows] @ profiles[others].T
        usual = np.partition(distances, neighbour, axis=1)[:, [neighbour]]
        first, second = np.nonzero(distances <= share * usual + rounding)
        close |= set(zip(order[rows][first].tolist(), order[others][second].tolist(), strict=True))
    return sorted((first, second) for first, second in close if first < second and (second, first) in close)


def _profiles(values: np.ndarray) -> np.ndarray:
    """Samples x features, free of each sample's depth: shallow libraries are all near zero, but not alike."""
    if (values > _LINEAR_FROM).any():
        depth = np.nansum(np.abs(values), axis=0)
        values = np.arcsinh(values * (np.median(depth) / np.where(depth > 0, depth, 1)))
    return _standardised(_standardised(values.T, blank=np.nan).T, blank=0.0).T


def _standardised(values: np.ndarray, blank: float) -> np.ndarray:
    """Each row with a mean of 0 and a variance of 1. Missing values and constant rows become `blank`."""
    known = values == values
    counts = np.maximum(known.sum(axis=1, keepdims=True), 1)
    centred = np.where(known, values - np.nansum(values, axis=1, keepdims=True) / counts, 0)
    spread = np.sqrt((centred**2).sum(axis=1, keepdims=True) / counts)
    return np.divide(centred, spread, out=np.full(values.shape, blank), where=known & (spread > 1e-12))
