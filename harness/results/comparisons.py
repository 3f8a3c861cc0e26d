"""Paired differences between the models of a task, on the splits that both have."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from harness.options import BASELINE
from harness.results.intervals import corrected_estimate
from harness.results.significance import holm
from harness.results.standings import Standings, distinct_models
from harness.results.tables import MODEL, OTHER
from harness.results.task_results import ModelResults, TaskResults

COLUMNS = [
    *(*MODEL, "against", *OTHER, "metric"),
    *("difference", "ci_low", "ci_high", "p_value", "p_holm", "splits", "failed"),
]


def comparison_table(task: TaskResults, standings: Standings, control: str) -> pd.DataFrame:
    """`difference` is the model's score less the other's. Holm's correction runs over the rows of one `against`."""
    models, metric = distinct_models(task), task.metric.name
    scores = {model: model.scores(metric) for model in models}
    ratios = {splits: task.test_to_train(splits) for splits in {model.analysis.splits for model in models}}
    low, high = task.metric_range(metric)
    step = len(task.folds) / sum(len(fold.test) for fold in task.folds.values())  # one test sample's worth
    rows = []
    for against, model, other in _pairs(task, models, standings, control):
        shared = min(model.analysis.splits, other.analysis.splits)
        gap = corrected_estimate(scores[model][:shared] - scores[other][:shared], ratios[shared], step)
        values = (gap.mean, *gap.interval(low - high, high - low), gap.p_value, np.nan, gap.splits)
        rows.append((*model.name, against, *other.name[1:], metric, *values, model.failed + other.failed))
    table = pd.DataFrame(rows, columns=COLUMNS)
    for places in table.groupby("against").indices.values():
        table.loc[places, "p_holm"] = holm(table["p_value"].to_numpy()[places])
    return table


def _pairs(
    task: TaskResults, models: list[ModelResults], standings: Standings, control: str
) -> Iterator[tuple[str, ModelResults, ModelResults]]:
    baseline, *learners = models
    yield from (("baseline", model, baseline) for model in learners)
    if control != BASELINE and (controls := [model for model in learners if model.model.algorithm == control]):
        others = (model for model in learners if model not in controls)
        yield from (("control", model, _most_alike(model, controls)) for model in others)
    for best in standings.models[:1]:
        yield from (("best", model, best) for model in models if model is not best)
    clinical = Standings.among((model for model in learners if _is_clinical(model)), task.metric)
    for best in clinical.models[:1]:
        yield from (("clinical", model, best) for model in learners if not _is_clinical(model))


def _most_alike(model: ModelResults, controls: list[ModelResults]) -> ModelResults:
    """The control in the model's own analysis, and with its ranker or else with none, as far as the study has one."""
    return max(controls, key=lambda c: (c.analysis is model.analysis, c.name[3] == model.name[3], not c.name[3]))


def _is_clinical(model: ModelResults) -> bool:
    return model.analysis.predictors == "clinical"
