"""The steps that drop genes which are hardly expressed, and bring counts and intensities to a log scale."""

from dataclasses import dataclass, replace

import numpy as np

from harness.outcomes.base import Outcome
from harness.preprocessing.pipeline import Predictors, State, Step
from harness.preprocessing.scales import on_log_scale, signed_log
from harness.preprocessing.tmm import TrimmedMean, reference_sample, samples_of

# These four are the defaults of edgeR's filterByExpr, and the prior count is that of its cpm.
_LEAST_COUNT, _LEAST_TOTAL_COUNT, _LARGE_GROUP, _SHARE_OF_LARGE_GROUP = 10, 15, 10, 0.7
_PRIOR_COUNT = 2
_LEAST_LOG_VALUE = 1.0  # log2(x + 1) of one transcript per million
_LEAST_KEPT_SHARE = 0.05  # if fewer genes pass, the threshold does not suit the data's units
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class TakeLog(Step):
    name, learns, normalizes = "log", False, True

    signed: bool = False  # whether the data have negative values, which only the methods text needs to know

    @property
    def sentence(self) -> str:
        return f"Values were transformed to {'sign(x) log2(|x| + 1)' if self.signed else 'log2(x + 1)'}."

    def apply(self, state: State, data: Predictors) -> Predictors:
        return replace(data, values=signed_log(data.values))


@dataclass(frozen=True, eq=False)
class TakeLogByBatch(Step):
    name, learns, normalizes, reads = "log_by_batch", False, True, "batches"
    sentence = (
        "The cohorts came on different scales. Counts were transformed to log2 counts per million and other linear "
        "values to log2(x + 1), each sample on its own."
    )

    scales: dict[str, str]

    def apply(self, state: State, data: Predictors) -> Predictors:
        values = data.values.copy()
        for batch, scale in self.scales.items() if data.batches is not None else ():
            values[:, data.batches == batch] = on_log_scale(values[:, data.batches == batch], scale)
        return replace(data, values=values)


@dataclass(frozen=True, eq=False)
class DropUnexpressed(Step):
    """For values that are log2(x + 1) already."""

    name, normalizes = "drop_unexpressed", True
    sentence = "Genes that reached a value of 1 in too few training samples were left out as hardly expressed."

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        expressed = (train.values >= _LEAST_LOG_VALUE) | (train.values <= -_LEAST_LOG_VALUE)
        return {"rows": _expressed_rows(expressed.sum(axis=1) >= _fewest_samples(outcome), train.values, outcome)}

    def apply(self, state: State, data: Predictors) -> Predictors:
        return replace(data, values=data.values[state["rows"]], genes=data.genes[state["rows"]])


@dataclass(frozen=True, eq=False)
class NormalizeCounts(Step):
    """edgeR's filter, TMM and log2 counts per million. The training rows fix all that a sample is compared with."""

    name, normalizes, needs_all_genes = "normalize_counts", True, True
    sentence = (
        "Genes that were hardly expressed in the training samples were left out (Chen et al. 2016). Sequencing depth "
        "was corrected by the trimmed mean of M-values against one training sample (Robinson and Oshlack 2010), and "
        "counts were transformed to log2 counts per million with a prior count of 2."
    )

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        return self.fit_and_apply(train, outcome)[0]

    def fit_and_apply(self, train: Predictors, outcome: Outcome) -> tuple[State, Predictors]:
        counts = np.nan_to_num(train.values) if train.may_be_missing.any() else train.values
        depths = np.maximum(counts.sum(axis=0), 1)
        enough = counts >= _LEAST_COUNT * (depths / np.median(depths))
        kept = (enough.sum(axis=1) >= _fewest_samples(outcome)) & (counts.sum(axis=1) >= _LEAST_TOTAL_COUNT)
        rows = _expressed_rows(kept, counts, outcome)
        reference = counts[rows, reference_sample(counts, rows)]
        totals, factors = _totals_and_factors(counts, rows, reference)
        centre = float(np.exp(np.log(factors).mean()))
        sizes = totals * factors / centre
        state = {"rows": rows, "reference": reference, "mean_factor": centre, "mean_size": float(sizes.mean())}
        return state, self._log_counts(state, train, sizes)

    def apply(self, state: State, data: Predictors) -> Predictors:
        totals, factors = _totals_and_factors(data.values, state["rows"], state["reference"])
        return self._log_counts(state, data, totals * factors / state["mean_factor"])

    def _log_counts(self, state: State, data: Predictors, sizes: np.ndarray) -> Predictors:
        # The prior count grows with a sample's depth, so a count of 0 gives the same value at every depth.
        rows, prior = state["rows"], _PRIOR_COUNT / state["mean_size"]
        per_million, values = 1e6 / (1 + 2 * prior), np.empty((len(rows), len(sizes)))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            block = np.maximum(data.values[rows[start : start + _ROWS_AT_ONCE]], 0)
            block *= per_million / sizes
            block += per_million * prior
            np.log2(block, out=values[start : start + _ROWS_AT_ONCE])
        return replace(data, values=values, genes=data.genes[rows])


def _totals_and_factors(counts: np.ndarray, rows: np.ndarray, reference: np.ndarray) -> np.ndarray:
    trimmed = TrimmedMean(reference)
    return np.array([trimmed.total_and_factor(sample) for sample in samples_of(counts, rows)]).reshape(-1, 2).T


def _fewest_samples(outcome: Outcome) -> float:
    """How many samples must express a gene. A marker of the smallest class must pass."""
    size = outcome.smallest_group
    return min(size, _LARGE_GROUP + (size - _LARGE_GROUP) * _SHARE_OF_LARGE_GROUP) - 1e-9


def _expressed_rows(kept: np.ndarray, values: np.ndarray, outcome: Outcome) -> np.ndarray:
    if kept.mean() < _LEAST_KEPT_SHARE:
        kept = (np.abs(values) > 0).sum(axis=1) >= _fewest_samples(outcome)
    return np.flatnonzero(kept) if kept.any() else np.arange(len(kept))
