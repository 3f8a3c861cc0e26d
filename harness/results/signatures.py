"""Published signatures against the baseline, the winner, the clinical model and each other."""

import itertools

import pandas as pd

from harness.options import BASELINE
from harness.outcomes.metric import Metric
from harness.results.paired import paired_table
from harness.results.standings import Standings, distinct_models, is_baseline
from harness.results.uncertainty import Uncertainty


def signature_comparisons(uncertainty: Uncertainty, standings: Standings, metric: Metric | None = None) -> pd.DataFrame:
    """Rows for comparisons.tsv. They are adjusted among themselves, so a signature changes no other model's verdict."""
    task = uncertainty.task
    signatures = [model for model in task.models.values() if model.analysis.signature and not is_baseline(model)]
    clinical = [model for model in standings.learners if model.analysis.predictors == "clinical"]
    pairs = {
        BASELINE: itertools.product(signatures, distinct_models(task)[:1]),
        "best": itertools.product(signatures, standings.models[:1]),
        "clinical": itertools.product(signatures, clinical[:1]),
        "signature": itertools.permutations(signatures, 2),
    }
    return paired_table(uncertainty, "against", {name: list(family) for name, family in pairs.items()}, metric)
