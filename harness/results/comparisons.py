"""Paired differences between the models of a task, on the splits that both have."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from harness.options import BASELINE
from harness.results.intervals import paired_test
from harness.results.significance import holm, verdicts
from harness.results.standings import Standings, distinct_models
from harness.results.tables import MODEL, OTHER
from harness.results.task_results import ModelResults
from harness.results.uncertainty import Uncertainty

_FINDINGS = ["metric", "difference", "ci_low", "ci_high", "p_value", "p_holm", "splits", "failed", "verdict"]

Pair = tuple[ModelResults, ModelResults]


class _Recipe(NamedTuple):
    algorithm: str
    ranker: str
    predictors: str
    tuned: bool
    scale: str


# For each gain, how the recipe of the model without it differs.
_GAINS: dict[str, dict[str, Any]] = {
    "clinical": {"predictors": "genes"},
    "genes": {"predictors": "clinical", "ranker": ""},
    "tuning": {"tuned": False},
    "selection": {"ranker": ""},
}


def comparison_table(uncertainty: Uncertainty, standings: Standings, control: str) -> pd.DataFrame:
    """Each model against the baseline, the control, the winner and the best clinical-only model."""
    baseline, *learners = models = distinct_models(uncertainty.task)
    controls = [model for model in learners if model.model.algorithm == control]
    clinical = Standings.among((model for model in learners if _is_clinical(model)), uncertainty.task.metric)
    pairs = {
        BASELINE: [(model, baseline) for model in learners],
        "control": [(model, _most_alike(model, controls)) for model in learners if controls and model not in controls],
        "best": [(model, best) for best in standings.models[:1] for model in models if model is not best],
        "clinical": [(model, best) for best in clinical.models[:1] for model in learners if not _is_clinical(model)],
    }
    return paired_table(uncertainty, "against", pairs)


def gain_table(uncertainty: Uncertainty) -> pd.DataFrame:
    """Each model against the same learner without its clinical predictors, genes, tuning or ranker."""
    by_recipe = defaultdict(list)
    for model in distinct_models(uncertainty.task)[1:]:
        if not model.failed:
            own = model.analysis
            by_recipe[_Recipe(*model.name[2:], own.predictors, own.is_tuned, own.options.scale)].append(model)
    return paired_table(
        uncertainty, "gain", {gain: list(_counterparts(by_recipe, less)) for gain, less in _GAINS.items()}
    )


def _counterparts(by_recipe: dict[_Recipe, list[ModelResults]], without: dict[str, Any]) -> Iterator[Pair]:
    for recipe, models in by_recipe.items():
        plainer = recipe._replace(**without)
        if plainer != recipe and (recipe.predictors == "both" or "predictors" not in without):
            others = by_recipe.get(plainer, [])
            yield from ((model, _most_alike(model, others)) for model in models if others)


def paired_table(uncertainty: Uncertainty, column: str, families: dict[str, list[Pair]]) -> pd.DataFrame:
    """Holm's correction runs over the pairs of each family."""
    rows = [
        (*model.name, family, *other.name[1:], *findings)
        for family, pairs in families.items()
        if pairs
        for (model, other), findings in zip(pairs, _findings(uncertainty, pairs, family == BASELINE), strict=True)
    ]
    return pd.DataFrame(rows, columns=[*MODEL, column, *OTHER, *_FINDINGS])


def _findings(uncertainty: Uncertainty, pairs: Sequence[Pair], against_baseline: bool) -> Iterator[tuple]:
    metric, (models, others) = uncertainty.task.metric, zip(*pairs, strict=True)
    gap = uncertainty.differences(metric, models, others)
    bounds = uncertainty.bounds(metric)
    low, high, p_values = paired_test(gap, bounds)
    if against_baseline:  # no model can lead a baseline of 0.5 by more than 0.5
        least, most = uncertainty.intervals(metric, others, uncertainty.scores(metric, others))
        low = np.maximum(low, np.minimum(bounds.low - most, gap.mean))
        high = np.minimum(high, np.maximum(bounds.high - least, gap.mean))
    if against_baseline and metric.chance_metric:
        # Guesses can outscore the baseline, whose F1 is 0. So a model that leads must beat chance as well.
        witness = uncertainty.task.plan.outcome.metrics[metric.chance_metric]
        lead = uncertainty.differences(witness, models, others)
        by_chance = np.where(witness.sign * lead.mean < 0, 1, paired_test(lead, uncertainty.bounds(witness))[2])
        p_values = np.where(metric.sign * gap.mean > 0, np.maximum(p_values, by_chance), p_values)
    adjusted, failed = holm(p_values), [model.failed + other.failed for model, other in pairs]
    found = (gap.mean, low, high, p_values, adjusted, gap.splits, failed, verdicts(metric.sign * gap.mean, adjusted))
    return ((metric.name, *row) for row in zip(*found, strict=True))


def _most_alike(model: ModelResults, others: list[ModelResults]) -> ModelResults:
    """The other in the model's own analysis, and with its ranker or else with none, as far as the study has one."""
    return max(others, key=lambda one: (one.analysis is model.analysis, one.name[3] == model.name[3], not one.name[3]))


def _is_clinical(model: ModelResults) -> bool:
    return model.analysis.predictors == "clinical"
