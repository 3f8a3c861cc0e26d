"""The permutation test: how often the whole pipeline scores as well on shuffled outcomes."""

import numpy as np
import pandas as pd

from harness.engine.store import Store
from harness.results.outcomes import TaskResults, stored_split
from harness.results.tables import MODEL

COLUMNS = [*MODEL, "metric", "observed", "null_mean", "permutations", "as_good", "p_value"]


def permutation_table(task: TaskResults, permutations: int, store: Store) -> pd.DataFrame:
    """A shuffle with no score counts as good as the real one, so that failing never lowers a p-value."""
    null = []
    for number in range(1, permutations + 1):
        shuffled = TaskResults(task.plan.shuffled(number))
        for split in shuffled.plan.splits:
            shuffled.add(stored_split(shuffled.plan, split, store, with_arrays=False))
        null.append(_means(shuffled))
    rows = []
    for results, observed, scores in zip(task.models.values(), _means(task), np.array(null).T, strict=True):
        metric = results.analysis.metric
        as_good = int((~(metric.sign * (scores - observed) < -1e-12)).sum())
        p_value = (1 + as_good) / (permutations + 1)
        rows.append((*results.name, metric.name, observed, _mean(scores), permutations, as_good, p_value))
    return pd.DataFrame(rows, columns=COLUMNS)


def _means(task: TaskResults) -> list[float]:
    return [_mean(results.scores(results.analysis.metric.name)) for results in task.models.values()]


def _mean(scores: np.ndarray) -> float:
    return np.nan if np.isnan(scores).all() else float(np.nanmean(scores))
