"""Thinning training counts to a common depth, where depth would otherwise give the outcome away.

Dividing by depth makes libraries' means alike, but shallow ones stay noisier and have more zeros. Learners find that.
Training libraries are thinned at random. A library to predict gets what thinning would give on average, so that its
prediction involves no chance.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from harness.digests import derive_seed
from harness.outcomes.base import Outcome
from harness.preprocessing.pipeline import Predictors, State, Step
from harness.tasks.kinds import is_multiple, resolution, spaced_columns

# Thinning discards reads, so the link between log depth and the outcome must be clear, sure and of some size.
_LEAST_CORRELATION, _LEAST_Z = 0.25, 2.5
_LEAST_EXPLAINED_SD = math.log(1.15) / 2  # as between two equal classes, of which one is sequenced 15% deeper
# The common depth is the shallowest library's, unless that is a failed one: under this share of the tenth percentile.
_LEAST_DEPTH = 0.6
_LEAST_WHOLE = 0.05  # of a library's positive values: salmon's have 11% or more, and an array's about 1%
_MOST_NEGATIVE = 0.01  # with more, these are an array's signals less their background
_SAMPLED_FEATURES = 2000


def depth_follows_outcome(counts: np.ndarray, outcome: Outcome) -> bool:
    depths = _depths(counts)
    if len(outcome) < 3 or not (depths > 0).any():
        return False
    log_depths = np.log(np.maximum(depths, depths[depths > 0].min()))
    r = np.abs(outcome.correlations(log_depths[None])).max()
    # The t test of a correlation: t = r sqrt(n - 2) / sqrt(1 - r^2).
    is_significant = r * math.sqrt(len(outcome) - 2) >= _LEAST_Z * math.sqrt(max(1 - r**2, 0))
    return bool(is_significant and r >= _LEAST_CORRELATION and r * log_depths.std() >= _LEAST_EXPLAINED_SD)


def libraries_to_thin(values: np.ndarray, read: float, outcome: Outcome) -> np.ndarray:
    """The samples that were counted, if their depth follows the outcome. A stacked cohort of arrays has no depth."""
    counted = _counted_samples(values, read)
    counts = values if len(counted) == values.shape[1] else values[:, counted]
    return counted if depth_follows_outcome(counts, outcome.take(counted)) else counted[:0]


def size_of_a_read(values: np.ndarray, are_counts: bool) -> float | None:
    """What one read adds to a value. Counts that were multiplied by a constant still show it."""
    if are_counts:
        return 1.0
    return None if (spaced_columns(values) < 0).mean() > _MOST_NEGATIVE else resolution(values)


@dataclass(frozen=True, eq=False)
class Thin(Step):
    name, normalizes = "thin", True

    read: float = 1.0
    # Whether all samples show the link. Only the methods text needs this: each training set decides for itself.
    expected: bool = False

    @property
    def sentence(self) -> str:
        if not self.expected:
            return ""
        return (
            "As sequencing depth was associated with the outcome, the training libraries were thinned at random to the "
            "depth of the shallowest ones, and other libraries were given their expected values at that depth."
        )

    def fit_and_apply(self, train: Predictors, outcome: Outcome) -> tuple[State, Predictors]:
        libraries = libraries_to_thin(train.values, self.read, outcome)
        if not len(libraries):
            return {"depth": None}, train
        values, depths = train.values.copy(), _depths(train.values)
        shallowest, tenth = np.quantile(depths[libraries][depths[libraries] > 0], [0, 0.1])
        common_depth = float(max(shallowest, _LEAST_DEPTH * tenth))
        for sample in libraries[depths[libraries] > common_depth]:
            present = values[:, sample] > 0
            reads, fractions = np.divmod((values[present, sample] / self.read).round(3), 1)
            # The sample's own counts seed the draw, so the order of samples decides nothing.
            random, kept_share = np.random.RandomState(derive_seed(reads.data)), round(common_depth / depths[sample], 6)
            thinned = random.binomial(reads.astype(np.int64), kept_share) + fractions * (
                random.rand(len(reads)) < kept_share
            )
            values[present, sample] = thinned * self.read
        return {"depth": common_depth}, replace(train, values=values)

    def apply(self, state: State, data: Predictors) -> Predictors:
        if state["depth"] is None:
            return data
        values, depths, counted = data.values.copy(), _depths(data.values), _counted_samples(data.values, self.read)
        deeper = counted[depths[counted] > state["depth"]]
        kept_share = state["depth"] / depths[deeper]
        mean = np.maximum(values[:, deeper], 0) / self.read * kept_share
        # For a binomial B, E log(1 + B) is about log(1 + mean) - variance / (2 (1 + mean)^2), by the delta method.
        values[:, deeper] = self.read * ((1 + mean) * np.exp(-mean * (1 - kept_share) / (2 * (1 + mean) ** 2)) - 1)
        return replace(data, values=values)


def _counted_samples(values: np.ndarray, read: float) -> np.ndarray:
    subsample = values[:: len(values) // _SAMPLED_FEATURES + 1]
    whole = (is_multiple(subsample, read) & (subsample > 0)).sum(axis=0)
    return np.flatnonzero(whole >= _LEAST_WHOLE * (subsample > 0).sum(axis=0))


def _depths(counts: np.ndarray) -> np.ndarray:
    depths = counts.sum(axis=0)
    return np.nansum(counts, axis=0) if np.isnan(depths).any() else depths
