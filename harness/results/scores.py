"""The tables of a task's outer fits: summary, cohorts, metrics, predictions and splits."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from harness.results.breakdowns import RunScorer, breakdown_tables
from harness.results.columns import MODEL, RUN_TABLES
from harness.results.diagnostics import of_kind
from harness.results.task_results import ModelResults, TaskResults
from harness.results.uncertainty import Uncertainty


def summary_table(uncertainty: Uncertainty, only: list[ModelResults] | None = None) -> pd.DataFrame:
    models, found = only or list(uncertainty.task.models.values()), {}
    for name, metric in uncertainty.task.plan.outcome.metrics.items():
        scores = uncertainty.scores(metric, models)
        found[name] = list(zip(scores.mean, *uncertainty.intervals(metric, models, scores), scores.splits, strict=True))
    rows = [(*model.name, name, *found[name][row], model.failed) for row, model in enumerate(models) for name in found]
    return RUN_TABLES["summary"].of_rows(rows)


def cohort_table(uncertainty: Uncertainty) -> pd.DataFrame:
    """Every model's scores in each cohort that was left out, with intervals for that cohort alone."""
    task, rows = uncertainty.task, []
    for split, cohort in enumerate(task.plan.resampler.cohort_names, 1):
        for name, metric in task.plan.outcome.metrics.items():
            for model, *score in zip(task.models.values(), *uncertainty.within_split(metric, split), strict=True):
                rows.append((*model.name, cohort, len(task.folds[split].test), name, *score))
    return RUN_TABLES["cohorts"].of_rows(rows)


def metrics_table(task: TaskResults) -> pd.DataFrame:
    scores = {name: task.scores(name) for name in task.plan.outcome.metrics}
    fits = [(results, split) for results in task.models.values() for split in results.packed]
    table = pd.DataFrame([(*results.name, split) for results, split in fits], columns=[*MODEL, "split"])
    values = [by_model[results][split - 1] for results, split in fits for by_model in scores.values()]
    return table.merge(pd.DataFrame({"metric": list(scores)}), how="cross").assign(value=values)


def predictions_table(task: TaskResults) -> pd.DataFrame:
    outcome = task.plan.outcome
    fits = [(results, split) for results in task.models.values() for split in results.packed]
    tested = [task.folds[split].test for _, split in fits]
    rows = np.concatenate(tested)
    table = pd.DataFrame([(*results.name, split) for results, split in fits], columns=[*MODEL, "split"])
    table = table.take(np.repeat(np.arange(len(fits)), [len(test) for test in tested])).reset_index(drop=True)
    table["sample"] = np.array(task.plan.data.task.samples, dtype=object)[rows]
    if (groups := task.plan.data.task.groups) is not None:
        table["group"] = groups[rows]
    parts = [task.truths[split].prediction_columns(results.prediction(split)) for results, split in fits]
    predicted = {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}
    return pd.concat([table, pd.DataFrame({**outcome.take(rows).truth_columns(), **predicted})], axis=1)


def diagnostic_tables(task: TaskResults, models: list[ModelResults]) -> Iterator[tuple[str, pd.DataFrame]]:
    """The further tables about these models, with the name of their folder."""
    outcome = task.plan.outcome
    yield from breakdown_tables(outcome, RunScorer(task, models), task.plan.data.task.subgroups).items()
    for results in models:
        scored = [(task.truths[split], results.prediction(split)) for split in results.packed]
        for name, table in of_kind(outcome.kind).split_tables(list(task.truths.values()), scored).items():
            yield name, table.assign(**dict(zip(MODEL, results.name, strict=True)))[[*MODEL, *table]]


def threshold_table(task: TaskResults) -> pd.DataFrame:
    """Empty unless a sensitivity or specificity was asked for."""
    return pd.DataFrame(
        {**dict(zip(MODEL, results.name, strict=True)), "split": split, **point}
        for results in task.models.values()
        for split, point in results.operating_points.items()
    )


def splits_table(task: TaskResults) -> pd.DataFrame:
    samples = task.plan.data.task.samples
    rows = [
        (split, samples[row], role)
        for split, fold in task.folds.items()
        for role, members in (("train", fold.train), ("test", fold.test))
        for row in members
    ]
    return RUN_TABLES["splits"].of_rows(rows)
