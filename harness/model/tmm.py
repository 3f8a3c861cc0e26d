"""The trimmed mean of M-values (Robinson and Oshlack 2010), by which models of format 2 judge a sample's depth."""

import numpy as np

_RATIO_TRIM, _ABUNDANCE_TRIM = 0.3, 0.05  # of the genes at each end, as in the paper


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
        shares, reference = counts[genes] / total, self._shares[genes]
        # Logs keep the order, so they are taken only of the genes that are left after trimming.
        ratios = shares / reference
        kept = np.flatnonzero(_in_the_middle(ratios, _RATIO_TRIM) & _in_the_middle(shares * reference, _ABUNDANCE_TRIM))
        shares = shares[kept]
        weights = 1 / np.maximum((1 - shares) / (shares * total) + self._variances[genes[kept]], np.finfo(float).eps)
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
