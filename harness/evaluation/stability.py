"""How alike feature selections are: SMA-Count stability (Bommert and Rahnenführer 2020) and the ordered-list score."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from harness.numerics import centred_rows, unit_rows

THRESHOLD = 0.9  # the absolute correlation from which two features are neighbours

_SINGLE_PRECISION_SLACK = 1e-6  # so that a correlation of exactly 0.9 counts
_BLOCK = 1024
_LISTED = 128  # neighbours kept per feature; any others are found again when needed
_WORD = 64  # pairs of sets that are compared at once, one to a bit
_FEWEST_DRAWS, _PLAIN_DRAWS = 256, 10_000
_POOL, _POOL_PER_SET = 8_192, 4  # the features that random sets are drawn from: at least this many, and 4 sets


class Neighbours:
    """Which of the given rows of a features x samples matrix correlate. Memory is linear in their number.

    A missing value counts as its feature's mean, and a constant feature has no neighbours.
    """

    def __init__(self, expression: np.ndarray, rows: np.ndarray | None = None) -> None:
        rows = np.arange(len(expression)) if rows is None else rows
        self.features, self._searched = len(expression), len(rows)
        unit = _standardized_rows(expression, rows)
        degree, listed = _find_neighbours(unit)
        # Only the features that have neighbours are kept, numbered by their place in `linked`.
        kept = np.flatnonzero(degree)
        self.linked, self._unit, self._degree = rows[kept], unit[kept], degree[kept]
        lengths = np.minimum(self._degree, _LISTED)
        self._starts = np.cumsum(lengths) - lengths
        self._listed = np.searchsorted(kept, listed[kept][np.arange(_LISTED) < lengths[:, None]])
        self._expected: dict[tuple[int, int], float] = {}

    def matched(self, sets: np.ndarray, others: np.ndarray) -> np.ndarray:
        """For up to 64 pairs of disjoint masks over `linked`: how many of each set have a neighbour in the other."""
        if not len(self.linked):
            return np.zeros(len(sets), dtype=np.int64)
        bits = np.arange(len(sets), dtype=np.uint64)[:, None]
        words = np.bitwise_or.reduce(others.astype(np.uint64) << bits, axis=0)
        has_match = (np.bitwise_or.reduceat(words[self._listed], self._starts) >> bits & np.uint64(1)).astype(bool)
        counts = (sets & has_match).sum(axis=1)
        unsure = sets & ~has_match & (self._degree > _LISTED)
        for pair in np.flatnonzero(unsure.any(axis=1)):
            rows, other = self._unit[unsure[pair]], self._unit[others[pair]]
            found = np.zeros(len(rows), dtype=bool)
            for i, j in itertools.product(_blocks(len(rows)), _blocks(len(other))):
                found[i] |= _correlated(rows[i], other[j]).any(axis=1)
            counts[pair] += found.sum()
        return counts

    def expected(self, size: int, other_size: int) -> float:
        """The mean similarity of two uniformly random sets of these sizes, if the rows are a random sample.

        With x and y the two counts of matched features, similarity = overlap + (x + y)/2 - |x - y|/2. The means of the
        overlap, x and y have closed forms, so only the last and smallest term is simulated.
        """
        a, b = sorted((size, other_size))
        if (a, b) not in self._expected:
            matched = self._mean_matched(a, b) + self._mean_matched(b, a)
            self._expected[a, b] = a * b / self.features + (matched - self._mean_imbalance(a, b)) / 2
        return self._expected[a, b]

    def _mean_matched(self, a: int, b: int) -> float:
        """The mean number of features that are only in a random set of `a`, with a neighbour only in one of `b`.

        The overlap is hypergeometric, and so is the chance that the second set's rest misses a feature's neighbours.
        """
        from scipy.special import gammaln

        def log_choose(n: np.ndarray | int, k: np.ndarray | int) -> np.ndarray:
            return gammaln(n + 1) - gammaln(k + 1) - gammaln(np.maximum(n - k + 1, 0))  # -inf where k > n

        p, pool = self.features, self._searched
        overlap = np.arange(max(0, a + b - p), min(a - 1, b - 1) + 1)
        chance = np.exp(log_choose(a, overlap) + log_choose(p - a, b - overlap) - log_choose(p, b))
        overlap, chance = overlap[chance > 1e-16], chance[chance > 1e-16]
        degree, how_many = np.unique(self._degree, return_counts=True)
        only_b = (b - overlap)[:, None]
        missed = np.exp(log_choose(pool - 1 - degree, only_b) - log_choose(pool - 1, only_b))
        return float((chance * (a - overlap) / pool) @ (1 - missed) @ how_many)

    def _mean_imbalance(self, a: int, b: int) -> float:
        """The mean of |x - y|, from enough draws to match the standard error of 10,000 draws of the similarity."""
        p, pool = self.features, self._searched
        if self._degree.max(initial=0) <= 1 or a == 0 or b == p:
            return 0.0  # neighbours come only in pairs, or one set lies within the other: x = y
        rng = np.random.default_rng([a, b])
        imbalance, similarity = np.empty(0), np.empty(0)
        while len(imbalance) < _PLAIN_DRAWS:
            overlap = rng.hypergeometric(a, p - a, b, size=(_WORD, 1))
            # In a shuffle of the rows, the first are those only in one set and the last those only in the other.
            place = np.array([rng.choice(pool, len(self.linked), replace=False) for _ in range(_WORD)])
            only_a, only_b = place < a - overlap, place >= pool - (b - overlap)
            x, y = self.matched(only_a, only_b), self.matched(only_b, only_a)
            imbalance = np.append(imbalance, np.abs(x - y))
            similarity = np.append(similarity, overlap[:, 0] + np.minimum(x, y))
            draws = len(imbalance)
            if draws >= _FEWEST_DRAWS and np.var(imbalance / 2) / draws <= np.var(similarity) / _PLAIN_DRAWS:
                break
        return float(imbalance.mean())


def sma_counts(selections: Sequence[Sequence[np.ndarray]], expression: np.ndarray) -> list[float]:
    """For each list of sets of features: 1 if the sets are equal up to neighbours, about 0 if they are random.

    NaN with fewer than two sets, or where chance alone would make two sets equal, as when both hold every feature.
    Correlating all features would take quadratic time. So only the selected ones are correlated, and the likeness
    of random sets is taken from a random pool of features.
    """
    is_selected, pool = np.zeros(len(expression), dtype=bool), _POOL
    for features in itertools.chain.from_iterable(selections):
        is_selected[features], pool = True, max(pool, _POOL_PER_SET * len(features))
    if pool >= len(expression):
        among_selected = among_random = Neighbours(expression)
    else:
        among_selected = Neighbours(expression, np.flatnonzero(is_selected))
        among_random = Neighbours(expression, np.sort(np.random.RandomState(0).permutation(len(expression))[:pool]))
    return [_sma_count(sets, among_selected, among_random) for sets in selections]


def _sma_count(sets: Sequence[np.ndarray], neighbours: Neighbours, among_random: Neighbours) -> float:
    """The mean over pairs of sets of (S - E[S]) / (sqrt(|A| |B|) - E[S]).

    The similarity S is the overlap of A and B, plus the smaller count of one's other features that have a neighbour
    among the other's.
    """
    member = np.zeros((len(sets), neighbours.features), dtype=bool)
    for row, features in zip(member, sets, strict=True):
        row[features] = True
    sizes = member.sum(axis=1)
    if len(sets) < 2:
        return math.nan
    firsts, seconds = np.triu_indices(len(sets), k=1)
    linked = member[:, neighbours.linked]
    scores = []
    for pairs in _blocks(len(firsts), _WORD):
        i, j = firsts[pairs], seconds[pairs]
        only_i, only_j = linked[i] & ~linked[j], linked[j] & ~linked[i]
        adjustment = np.minimum(neighbours.matched(only_i, only_j), neighbours.matched(only_j, only_i))
        similarity = (member[i] & member[j]).sum(axis=1) + adjustment
        expected = np.array([among_random.expected(int(a), int(b)) for a, b in zip(sizes[i], sizes[j], strict=True)])
        most_above_chance = np.sqrt(sizes[i] * sizes[j]) - expected
        if most_above_chance.min() < 1e-6:
            return math.nan
        scores.append((similarity - expected) / most_above_chance)
    return float(np.concatenate(scores).mean())


def ordered_list_score(a: np.ndarray, b: np.ndarray, depth: int = 100) -> float:
    """From 0 to 1: the overlap of two top-k lists, for k up to `depth` or their length, with falling weights."""
    depth = min(depth, len(a), len(b))
    if depth == 0:
        return math.nan
    _, in_a, in_b = np.intersect1d(a[:depth], b[:depth], return_indices=True)
    overlaps = np.cumsum(np.bincount(np.maximum(in_a, in_b), minlength=depth))
    return float(overlaps @ np.arange(depth, 0, -1) / math.comb(depth + 2, 3))


def _blocks(length: int, size: int = _BLOCK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, length, size)]


def _standardized_rows(expression: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Rows whose dot products are correlations; all zero for a constant row."""
    unit = np.zeros((len(rows), expression.shape[1]), dtype=np.float32)
    for block in _blocks(len(rows)):
        values = np.asarray(expression[rows[block]], dtype=np.float64)
        values = values - np.fmin.reduce(values, axis=1, keepdims=True)  # makes a constant row exactly 0
        unit[block] = unit_rows(centred_rows(values))
    return unit


def _correlated(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.abs(rows @ others.T) >= THRESHOLD - _SINGLE_PRECISION_SLACK


def _find_neighbours(unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's number of neighbours, and the first of them."""
    degree = np.zeros(len(unit), dtype=np.int64)
    listed = np.zeros((len(unit), _LISTED), dtype=np.int32)

    def record(close: np.ndarray, rows: slice, columns: slice) -> None:
        counts = np.count_nonzero(close, axis=1)
        for row in np.flatnonzero((counts > 0) & (degree[rows] < _LISTED)):
            free = listed[rows.start + row, degree[rows.start + row] :]
            found = np.flatnonzero(close[row])[: len(free)]
            free[: len(found)] = columns.start + found
        degree[rows] += counts

    for i, j in itertools.combinations_with_replacement(_blocks(len(unit)), 2):
        close = _correlated(unit[i], unit[j])
        if i == j:
            close = np.triu(close, k=1)
        if close.any():
            record(close, i, j)
            record(close.T, j, i)
    return degree, listed
