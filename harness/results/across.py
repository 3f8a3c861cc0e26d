"""Comparisons across tasks: mean ranks, wins and, with enough datasets, tests. Each metric's tasks go together."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from harness.options import BASELINE
from harness.outcomes import METRICS
from harness.results.columns import NAME, OTHER, RUN_TABLES
from harness.results.intervals import LEVEL
from harness.results.record import TaskRecord
from harness.results.significance import NOT_TESTED, holm, verdicts

LEAST_DATASETS = 6  # with fewer, no signed-rank p-value can be under 0.05
MOST_IN_WINS = 100
_JUST_BELOW = 1e-9


class Name(NamedTuple):
    analysis: str
    algorithm: str
    ranker: str


def tasks_by_metric(tasks: Mapping[str, TaskRecord]) -> dict[str, list[str]]:
    """From the tasks of the run's record: each metric that two or more of them are judged by, with their names."""
    groups: dict[str, list[str]] = {}
    for name, task in tasks.items():
        groups.setdefault(task.metric, []).append(name)
    return {metric: names for metric, names in groups.items() if len(names) > 1}


def signed_scores(summary: pd.DataFrame, tasks: list[str], metric: str) -> pd.DataFrame:
    """Models x tasks, larger is better, for the models that every task has.

    A model with a failed split or no score is put just below the task's worst score. A task with no score is left out.
    """
    rows = summary[(summary["metric"] == metric) & summary["task"].isin(tasks)]
    rows = rows[rows.groupby(NAME)["task"].transform("size") == len(tasks)]
    first_analysis = rows["analysis"].iloc[0] if len(rows) else None
    rows = rows[(rows["algorithm"] != BASELINE) | (rows["analysis"] == first_analysis)]
    rows = rows.assign(signed=METRICS[metric].sign * rows["mean"])
    table = rows.pivot(index=NAME, columns="task", values="signed").reindex(columns=tasks).dropna(axis=1, how="all")
    failed = rows.pivot(index=NAME, columns="task", values="failed").reindex_like(table) > 0
    return table.mask(failed).fillna(table.min() - _JUST_BELOW).round(12)


def across_tables(
    summary: pd.DataFrame, tasks: Mapping[str, TaskRecord], control: str
) -> Iterator[tuple[str, pd.DataFrame]]:
    """File names, with the rows to add to them."""
    for metric, names in tasks_by_metric(tasks).items():
        by_task = signed_scores(summary, names, metric)
        if min(by_task.shape) < 2:
            continue
        ranks = by_task.rank(ascending=False)
        mean_ranks = ranks.mean(axis=1).sort_values(kind="stable")
        by_task, dataset_of = by_task.loc[mean_ranks.index], {name: tasks[name].dataset for name in by_task}
        by_dataset = by_task.T.groupby(dataset_of).mean().T.round(12)
        # That learners beat the baseline is no news, and would be enough to pass Friedman's test.
        of_learners = by_dataset.drop(BASELINE, level="algorithm", errors="ignore")
        table = _against_control(by_task, by_dataset, control, METRICS[metric].sign)
        table.insert(len(NAME), "mean_rank", mean_ranks.to_numpy())
        table.insert(len(NAME), "metric", metric)
        dataset_ranks = of_learners.rank(ascending=False).mean(axis=1).reindex(by_task.index)
        table["dataset_rank"] = dataset_ranks.to_numpy()
        to_best = _signed_rank_tests((by_dataset - by_dataset.iloc[0]).iloc[1:]).reindex(by_task.index)
        table["p_holm_best"] = to_best["p_holm"].to_numpy()
        table["verdict_best"] = to_best["verdict"].fillna(NOT_TESTED).to_numpy()
        yield "mean_ranks.tsv", table
        yield "wins.tsv", _wins(by_task.head(MOST_IN_WINS), metric)
        cells = ranks.stack().rename("rank").reset_index().merge(summary[summary["metric"] == metric])
        yield (
            "task_scores.tsv",
            cells.assign(dataset=cells["task"].map(dataset_of))[list(RUN_TABLES["task_scores"].columns)],
        )
        if len(friedman := _friedman(of_learners, metric)):
            yield "friedman.tsv", friedman


def _friedman(by_dataset: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One row with Friedman's test and Nemenyi's critical difference, or none if there is too little to test."""
    models, datasets = by_dataset.shape
    if datasets < LEAST_DATASETS or models < 3 or (by_dataset.nunique() == 1).all():
        return RUN_TABLES["friedman"].of_rows()
    from scipy import stats

    # CD = q sqrt(k (k + 1) / (12 N)), with q from the studentized range (Demšar 2006).
    spread = math.sqrt(models * (models + 1) / (12 * datasets))
    critical = stats.studentized_range.isf(LEVEL, models, math.inf) * spread
    return RUN_TABLES["friedman"].of_rows(
        [(metric, models, datasets, *stats.friedmanchisquare(*by_dataset.to_numpy()), critical)]
    )


def _against_control(by_task: pd.DataFrame, by_dataset: pd.DataFrame, control: str, sign: int) -> pd.DataFrame:
    names = [Name(*name) for name in by_task.index]
    references = [_reference(name, names, control) for name in names]
    differences, dataset_differences = (table - table.loc[references].to_numpy() for table in (by_task, by_dataset))
    is_compared = [name != reference for name, reference in zip(names, references, strict=True)]
    tests = _signed_rank_tests(dataset_differences[is_compared]).reindex(by_task.index)
    return by_task.index.to_frame(index=False).assign(
        tasks=by_task.shape[1],
        datasets=by_dataset.shape[1],
        **dict(zip(OTHER, zip(*references, strict=True), strict=True)),
        **_tally(differences.round(12).to_numpy()),
        median_difference=sign * np.median(dataset_differences.round(12), axis=1) + 0.0,
        p_value=tests["p_value"].to_numpy(),
        p_holm=tests["p_holm"].to_numpy(),
        verdict=tests["verdict"].fillna(NOT_TESTED).to_numpy(),
    )


def _reference(model: Name, others: list[Name], control: str) -> Name:
    """What a model is compared with, whatever the results.

    If the control is a ranker, that is the same learner behind it. If it is a learner, one of its models serves all:
    the first by name that has no ranker.
    """
    if behind_control := [other for other in others if other.ranker == control]:
        return min(
            behind_control,
            key=lambda other: (other.algorithm != model.algorithm, other.analysis != model.analysis, other),
        )
    return min(
        others, key=lambda other: (other.algorithm != control, other.algorithm != BASELINE, bool(other.ranker), other)
    )


def _signed_rank_tests(differences: pd.DataFrame) -> pd.DataFrame:
    """Wilcoxon's test of each row of models x datasets, with Holm's adjustment. It gives every verdict across tasks.

    Unlike Nemenyi's, its result for two models does not depend on which others ran (Benavoli et al. 2016).
    """
    values = differences.round(12).to_numpy()
    p_values = np.array([_wilcoxon(row) if len(row) >= LEAST_DATASETS else np.nan for row in values])
    adjusted, medians = holm(p_values), np.median(values, axis=1)
    leads = np.where(medians, medians, values.mean(axis=1))
    return pd.DataFrame(
        {"p_value": p_values, "p_holm": adjusted, "verdict": verdicts(leads, adjusted)}, differences.index
    )


def _wilcoxon(differences: np.ndarray) -> float:
    from scipy import stats

    return float(stats.wilcoxon(differences[differences != 0]).pvalue) if differences.any() else 1.0


def _wins(by_task: pd.DataFrame, metric: str) -> pd.DataFrame:
    names, values = by_task.index.to_frame(index=False), by_task.to_numpy()
    first, second = np.nonzero(~np.eye(len(values), dtype=bool))
    sides = [names.take(first), names.take(second).set_axis(OTHER, axis=1)]
    pairs = pd.concat([side.reset_index(drop=True) for side in sides], axis=1)
    return pairs.assign(metric=metric, **_tally(values[first] - values[second]))


def _tally(differences: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "wins": (differences > 0).sum(axis=1),
        "ties": (differences == 0).sum(axis=1),
        "losses": (differences < 0).sum(axis=1),
    }
