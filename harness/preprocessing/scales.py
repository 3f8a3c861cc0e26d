"""Telling whether two sets of samples are on the same scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from harness.preprocessing.normalizing import signed_log
from harness.tasks.kinds import COUNTS, Kind, settle_kind

# A cohort is on another scale if its median gene has moved by this many standard deviations, or if its values are
# this many times larger or smaller than those of any reference sample.
_MOST_SHIFT = 4.0
_MOST_RATIO = 4.0
MOST_SHIFT_IN_OTHER_UNITS = 1.0  # TPM moves each gene by its length, while counts per million move none
_FEWEST_GENES_FOR_RATIO = 10
_FEWEST_NEGATIVE_GENES = 30
_LOG_SHRINKS = 10  # at least this many times, which a dim array does not


def on_log_scale(values: np.ndarray, kind: Kind) -> np.ndarray:
    """Each sample on a log scale, with nothing learned from any other. Counts become counts per million first."""
    if kind == COUNTS:
        values = values * (1e6 / np.maximum(np.nansum(values, axis=0), 1))
    return signed_log(values) if kind.is_linear else values


@dataclass(frozen=True, eq=False)
class Reference:
    """The scale of some samples: each gene's mean and spread, and how small and large a whole sample can be."""

    mean: np.ndarray
    sd: np.ndarray
    sizes: tuple[float, float] = (1.0, 1.0)  # the least and greatest root mean square of a sample, relative to all

    @classmethod
    def of(cls, values: np.ndarray) -> "Reference":
        table = pd.DataFrame(values.T, copy=False)
        plain = cls(table.mean().to_numpy(), table.std().to_numpy())
        ratios = plain._ratios(values)
        return cls(plain.mean, plain.sd, (float(ratios.min()), float(ratios.max())) if len(ratios) else plain.sizes)

    def difference(self, values: np.ndarray, most_shift: float = _MOST_SHIFT) -> str | None:
        """How other samples of the same genes are on another scale; None if they are on this one."""
        usable = (values == values).any(axis=1) & (self.sd > 0)
        if not usable.any():
            return None
        means = np.nanmean(values[usable], axis=1)
        shift, ratio = np.median(np.abs(means - self.mean[usable]) / self.sd[usable]), np.median(self._ratios(values))
        resized = not self.sizes[0] / _MOST_RATIO < ratio < self.sizes[1] * _MOST_RATIO
        below_zero = np.count_nonzero(self.mean[usable] < 0)
        if below_zero >= max(_FEWEST_NEGATIVE_GENES, usable.sum() / 10) and not (values < 0).any():
            return f"{below_zero:,} genes are usually below 0, as log ratios are, but no value is"
        # One sample strays further than the mean of many does.
        if shift <= most_shift * (1 + 0.5 / values.shape[1]) and not (
            resized and usable.sum() >= _FEWEST_GENES_FOR_RATIO
        ):
            return None
        return (
            f"the median gene has a mean of {np.median(means):.3g} against {np.median(self.mean[usable]):.3g}, "
            f"has moved by {shift:.1f} standard deviations, and the values are {ratio:.3g} times as large"
        )

    def were_logged(self, values: np.ndarray) -> bool:
        """Whether values that should be on this linear scale are logarithms. A shallow library is small, but whole."""
        known = values[~np.isnan(values).all(axis=1)]
        if not known.size or settle_kind(known)[0].is_linear or not (np.nan_to_num(known) % 1).any():
            return False
        ratios = self._ratios(values)
        return len(known) >= _FEWEST_GENES_FOR_RATIO and len(ratios) > 0 and np.median(ratios) < 1 / _LOG_SHRINKS

    def _ratios(self, values: np.ndarray) -> np.ndarray:
        """For each sample that has values: their root mean square, over the reference's for the same genes."""
        known = (values == values) & (self.sd > 0)[:, None]
        expected = np.nan_to_num(self.mean**2 + self.sd**2) @ known
        return np.sqrt(
            np.square(values, where=known, out=np.zeros_like(values)).sum(axis=0)[expected > 0] / expected[expected > 0]
        )
