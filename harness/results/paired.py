"""Paired tests between the models of a task, on the splits that both have."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from harness.outcomes.metric import Metric
from harness.results.columns import MODEL, OTHER, PAIRED_TEST
from harness.results.intervals import LEVEL, paired_test
from harness.results.significance import holm, max_t, verdicts
from harness.results.standings import is_baseline
from harness.results.task_results import ModelResults
from harness.results.uncertainty import Uncertainty

Pair = tuple[ModelResults, ModelResults]


def paired_table(
    uncertainty: Uncertainty, column: str, families: Mapping[str, Sequence[Pair]], metric: Metric | None = None
) -> pd.DataFrame:
    """A row for each pair, with its family's name in `column`. P-values are adjusted within each family."""
    columns, metric = [*MODEL, column, *PAIRED_TEST], metric or uncertainty.task.metric
    tables = [
        pd.DataFrame([(*model.name, *other.name[1:]) for model, other in pairs], columns=[*MODEL, *OTHER])
        .assign(**{column: family})
        .join(paired_tests(uncertainty, pairs, metric))
        for family, pairs in families.items()
        if pairs
    ]
    return pd.concat(tables, ignore_index=True)[columns] if tables else pd.DataFrame(columns=columns)


def paired_tests(
    uncertainty: Uncertainty, pairs: Sequence[Pair], metric: Metric, one_sided: bool = False
) -> pd.DataFrame:
    """One family of tests, of each first model against its second. One-sided tests go with 90% intervals."""
    models, others = zip(*pairs, strict=True)
    with_baseline = np.array([is_baseline(model) or is_baseline(other) for model, other in pairs])
    difference, bounds = uncertainty.differences(metric, models, others), uncertainty.bounds(metric)
    low, high, p_values = paired_test(difference, bounds, with_baseline, LEVEL if one_sided else LEVEL / 2)
    adjusted, leads = max_t(p_values, difference.influence), metric.sign * difference.mean
    if all(map(is_baseline, others)):
        # No model can lead a baseline of 0.5 by more than 0.5.
        least, most = uncertainty.intervals(metric, others, uncertainty.scores(metric, others))
        low = np.maximum(low, np.minimum(bounds.low - most, difference.mean))
        high = np.minimum(high, np.maximum(bounds.high - least, difference.mean))
        if metric.chance_metric:
            # Guesses can outscore the baseline, whose F1 is 0. So a model that leads must beat chance as well.
            chance = paired_tests(uncertainty, pairs, uncertainty.task.plan.outcome.metrics[metric.chance_metric])
            by_chance = chance[["p_value", "p_adjusted"]].mask(chance["difference"] < 0, 1.0).to_numpy().T
            p_values, adjusted = np.where(leads > 0, np.maximum([p_values, adjusted], by_chance), [p_values, adjusted])
    if one_sided:
        p_values, adjusted = (np.where(leads > 0, p / 2, 1 - p / 2) for p in (p_values, adjusted))
    return pd.DataFrame(
        {
            "metric": metric.name,
            "difference": difference.mean,
            "ci_low": low,
            "ci_high": high,
            "p_value": p_values,
            "p_holm": holm(p_values),
            "splits": difference.splits,
            "failed": [model.failed + other.failed for model, other in pairs],
            "verdict": verdicts(leads, adjusted),
            "p_adjusted": adjusted,
        }
    )
