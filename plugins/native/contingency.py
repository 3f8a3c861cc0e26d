"""The inner loop of the greedy filters: one labelling of the samples, cross-tabulated with many binned features.

Importing this module compiles it. A feature's ten counts share one 64-bit word, six bits to a bin, so that counting is
a shift and an add that the CPU does for several features at once, and one table look-up serves two bins.
"""

import numba
import numpy as np

_BINS, _BITS = 10, 6
_FULL = (1 << _BITS) - 1  # the largest count that a word holds
_TWO_BINS = (1 << 2 * _BITS) - 1
_TILE = 1024  # features counted together: their words stay in the first-level cache


class Tabulator:
    """Sums `table[count]` over the cells of contingency tables."""

    def __init__(self, table: np.ndarray, labels: int) -> None:
        small = np.resize(table, _FULL + 1)  # entries past the number of samples are never read
        self._tables = table, np.add.outer(small, small).ravel()
        self._scratch = (
            np.empty(len(table), dtype=np.int64),
            np.empty(labels + 1, dtype=np.int64),
            np.empty(_TILE, dtype=np.int64),
            np.empty((_BINS, _TILE), dtype=np.int64),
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
@numba.njit("void(i8[::1], i8[::1], u1[:, ::1], i8, i8[::1], i8[::1], i8[::1], i8[::1], i8[::1], i8[:, ::1])")
def _add_sums(
    sums: np.ndarray,
    labels: np.ndarray,
    columns: np.ndarray,
    start: int,
    table: np.ndarray,
    table_of_two: np.ndarray,
    order: np.ndarray,
    ends: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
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
        tile = sums[offset : offset + _TILE]
        width, left = len(tile), start + offset
        end = 0
        for label in range(len(ends) - 1):
            begin, end = end, ends[label]
            if end - begin < 2:
                continue  # counts of 0 and 1 add nothing
            for first in range(begin, end, _FULL):
                last = min(first + _FULL, end) - 1
                for i in range(first, last + 1, 4):
                    a, b = columns[order[i], left:], columns[order[min(i + 1, last)], left:]
                    c, d = columns[order[min(i + 2, last)], left:], columns[order[min(i + 3, last)], left:]
                    has_b, has_c, has_d = int(i + 1 <= last), int(i + 2 <= last), int(i + 3 <= last)
                    carried = -int(i > first)
                    for t in range(width):
                        words[t] = (
                            (words[t] & carried) + (1 << a[t]) + (has_b << b[t]) + (has_c << c[t]) + (has_d << d[t])
                        )
                if end - begin > _FULL:
                    carried = -int(first > begin)
                    for k in range(_BINS):
                        for t in range(width):
                            counts[k, t] = (counts[k, t] & carried) + (words[t] >> k * _BITS & _FULL)
            if end - begin > _FULL:
                for t in range(width):
                    total = 0
                    for k in range(_BINS):
                        total += table[np.uint64(counts[k, t])]
                    tile[t] += total
            else:
                for t in range(width):
                    total = 0
                    for k in range(0, _BINS, 2):
                        total += table_of_two[words[t] >> k * _BITS & _TWO_BINS]
                    tile[t] += total
