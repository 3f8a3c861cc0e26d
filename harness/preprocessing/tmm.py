"""The trimmed mean of M-values (Robinson and Oshlack 2010): how deep a sample was sequenced, beside a reference."""

from collections.abc import Iterator

import numpy as np

_RATIO_TRIM, _ABUNDANCE_TRIM = 0.3, 0.05  # of the genes at each end, as in the paper
_SAMPLES_AT_ONCE, _ROWS_AT_ONCE = 32, 1024


def samples_of(counts: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Each sample's counts of some genes. They are gathered in tiles, as reading down one column is slow."""
    for first in range(0, counts.shape[1], _SAMPLES_AT_ONCE):
        some = counts[:, first : first + _SAMPLES_AT_ONCE]
        samples = np.empty((some.shape[1], len(rows)))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            samples[:, start : start + _ROWS_AT_ONCE] = some[rows[start : start + _ROWS_AT_ONCE]].T
        yield from samples


def reference_sample(counts: np.ndarray, rows: np.ndarray) -> int:
    """The sample whose upper quartile, as a share of its reads, is nearest to the samples' mean."""
    quartiles = np.array([_upper_quartile(sample) / max(sample.sum(), 1) for sample in samples_of(counts, rows)])
    if np.median(quartiles) == 0:  # most samples are too sparse for that, so the fullest one serves
        return int(np.argmax([np.sqrt(sample).sum() for sample in samples_of(counts, rows)]))
    return int(np.abs(quartiles - quartiles.mean()).argmin())


def _upper_quartile(values: np.ndarray) -> float:
    """NumPy's quantile, which is several times slower as it partitions at four places."""
    place, fraction = divmod(0.75 * (len(values) - 1), 1)
    upper = np.partition(values, int(place))[int(place) :]
    return upper[0] + fraction * (upper[1:].min() - upper[0]) if fraction else upper[0]


class TrimmedMean:
    def __init__(self, reference: np.ndarray) -> None:
        total = max(reference.sum(), 1)
        self._shares = reference / total
        self._has_reads = reference > 0
        self._variances = np.divide(1 - self._shares, reference, out=np.ones(len(reference)), where=self._has_reads)

    def total_and_factor(self, counts: np.ndarray) -> tuple[float, float]:
        """A sample's reads, and the factor that makes them its effective size. Genes without a count play no part."""
        total = max(float(np.nansum(counts) if np.isnan(plain := counts.sum()) else plain), 1.0)
        genes = np.flatnonzero((counts > 0) & self._has_reads)
        if not len(genes):
            return total, 1.0
        own, other = counts[genes] / total, self._shares[genes]
        # Logs keep the order, so they are taken only of the genes that are left after trimming.
        ratios = own / other
        kept = np.flatnonzero(_in_the_middle(ratios, _RATIO_TRIM) & _in_the_middle(own * other, _ABUNDANCE_TRIM))
        own = own[kept]
        weights = 1 / np.maximum((1 - own) / (own * total) + self._variances[genes[kept]], np.finfo(float).eps)
        return total, float(2 ** (np.log2(ratios[kept]) @ weights / weights.sum())) if len(kept) else 1.0


def _in_the_middle(values: np.ndarray, trim: float) -> np.ndarray:
    """Whether each value's rank is clear of both trimmed ends. Tied values share their mean rank."""
    cut = int(len(values) * trim)
    upper = np.partition(values, cut)[cut:]
    low = upper[0]
    upper.partition(len(upper) - cut - 1)
    high = upper[-cut - 1]
    from_low, above_low, to_high, below_high = values >= low, values > low, values <= high, values < high

    def is_clear(inclusive: np.ndarray, exclusive: np.ndarray) -> bool:
        mean_rank = len(values) - (np.count_nonzero(inclusive) + np.count_nonzero(exclusive) - 1) / 2
        return bool(mean_rank >= cut + 1)

    return (from_low if is_clear(from_low, above_low) else above_low) & (
        to_high if is_clear(to_high, below_high) else below_high
    )
