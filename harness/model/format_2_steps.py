"""The steps that models of format 2 were saved with. They are only ever applied, never fitted again."""

from dataclasses import dataclass, replace

import numpy as np

from harness.digests import derive_seed
from harness.model.tmm import TrimmedMean
from harness.preprocessing.normalizing import signed_log
from harness.preprocessing.pipeline import Predictors, Profile, State, Step
from harness.preprocessing.scales import on_log_scale
from harness.tasks.kinds import VALUE_KINDS

_PRIOR_COUNT = 2


@dataclass(frozen=True, eq=False)
class _SavedStep(Step):
    normalizes, sentence = True, ""  # the model's record has the sentences


@dataclass(frozen=True, eq=False)
class TakeLog(_SavedStep):
    name = "log"

    signed: bool = False

    def apply(self, state: State, data: Predictors) -> Predictors:
        return replace(data, values=signed_log(data.values))


@dataclass(frozen=True, eq=False)
class TakeLogByBatch(_SavedStep):
    name, reads = "log_by_batch", "batches"

    scales: dict[str, str]

    def apply(self, state: State, data: Predictors) -> Predictors:
        values = data.values.copy()
        for batch, kind in self.scales.items() if data.batches is not None else ():
            values[:, data.batches == batch] = on_log_scale(values[:, data.batches == batch], VALUE_KINDS[kind])
        return replace(data, values=values)


@dataclass(frozen=True, eq=False)
class DropUnexpressed(_SavedStep):
    name = "drop_unexpressed"

    def apply(self, state: State, data: Predictors) -> Predictors:
        return data.take_genes(state["rows"])


@dataclass(frozen=True, eq=False)
class EvenDepth(_SavedStep):
    """Thins each deeper library to the saved depth, with a draw that its own counts seed."""

    name = "even_depth"

    expected: bool = False

    def apply(self, state: State, data: Predictors) -> Predictors:
        if state["depth"] is None:
            return data
        values, depths = data.values.copy(), data.values.sum(axis=0)
        depths = np.nansum(values, axis=0) if np.isnan(depths).any() else depths
        for sample in np.flatnonzero(depths > state["depth"]):
            counted = values[:, sample] > 0
            counts = values[counted, sample].round().astype("<i8")
            random = np.random.RandomState(derive_seed(counts.data))
            values[counted, sample] = random.binomial(counts, state["depth"] / depths[sample])
        return replace(data, values=values)


@dataclass(frozen=True, eq=False)
class NormalizeCounts(_SavedStep):
    """edgeR's log2 counts per million, with TMM factors against one training sample."""

    name = "normalize_counts"

    def apply(self, state: State, data: Predictors) -> Predictors:
        data, trimmed = data.take_genes(state["rows"]), TrimmedMean(state["reference"])
        totals, factors = np.array([trimmed.total_and_factor(sample) for sample in data.values.T]).reshape(-1, 2).T
        shares = np.maximum(data.values, 0) / (totals * factors / state["mean_factor"])
        prior = _PRIOR_COUNT / state["mean_size"]
        return replace(data, values=np.log2((shares + prior) * 1e6 / (1 + 2 * prior)))

    def profile(self, state: State, genes: np.ndarray) -> Profile:
        return Profile(genes[state["rows"]], "judges each sample's depth", enough=1000)


FORMAT_2_STEPS = (TakeLog, TakeLogByBatch, DropUnexpressed, EvenDepth, NormalizeCounts)
