"""Where a signature or a panel falls among random sets of as many genes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from harness.engine.planning.plan import TaskPlan
from harness.engine.split import Split, selection
from harness.engine.storing.entries import LearnerFit, RankerFit
from harness.engine.storing.store import Store
from harness.numerics import defined_mean
from harness.results.columns import RUN_TABLES
from harness.results.intervals import ROUNDING
from harness.results.standings import Standings, distinct_models
from harness.results.task_results import ModelResults, TaskResults, stored_split


class Panel(NamedTuple):
    model: ModelResults
    size: int  # how many genes it picks on average
    candidates: int  # the models with a panel, of which it is the best


def best_panel(task: TaskPlan, store: Store) -> Panel | None:
    """The best of the models that pick genes."""
    results, sizes = TaskResults(task), defaultdict(list)
    for number in task.splits:
        split = stored_split(task, number, store)
        results.add(split)
        for analysis, model in split.models:
            results_of_model = results.models[analysis, model]
            sizes[results_of_model].append(_genes_picked(split, results_of_model))
    learners = Standings.among(distinct_models(results), results.metric).learners
    panels = [(model, size) for model in learners if (size := round(np.mean(sizes[model])))]
    return Panel(*panels[0], candidates=len(panels)) if panels else None


def _genes_picked(split: Split, model: ModelResults) -> int:
    """By the learner itself, or else by its ranker; 0 if neither picks."""
    if model.model.members:
        return 0
    picked: Sequence[int] | np.ndarray = ()
    for candidate in split.choice(model.analysis, model.model):
        fit = split.result(split.outer, model.analysis, candidate)
        ranking = candidate.ranker and split.ranking(split.outer, model.analysis, candidate.ranker)
        if isinstance(fit, LearnerFit) and fit.selected is not None:
            picked = fit.selected
        elif isinstance(ranking, RankerFit):
            picked = selection(ranking, candidate)
    return int(np.count_nonzero(np.less(picked, split.plan.data.genes)))


def random_gene_tables(results: TaskResults, genes: int, candidates: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The first model's row of random_genes.tsv, and the score of each of the others, which are the random sets.

    p = (1 + sets as good) / (1 + sets) (Phipson and Smyth 2010). A set with no score counts as good as the model.
    The best of several candidates had several tries, which Bonferroni's adjustment allows for.
    """
    metric, (model, *random_sets) = results.metric, results.models.values()
    observed = float(defined_mean(model.scores(metric.name)))
    null = defined_mean(np.array([random_set.scores(metric.name) for random_set in random_sets]), axis=1)
    as_good = int(np.count_nonzero(~(metric.sign * (null - observed) < -ROUNDING)))
    p_value = (1 + as_good) / (1 + len(null))
    found = (metric.name, genes, observed, float(defined_mean(null)), len(null), as_good)
    test = (*found, p_value, min(candidates * p_value, 1.0), candidates, model.analysis.splits)
    scores = ((*model.name, number, value) for number, value in enumerate(null, 1))
    return RUN_TABLES["random_genes"].of_rows([(*model.name, *test)]), RUN_TABLES["random_sets"].of_rows(scores)
