"""What the omics add to the covariates in a new cohort: a paired comparison, and an adjusted effect."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from harness.data.clinical import find_level
from harness.outcomes.base import Outcome, Prediction
from harness.results.bootstrap import CohortScorer
from harness.results.columns import PREDICTION_TABLES
from harness.results.diagnostics import of_kind


def comparison_table(scorer: CohortScorer, clinical: Prediction) -> pd.DataFrame:
    """The model's score less that of its clinical-only companion, on the same samples."""
    truth, rows = scorer.truth, []
    for name in truth.shown_metrics:
        gap = scorer.difference(truth.metrics[name], clinical)
        scores = truth.score(name, scorer.prediction), truth.score(name, clinical)
        lowest, highest = truth.metric_range(truth.metrics[name])
        estimate = np.clip(gap.with_interval, lowest - highest, highest - lowest)
        rows.append(("clinical", name, *estimate, gap.p_value, *scores))
    return PREDICTION_TABLES["comparisons"].of_rows(rows)


def adjusted_table(
    truth: Outcome, prediction: Prediction, covariates: pd.DataFrame, references: Mapping[str, str]
) -> pd.DataFrame | None:
    """On the samples that have every covariate, as in R. One that does not vary among them is left out."""
    covariates = covariates.dropna(axis="columns", how="all")
    complete = np.flatnonzero(covariates.notna().all(axis="columns"))
    if len(complete) < 2:
        return None
    terms = _coded(covariates.iloc[complete], references)
    return of_kind(truth.kind).adjusted_effects(truth.take(complete), prediction.take(complete), terms)


def _coded(covariates: pd.DataFrame, references: Mapping[str, str]) -> pd.DataFrame:
    """Numbers as they are. A category's reference is that of training, or if no one here has it, the commonest."""
    terms = {}
    for name, column in covariates.items():
        if column.nunique() < 2:
            continue
        if column.dtype.kind == "f":
            terms[name] = column
            continue
        levels = sorted(column.unique())
        reference = find_level(references[str(name)], levels) or column.mode().iloc[0]
        terms |= {f"{name}={level} vs {reference}": column == level for level in levels if level != reference}
    return pd.DataFrame(terms, index=covariates.index)
