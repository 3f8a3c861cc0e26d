"""The inner loop of the greedy filters: one labelling of the samples, cross-tabulated with many binned features.

Importing this module compiles it. The samples of each label are counted in one of two ways, both of which let the CPU
work on many features at once. All sums are of integers, so the two ways agree exactly.
"""

import numba
import numpy as np

_BINS, _BITS = 10, 6
_FULL = (1 << _BITS) - 1  # the largest count that a word holds
_TWO_BINS = (1 << 2 * _BITS) - 1
_TILE = 1024  # features counted together, which stay in the first-level cache
_FEW = 8  # up to this many samples of a label are compared in pairs
_BYTE = 255


class Tabulator:
    """Sums `table[count]` over the cells of contingency tables. `table[0]` and `table[1]` must be 0."""

    def __init__(self, table: np.ndarray, labels: int) -> None:
        small = np.resize(table, _FULL + 1)  # entries past the number of samples are never read
        self._tables = table, np.add.outer(small, small).ravel()
        self._scratch = (
            np.empty(len(table), dtype=np.int64),
            np.empty(labels + 1, dtype=np.int64),
            np.empty((_BINS + 1, _TILE), dtype=np.int64),
            np.zeros((_FEW, _TILE), dtype=np.uint8),
        )

    @staticmethod
    def layout(bins: np.ndarray) -> np.ndarray:
        """From features x samples of bin numbers to what `sums` reads: samples x features of bit positions."""
        return np.ascontiguousarray(bins.T) * np.uint8(_BITS)

    def sums(self, labels: np.ndarray, columns: np.ndarray, start: int, stop: int) -> np.ndarray:
        """One sum for each column from `start` to `stop`."""
        sums = np.zeros(stop - start, dtype=np.int64)
        _add_sums(sums, labels, columns, start, *self._tables, *self._scratch)
        return sums


# Every loop over features starts at 0 in a slice of its own: otherwise the check for negative indices stops SIMD.


@numba.njit
def _tally_repeats(samples: np.ndarray, columns: np.ndarray, left: int, width: int, tallies: np.ndarray) -> None:
    """For r >= 1, add to `tallies[r]` the samples that share their bin with exactly r earlier ones."""
    repeats = tallies[0]
    for j in range(1, len(samples)):
        latest, first = columns[samples[j], left:], columns[samples[0], left:]
        for t in range(width):
            repeats[t] = first[t] == latest[t]
        for i in range(1, j):
            earlier = columns[samples[i], left:]
            for t in range(width):
                repeats[t] += earlier[t] == latest[t]
        for r in range(1, j + 1):
            tally, wanted = tallies[r], np.uint8(r)
            for t in range(width):
                tally[t] += repeats[t] == wanted


@numba.njit
def _add_tallies(sums: np.ndarray, tallies: np.ndarray, most: int, table: np.ndarray) -> None:
    """A cell's (r + 1)th sample adds table[r + 1] - table[r] to the sum. The tallies start again from 0."""
    for r in range(1, most):
        tally, step = tallies[r], table[r + 1] - table[r]
        for t in range(len(sums)):
            sums[t] += step * tally[t]
            tally[t] = 0


@numba.njit
def _add_counts(
    sums: np.ndarray,
    samples: np.ndarray,
    columns: np.ndarray,
    left: int,
    table: np.ndarray,
    table_of_two: np.ndarray,
    counts: np.ndarray,
) -> None:
    """A feature's ten counts share one 64-bit word, six bits to a bin, so one table look-up serves two bins."""
    words, width = counts[_BINS], len(sums)
    for first in range(0, len(samples), _FULL):
        last = min(first + _FULL, len(samples)) - 1
        for i in range(first, last + 1, 4):
            a, b = columns[samples[i], left:], columns[samples[min(i + 1, last)], left:]
            c, d = columns[samples[min(i + 2, last)], left:], columns[samples[min(i + 3, last)], left:]
            has_b, has_c, has_d = int(i + 1 <= last), int(i + 2 <= last), int(i + 3 <= last)
            carried = -int(i > first)
            for t in range(width):
                words[t] = (words[t] & carried) + (1 << a[t]) + (has_b << b[t]) + (has_c << c[t]) + (has_d << d[t])
        if len(samples) > _FULL:
            carried = -int(first > 0)
            for k in range(_BINS):
                for t in range(width):
                    counts[k, t] = (counts[k, t] & carried) + (words[t] >> k * _BITS & _FULL)
    if len(samples) > _FULL:
        for t in range(width):
            total = 0
            for k in range(_BINS):
                total += table[np.uint64(counts[k, t])]
            sums[t] += total
    else:
        for t in range(width):
            total = 0
            for k in range(0, _BINS, 2):
                total += table_of_two[words[t] >> k * _BITS & _TWO_BINS]
            sums[t] += total


@numba.njit("void(i8[::1], i8[::1], u1[:, ::1], i8, i8[::1], i8[::1], i8[::1], i8[::1], i8[:, ::1], u1[:, ::1])")
def _add_sums(
    sums: np.ndarray,
    labels: np.ndarray,
    columns: np.ndarray,
    start: int,
    table: np.ndarray,
    table_of_two: np.ndarray,
    order: np.ndarray,
    ends: np.ndarray,
    counts: np.ndarray,
    tallies: np.ndarray,
) -> None:
    # A counting sort: `order` gets the samples by label, and `ends` where each label stops.
    for label in range(len(ends)):
        ends[label] = 0
    for sample in range(len(labels)):
        ends[labels[sample] + 1] += 1
    for label in range(1, len(ends)):
        ends[label] += ends[label - 1]
    for sample in range(len(labels)):
        order[ends[labels[sample]]] = sample
        ends[labels[sample]] += 1

    for offset in range(0, len(sums), _TILE):
        tile, left = sums[offset : offset + _TILE], start + offset
        end = tallied = largest = 0
        for label in range(len(ends) - 1):
            samples, end = order[end : ends[label]], ends[label]
            if len(samples) > _FEW:
                _add_counts(tile, samples, columns, left, table, table_of_two, counts)
            elif len(samples) > 1:
                if tallied + len(samples) > _BYTE:
                    _add_tallies(tile, tallies, largest, table)
                    tallied = 0
                _tally_repeats(samples, columns, left, len(tile), tallies)
                tallied, largest = tallied + len(samples), max(largest, len(samples))
        _add_tallies(tile, tallies, largest, table)
