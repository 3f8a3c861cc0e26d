"""The steps that bring a linear assay to a log scale. No result depends on the assay's unit."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from harness.numerics import defined_mean
from harness.outcomes.base import Outcome
from harness.preprocessing.basic import medians
from harness.preprocessing.pipeline import Predictors, Profile, State, Step
from harness.tasks.kinds import spaced_columns

_LEAST_PRESENT = 0.05  # of the training samples
_FEWEST_REFERENCE_GENES, _MOST_REFERENCE_GENES = 50, 2000
_CELLS_AT_ONCE = 32_000  # so that each pass over a block stays in the processor's cache
_OFFSET_QUANTILE = 0.05
_LEAST_VARIANCE = 0.01  # of a gene over its mean, so that no single gene decides a panel's size factor
_NOISE_QUANTILE = 0.1  # where background was subtracted, values this far below 0 show how large the noise is


@dataclass(frozen=True, eq=False)
class DropAbsent(Step):
    name, normalizes = "drop_absent", True
    sentence = "Features that were zero or missing in nearly all training samples were left out."

    spared: tuple[int, ...] = ()  # the places of the genes that the user listed

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        # A marker of a small class must stay, even if only half of that class has it.
        fewest = max(min(_LEAST_PRESENT * train.values.shape[1], outcome.smallest_group / 2), 1)
        kept = ((train.values > 0).sum(axis=1) >= fewest) | np.isin(train.genes, self.spared)
        return {"rows": np.flatnonzero(kept) if kept.any() else np.arange(len(kept))}

    def apply(self, state: State, data: Predictors) -> Predictors:
        return data if len(state["rows"]) == len(data.values) else data.take_genes(state["rows"])


@dataclass(frozen=True, eq=False)
class Normalize(Step):
    """log2(1 + x / (s c)), where s is the sample's size factor and c an offset that keeps zeros finite."""

    name, normalizes = "normalize", True

    zeros_are_gaps: bool = False

    @property
    def sentence(self) -> str:
        return (
            f"{'Zeros were taken as missing. Each' if self.zeros_are_gaps else 'Each'} sample was divided by its size "
            "factor, the median of its ratios to the training samples' geometric means over the most abundant features "
            "(Anders and Huber 2010). Values were then transformed to log2(1 + x/c), where c was the 5th percentile of "
            "the positive training values."
        )

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        rows = _abundant_rows(train.values)
        state = {"reference_rows": rows, "reference": _geometric_means(train.values[rows])}
        subsample = spaced_columns(train.values)
        subsample = subsample / size_factors(subsample[rows], state["reference"])
        if not (subsample > 0).any():
            return {**state, "offset": 1.0}
        noise = -np.nanquantile(subsample, _NOISE_QUANTILE) if (subsample < 0).any() else 0
        return {**state, "offset": float(max(np.quantile(subsample[subsample > 0], _OFFSET_QUANTILE), noise))}

    def apply(self, state: State, data: Predictors) -> Predictors:
        values = signed_log(data.values, self.sizes(state, data.values) * state["offset"])
        span = self.span or (0, len(data.may_be_missing))
        return _with_gaps(replace(data, values=values, relative=(*data.relative, span)), self.zeros_are_gaps)

    def sizes(self, state: State, values: np.ndarray) -> np.ndarray:
        return size_factors(values[state["reference_rows"]], state["reference"])

    def profile(self, state: State, genes: np.ndarray) -> Profile:
        return Profile(genes[state["reference_rows"]], "judges each sample's depth", enough=100)


@dataclass(frozen=True, eq=False)
class NormalizePanel(Normalize):
    """`Normalize` for a model whose weights sum to 0, with a size factor from the model's own few genes.

    Such weights cancel the size factor wherever x is well above s c, so a rough one is enough. It is a weighted
    mean of x over its training mean, in which the genes that vary least between samples count most.
    """

    name = "normalize_panel"

    @property
    def sentence(self) -> str:
        return (
            f"{super().sentence} As the model's weights sum to 0, a sample's depth nearly cancels, and the saved model "
            "takes the size factor from its own few features."
        )

    def state_for(self, rows: np.ndarray, values: np.ndarray, sizes: np.ndarray, offset: float) -> State:
        """From the training samples' values, with the size factors and the offset that whole profiles gave."""
        scaled = self._amounts(values[rows]) / sizes
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            reference = np.fmax(np.nanmean(scaled, axis=1), offset / 1000)
            weights = 1 / (np.nan_to_num(np.nanvar(scaled, axis=1)) / reference**2 + _LEAST_VARIANCE)
        return {"reference_rows": rows, "reference": reference, "weights": weights / weights.sum(), "offset": offset}

    def sizes(self, state: State, values: np.ndarray) -> np.ndarray:
        ratios = self._amounts(values[state["reference_rows"]]) / state["reference"][:, None]
        weights = np.where(np.isnan(ratios), 0, state["weights"][:, None])
        totals = np.nansum(ratios * weights, axis=0)
        return np.divide(totals, weights.sum(axis=0), out=np.ones(len(totals)), where=totals > 0)

    def _amounts(self, values: np.ndarray) -> np.ndarray:
        return np.where((values == 0) & self.zeros_are_gaps, np.nan, np.maximum(values, 0))


@dataclass(frozen=True, eq=False)
class LogEachFeature(Step):
    """For separate measurements with units of their own: log2(1 + x / c), with an offset c for each."""

    name, normalizes = "log_each_feature", True

    zeros_are_gaps: bool = False

    @property
    def sentence(self) -> str:
        return (
            f"{'Zeros were taken as missing. Each' if self.zeros_are_gaps else 'Each'} feature was transformed to "
            "log2(1 + x/c), where c was half its smallest positive training value."
        )

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        values = train.values
        smallest = np.where(values > 0, values, np.inf).min(axis=1) / 2
        # A feature that goes below 0 is a difference, and its values near 0 are not small ones.
        offsets = np.where((values < 0).any(axis=1), np.fmax.reduce(np.abs(values), axis=1), smallest)
        return {"offsets": np.where(np.isfinite(offsets), offsets, 1.0)}

    def apply(self, state: State, data: Predictors) -> Predictors:
        values = signed_log(data.values / state["offsets"][:, None])
        return _with_gaps(replace(data, values=values), self.zeros_are_gaps)


def signed_log(values: np.ndarray, units: np.ndarray | float = 1.0) -> np.ndarray:
    """sign(x) log2(1 + |x| / unit), for features x samples, with one unit or one for each sample."""
    logs, rows = np.empty(values.shape), max(_CELLS_AT_ONCE // max(values.shape[1], 1), 1)
    for start in range(0, len(values), rows):
        given, block = values[start : start + rows], logs[start : start + rows]
        np.abs(given, out=block)
        block /= units
        block += 1
        np.copysign(np.log2(block, out=block), given, out=block)
    return logs


def size_factors(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Each sample's median ratio to the reference, over the genes that it has; 1 if it has none."""
    if not len(values):
        return np.ones(values.shape[1])
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.exp(medians(np.log(np.where(values > 0, values / reference[:, None], np.nan)).T))


def _abundant_rows(values: np.ndarray) -> np.ndarray:
    """The quarter of the genes that are most often present and, among those, highest."""
    subsample = np.fmax(spaced_columns(values), 0)
    level = subsample @ (1 / np.maximum(subsample.sum(axis=0), np.finfo(float).tiny ** 0.5))
    presence = np.round((subsample > 0).mean(axis=1), 1)
    count = np.clip(len(values) // 4, _FEWEST_REFERENCE_GENES, _MOST_REFERENCE_GENES)
    return np.sort(np.lexsort((-level, -presence))[:count])


def _geometric_means(values: np.ndarray) -> np.ndarray:
    """Of each gene's positive values, at the typical total. Dividing by the totals keeps zeros from biasing them."""
    totals = np.fmax(values, 0).sum(axis=0)
    totals = np.where(totals > 0, totals, np.nan)
    log_shares = np.log(np.where(values > 0, values / totals, np.nan))
    return np.exp(defined_mean(log_shares, axis=1) + defined_mean(np.log(totals)))


def _with_gaps(data: Predictors, zeros_are_gaps: bool) -> Predictors:
    """Turns zeros into gaps in place, so `data` must hold the step's own new values."""
    if not zeros_are_gaps:
        return data
    data.values[data.values == 0] = np.nan
    may_be_missing = data.may_be_missing.copy()
    may_be_missing[data.genes] = True
    return replace(data, may_be_missing=may_be_missing)
