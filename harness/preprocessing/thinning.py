"""Thinning counts to a common depth, where depth would otherwise give the outcome away.

Dividing by depth makes libraries' means alike, but shallow ones stay noisier and have more zeros. Learners find that.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from harness.digests import derive_seed
from harness.outcomes.base import Outcome
from harness.preprocessing.pipeline import Predictors, State, Step

# Thinning discards reads, so the link between log depth and the outcome must be strong, sure and of some size.
_LEAST_CORRELATION, _LEAST_Z = 0.35, 3.0
_LEAST_EXPLAINED_SD = math.log(1.5) / 2  # as between two equal classes, of which one is sequenced 1.5 times deeper
_COMMON_DEPTH_QUANTILE = 0.1


def depth_follows_outcome(counts: np.ndarray, outcome: Outcome) -> bool:
    log_depths = np.log(_depths(counts) + 1)
    r = np.abs(outcome.correlations(log_depths[None])).max()
    is_sure = r * math.sqrt(len(outcome) - 2) >= _LEAST_Z * math.sqrt(max(1 - r**2, 0)) if len(outcome) > 2 else False
    return bool(is_sure and r >= _LEAST_CORRELATION and r * log_depths.std() >= _LEAST_EXPLAINED_SD)


@dataclass(frozen=True, eq=False)
class EvenDepth(Step):
    name, normalizes = "even_depth", True

    # Whether all samples show the link. Only the methods text needs this: each training set decides for itself.
    expected: bool = False

    @property
    def sentence(self) -> str:
        return self.expected * (
            "As sequencing depth was associated with the outcome, libraries were thinned at random to the tenth "
            "percentile of the training samples' depths."
        )

    def fit(self, train: Predictors, outcome: Outcome) -> State:
        if not depth_follows_outcome(train.values, outcome):
            return {"depth": None}
        return {"depth": max(float(np.quantile(_depths(train.values), _COMMON_DEPTH_QUANTILE)), 1.0)}

    def apply(self, state: State, data: Predictors) -> Predictors:
        if state["depth"] is None:
            return data
        values, depths = data.values.copy(), _depths(data.values)
        for sample in np.flatnonzero(depths > state["depth"]):
            counted = values[:, sample] > 0
            counts = values[counted, sample].round().astype("<i8")
            # The sample's own counts seed the draw, so it is the same in any company.
            random = np.random.RandomState(derive_seed(counts.data))
            values[counted, sample] = random.binomial(counts, state["depth"] / depths[sample])
        return replace(data, values=values)


def _depths(counts: np.ndarray) -> np.ndarray:
    depths = counts.sum(axis=0)
    return np.nansum(counts, axis=0) if np.isnan(depths).any() else depths
