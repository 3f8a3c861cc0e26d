"""Finding samples whose values show that they come from one source: copies, technical replicates, or one patient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harness.numerics import unit_rows

Pair = tuple[int, int]

_SAMPLED_FEATURES = 1000
_FEWEST_FEATURES = 5
_FEWEST_VALUES = 6  # distinct ones in a feature: unrelated samples often have the same mutations or copy-number calls
_LINEAR_FROM = 100  # no log scale reaches this
_MOST_REPLICATES = 5  # of one sample, besides itself
_BLOCK_SIZE = 1000  # samples compared at a time

_FEATURES_FOR_NEAR_COPIES = 50  # with fewer, different samples can be close by chance, so only exact copies count
_NEAR, _EXACT = 0.15, 1e-4  # a copy's distance, as a share of that to the fifth neighbour
_WINDOW = 5000  # how far to each side copies are looked for, among the sorted samples

_FEWEST_SAMPLES, _MOST_SAMPLES = 12, 10_000  # for neighbours: fewer have no usual distance, and more take too long
_MOST_FLATTENED = 20  # leading principal components
_DISTANCES_FOR_SD = 400  # distances that give a sample's SD
_GAP = 3  # between a sample's replicates and its next neighbour, in robust SDs of its distances
# Nearly every real cohort has a few look-alikes, so replicates are believed when the study has many. Of 49 public sets,
# none has such a gap in half of its samples, or one that halves the distance in a tenth.
_SHARE_WITH_GAP, _SHARE_WITH_WIDE_GAP, _WIDE_GAP = 0.5, 0.1, 0.5
_FEWEST_REPLICATED = 6


@dataclass(frozen=True, eq=False)
class Neighbours:
    nearest: np.ndarray  # each sample's nearest other sample
    replicates: list[Pair]


def sample_profiles(assays: Sequence[np.ndarray]) -> np.ndarray:
    """Samples x some standardised features of each assay (features x samples), free of each sample's depth."""
    blocks = []
    for values in assays:
        subsample = values[:: max(1, len(values) * len(assays) // _SAMPLED_FEATURES)]
        distinct = 1 + (np.diff(np.sort(subsample, axis=1), axis=1) > 0).sum(axis=1)
        blocks.append(_profiles(subsample[distinct >= min(_FEWEST_VALUES, values.shape[1] // 2)]))
    return np.hstack(blocks)


def duplicate_pairs(profiles: np.ndarray) -> list[Pair]:
    """Pairs of samples that are far closer to each other than to their other neighbours.

    Neighbours set the scale because all samples of a cohort are close, when seen from another platform.
    """
    count, features = profiles.shape
    if features < _FEWEST_FEATURES or count < 3:
        return []
    # Copies lie side by side along any direction, so a large cohort needs no comparison of all pairs.
    order = np.argsort(profiles @ np.random.default_rng(0).normal(size=features), kind="stable")
    order = order[np.count_nonzero(profiles, axis=1)[order] > 0]  # samples without values are no copies of each other
    profiles, count = profiles[order], len(order)
    squares = (profiles**2).sum(axis=1)
    share = (_NEAR if features >= _FEATURES_FOR_NEAR_COPIES else _EXACT) ** 2
    neighbour, rounding = min(_MOST_REPLICATES, count - 1), 1e-12 * features
    close: set[Pair] = set()
    for start in range(0, count, _BLOCK_SIZE):
        rows, others = slice(start, start + _BLOCK_SIZE), slice(max(0, start - _WINDOW), start + _BLOCK_SIZE + _WINDOW)
        distances = squares[rows, None] + squares[others] - 2 * profiles[rows] @ profiles[others].T
        usual = np.partition(distances, neighbour, axis=1)[:, [neighbour]]
        first, second = np.nonzero(distances <= share * usual + rounding)
        close |= set(zip(order[rows][first].tolist(), order[others][second].tolist(), strict=True))
    return _mutual(close)


def find_neighbours(profiles: np.ndarray, strata: np.ndarray) -> Neighbours | None:
    """Which samples are alike, beyond what their class explains. None if there are too few or too many to tell.

    Replicates are mutual nearest neighbours, with a wide gap between them and the next neighbour.
    """
    count, features = profiles.shape
    if features < _FEWEST_FEATURES or not _FEWEST_SAMPLES <= count <= _MOST_SAMPLES:
        return None
    residuals = profiles.copy()
    for stratum in np.unique(strata):
        residuals[strata == stratum] -= profiles[strata == stratum].mean(axis=0)
    order, distances, spread = _nearest(_partly_whitened(residuals))
    gaps, rows = np.diff(distances, axis=1), np.arange(count)
    last = gaps.argmax(axis=1)  # the place of the last neighbour before the widest gap
    has_gap = gaps[rows, last] > _GAP * spread
    has_wide_gap = has_gap & (distances[rows, last] < _WIDE_GAP * distances[rows, last + 1])

    def pairs(among: np.ndarray) -> list[Pair]:
        return _mutual({(row, int(other)) for row in rows[among].tolist() for other in order[row, : last[row] + 1]})

    def are_many(found: list[Pair], share: float) -> bool:
        return len(np.unique(found)) >= max(share * count, _FEWEST_REPLICATED)

    are_replicates = are_many(pairs(has_gap), _SHARE_WITH_GAP) or are_many(pairs(has_wide_gap), _SHARE_WITH_WIDE_GAP)
    return Neighbours(order[:, 0], pairs(has_gap) if are_replicates else [])


def _partly_whitened(profiles: np.ndarray) -> np.ndarray:
    """Rows of unit length, whose leading principal components, such as subtypes and batches, weigh as the next does."""
    count, features = profiles.shape
    profiles = unit_rows(profiles)
    variances, vectors = np.linalg.eigh(profiles @ profiles.T if count <= features else profiles.T @ profiles)
    variances = np.maximum(variances, 1e-12)
    # Fewer components than there can be sets of replicates, whose own components must keep their weight.
    ceiling = variances[-min(max(len(variances) // (_MOST_REPLICATES + 3), 2), _MOST_FLATTENED)]
    scores = vectors * np.sqrt(variances) if count <= features else profiles @ vectors
    return unit_rows(scores * np.sqrt(np.minimum(ceiling / variances, 1))).astype(np.float32)


def _nearest(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's nearest others in order, its cosine distances to them, and the robust SD of its distances to all."""
    found = []
    for start in range(0, len(points), _BLOCK_SIZE):
        distances = 1 - points[start : start + _BLOCK_SIZE] @ points.T
        some = distances[:, :: 1 + len(points) // _DISTANCES_FOR_SD]
        # The median absolute deviation, scaled to equal the SD of a normal distribution.
        spread = 1.4826 * np.median(np.abs(some - np.median(some, axis=1, keepdims=True)), axis=1)
        np.fill_diagonal(distances[:, start:], np.inf)
        order = np.argpartition(distances, _MOST_REPLICATES, axis=1)[:, : _MOST_REPLICATES + 1]
        order = np.take_along_axis(order, np.take_along_axis(distances, order, axis=1).argsort(axis=1), axis=1)
        found.append((order, np.take_along_axis(distances, order, axis=1), spread))
    orders, nearest, spreads = zip(*found, strict=True)
    return np.concatenate(orders), np.concatenate(nearest), np.concatenate(spreads)


def _mutual(close: set[Pair]) -> list[Pair]:
    return sorted((first, second) for first, second in close if first < second and (second, first) in close)


def _profiles(values: np.ndarray) -> np.ndarray:
    """Shallow libraries are all near zero, but not alike, so depth is divided out first."""
    if (values > _LINEAR_FROM).any():
        depth = np.nansum(np.abs(values), axis=0)
        values = np.arcsinh(values * (np.median(depth) / np.where(depth > 0, depth, 1)))
    return _standardised(_standardised(values.T, blank=np.nan).T, blank=0.0).T


def _standardised(values: np.ndarray, blank: float) -> np.ndarray:
    """Each row with a mean of 0 and a variance of 1. Missing values and constant rows become `blank`."""
    known = ~np.isnan(values)
    counts = np.maximum(known.sum(axis=1, keepdims=True), 1)
    centred = np.where(known, values - np.nansum(values, axis=1, keepdims=True) / counts, 0)
    spread = np.sqrt((centred**2).sum(axis=1, keepdims=True) / counts)
    return np.divide(centred, spread, out=np.full(values.shape, blank), where=known & (spread > 1e-12))
