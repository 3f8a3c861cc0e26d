"""The permutation test: how often the whole pipeline scores as well on shuffled outcomes."""

import numpy as np
import pandas as pd

from harness.engine.storing.store import Store
from harness.numerics import defined_mean
from harness.results.columns import RUN_TABLES
from harness.results.task_results import TaskResults, stored_results

_TIE = 1e-12


def permutation_table(task: TaskResults, permutations: int, store: Store) -> pd.DataFrame:
    """A shuffle with no score counts as good as the real one, so that failing never lowers a p-value.

    p = (1 + shuffles as good) / (1 + shuffles) (Phipson and Smyth 2010).
    `p_adjusted` allows for picking among models: it counts the shuffles on which any model did as well.
    """
    null = [_means(stored_results(task.plan.shuffled(number), store)) for number in range(1, permutations + 1)]
    metrics, null_scores = [results.analysis.metric for results in task.models.values()], np.array(null).T
    best = {
        metric: np.fmax.reduce(metric.sign * null_scores[[other is metric for other in metrics]])
        for metric in set(metrics)
    }
    rows = []
    for results, metric, observed, scores in zip(task.models.values(), metrics, _means(task), null_scores, strict=True):
        as_good = ~(metric.sign * (scores - observed) < -_TIE)
        any_as_good = as_good | (best[metric] >= metric.sign * observed - _TIE)
        p_values = ((1 + count) / (permutations + 1) for count in (as_good.sum(), any_as_good.sum()))
        rows.append(
            (*results.name, metric.name, observed, float(defined_mean(scores)), permutations, as_good.sum(), *p_values)
        )
    return RUN_TABLES["permutations"].of_rows(rows)


def _means(task: TaskResults) -> list[float]:
    return [float(defined_mean(results.scores(results.analysis.metric.name))) for results in task.models.values()]
