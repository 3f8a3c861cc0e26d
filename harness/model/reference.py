"""What a saved model keeps of its training samples, to compare new ones with and to align them to."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from harness.outcomes.base import Outcome
from harness.preprocessing.aligning import Target
from harness.preprocessing.likeness import Likeness, ProbabilisticPCA, Probe
from harness.preprocessing.pipeline import FittedPipeline, Predictors

# Formats 1 and 2 saved no correlations and no held-out distances, so their limits must be wide.
_OLD_LIMIT, _OLD_CLASS_SHARE = 3.0, 0.4


@dataclass(frozen=True, eq=False)
class AssayReference:
    """It describes the values after `comparable_steps`, and holds no sample's profile."""

    assay: int  # its number among the model's
    genes: np.ndarray  # the rows of genes.tsv that it describes
    target: Target
    likeness: Likeness | None = None

    def rows(self, data: Predictors) -> np.ndarray:
        return np.searchsorted(data.genes, self.genes)

    def values(self, data: Predictors) -> np.ndarray:
        return data.values[self.rows(data)]


def comparable_steps(pipeline: FittedPipeline) -> int:
    """How many of the first steps normalise, select or rank. After them, gaps are not yet filled."""
    return len(list(itertools.takewhile(lambda pair: pair[0].normalizes or not pair[0].learns, pipeline.steps)))


def fit_references(
    pipeline: FittedPipeline, training: Predictors, used: np.ndarray, outcome: Outcome
) -> tuple[AssayReference, ...]:
    """One for each assay that has any of the genes `used`."""
    data = FittedPipeline(pipeline.steps[: comparable_steps(pipeline)]).apply(training)
    data = data.take_genes(np.flatnonzero(np.isin(data.genes, used)))
    assays, references = np.unique(data.assay_numbers).tolist(), []
    for assay in assays:
        part = data.take_genes(np.flatnonzero(data.assay_numbers == assay))
        likeness = Likeness.fit(part.values, outcome.strata, len(assays))
        references.append(AssayReference(assay, part.genes, Target.fit(part.values, outcome), likeness))
    return tuple(references)


def old_references(genes: pd.DataFrame, ranks_within_samples: bool) -> tuple[AssayReference, ...]:
    """For formats 1 and 2, from each gene's mean and standard deviation after normalising, and before any ranking."""
    places = np.flatnonzero(genes["normalized_mean"].notna())
    if not len(places):
        return ()
    mean, sd = genes["normalized_mean"].to_numpy()[places], np.nan_to_num(genes["normalized_sd"].to_numpy()[places])
    probe, likeness = Probe.of(mean, sd), None
    if len(probe.rows) and not ranks_within_samples:  # ranks are the same on any scale
        spread = ProbabilisticPCA(probe, axes=np.empty((len(probe.rows), 0)), variances=np.empty(0), noise=1.0)
        typical = float(np.mean(np.square(sd[probe.rows] / probe.scale)))
        likeness = Likeness(spread, typical, _OLD_LIMIT, _OLD_CLASS_SHARE)
    return (AssayReference(0, places, Target(mean, sd), likeness),)
