"""Figures over many tasks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from harness.options import BASELINE
from harness.reporting import drawing
from harness.reporting.drawing import BLUE, GREY, INK, MOST_ROWS, Figure, cut_note
from harness.reporting.figures.scores import LEAST_SECONDS
from harness.reporting.task import LEADERS, TaskGroup
from harness.reporting.words import p_clause
from harness.results.across import signed_scores

_IN_THE_OUTCOMES_UNITS = ("rmse", "mae")


def main_figures(group: TaskGroup, standings: pd.DataFrame) -> Iterator[Figure]:
    yield _heat_map(group, _by_task(group, standings))


def further_figures(group: TaskGroup, standings: pd.DataFrame) -> Iterator[Figure]:
    by_task = _by_task(group, standings)
    yield _mean_ranks(by_task)
    yield from _critical_difference(group, standings)
    yield _wins(group, by_task)
    yield from _relative(group, by_task)


def _by_task(group: TaskGroup, standings: pd.DataFrame) -> pd.DataFrame:
    """Labels x tasks, signed so that larger is better."""
    by_task = signed_scores(group.run.table("summary"), [task.name for task in group.tasks], group.metric.name)
    by_task.index = pd.Index(group.labels(by_task.index.to_frame()), name="label")
    if sorted(by_task.index) != sorted(standings["label"]):
        raise group.run.damaged("mean_ranks.tsv", "its rows do not match summary.tsv")
    return by_task.loc[standings["label"]]


def _critical_difference(group: TaskGroup, standings: pd.DataFrame) -> Iterator[Figure]:
    """Demšar's diagram, with all names on one side, as they can be long."""
    for difference, p_value in group.friedman[["critical_difference", "p_value"]].dropna().to_numpy():
        learners = standings.dropna(subset="dataset_rank").sort_values("dataset_rank", kind="stable")
        table = learners[["label", "dataset_rank"]].head(MOST_ROWS).assign(critical_difference=difference)
        ranks = table["dataset_rank"].to_numpy()
        last_alike = ranks.searchsorted(ranks + difference, side="right") - 1
        # A bar joins two or more learners, and is left out if it lies within an earlier one.
        cliques = [
            (first, last)
            for first, last in enumerate(last_alike)
            if last > max(first, last_alike[:first].max(initial=0))
        ]
        names = ["critical difference", *[""] * len(cliques), *table["label"]]
        axes = drawing.row_panel(names, "mean rank over the datasets (1 is best)")
        rows = np.arange(len(ranks)) + len(cliques) + 1
        axes.plot([1, 1 + difference], [0, 0], "|-", color=INK, markersize=7)
        for row, (first, last) in enumerate(cliques, 1):
            axes.plot(ranks[[first, last]], [row, row], color=INK, linewidth=4, solid_capstyle="round")
        axes.vlines(ranks, 0.6, rows, color=BLUE, linewidth=0.7)
        axes.plot(ranks, rows, "o", color=BLUE)
        caption = (
            f"For papers that ask for it (Friedman's {p_clause(p_value)}). A thick bar joins learners whose mean ranks "
            f"are within Nemenyi's critical difference of {difference:.2f}. A bar is no verdict: it depends on which "
            f"other learners ran, so the verdicts come from Wilcoxon's test.{cut_note(len(learners))}"
        )
        yield Figure("critical_difference", "Critical-difference diagram", caption, table, axes)


def _heat_map(group: TaskGroup, by_task: pd.DataFrame) -> Figure:
    metric, scores = group.metric, (group.metric.sign * by_task).where(np.isfinite(by_task))

    def fitted(table: pd.DataFrame) -> pd.DataFrame:
        return (table.T if len(table.columns) > len(table) else table).iloc[:MOST_ROWS, :MOST_ROWS]

    if metric.name in _IN_THE_OUTCOMES_UNITS:
        ranks = by_task.rank(ascending=False).where(scores.notna())
        axes = drawing.heat_map(
            fitted(ranks),
            "rank within the task",
            (1, len(by_task)),
            ".2f",
            more_is_darker=False,
            written=fitted(scores),
        )
        caption = f"Each task's {metric.title} has its own units, so the shade is the rank within the task."
    else:
        limits = (scores.min(axis=None), scores.max(axis=None))
        axes = drawing.heat_map(fitted(scores), metric.title, limits, ".2f", more_is_darker=metric.higher_is_better)
        caption = f"The mean {metric.title}."
    caption += f" Darker is better, and grey failed.{cut_note(max(by_task.shape))}"
    return Figure("heat_map", "Each model in each task", caption, scores.reset_index(), axes)


def _mean_ranks(by_task: pd.DataFrame) -> Figure:
    ranks = by_task.rank(ascending=False)
    axes = drawing.strips(ranks.head(MOST_ROWS).stack().droplevel("task"), "rank within a task (1 is best)")
    axes.locator_params(axis="x", integer=True)
    caption = f"A tick for each rank that a model took in some task, and a dot at its mean rank.{cut_note(len(ranks))}"
    return Figure("mean_ranks", "Mean ranks", caption, ranks.stack().rename("rank").reset_index(), axes)


def _wins(group: TaskGroup, by_task: pd.DataFrame) -> Figure:
    rows, labels = group.rows("wins"), by_task.index[:MOST_ROWS]
    wins = (rows["wins"] + rows["ties"] / 2).groupby([rows["label"], rows["other"]]).first()
    table = wins.unstack().reindex(index=labels, columns=labels)
    axes = drawing.square_map(table, f"tasks won, of {by_task.shape[1]}", (0, by_task.shape[1]), "g")
    caption = f"The tasks in which the row's model beats the column's. A tie counts half.{cut_note(len(by_task))}"
    return Figure("wins", "Win matrix", caption, table.reset_index(), axes)


def _relative(group: TaskGroup, by_task: pd.DataFrame) -> Iterator[Figure]:
    """The baseline takes no time worth measuring, so times are relative to the quickest learner."""
    timings = group.run.table("timings")
    seconds = timings.filter(like="_seconds").sum(axis=1).groupby([np.array(group.labels(timings)), timings["task"]])
    seconds = seconds.median().unstack().reindex_like(by_task).drop(BASELINE, errors="ignore").dropna(how="all")
    if len(seconds) < 2:
        return
    seconds = seconds.clip(lower=LEAST_SECONDS)
    relative = {"shortfall": (by_task.max() - by_task).loc[seconds.index], "time": seconds / seconds.min()}
    table = pd.DataFrame(
        {
            f"{name}_{how}": values.agg(how, axis=1)
            for name, values in relative.items()
            for how in ("median", "min", "max")
        }
    ).reset_index()
    named, others = table.head(LEADERS), table.iloc[LEADERS:]
    axes = drawing.panel("times as slow as the quickest (log scale)", f"{group.metric.title} behind the best")
    axes.plot(others["time_median"], others["shortfall_median"], "o", color=GREY, markersize=3.5)
    bars: dict[str, Any] = {"colors": drawing.COLOURS[: len(named)], "linewidth": 0.7}
    axes.hlines(named["shortfall_median"], named["time_min"], named["time_max"], **bars)
    axes.vlines(named["time_median"], named["shortfall_min"], named["shortfall_max"], **bars)
    drawing.lines(
        axes, named, "time_median", "shortfall_median", list(named["label"]), markers=True, linestyle="", markersize=7
    )
    drawing.log_axis(axes, pd.concat([table["time_median"], named["time_min"], named["time_max"]]))
    caption = "Medians over the tasks; the lower left is best. The leading models have bars from least to most."
    yield Figure("relative", "Relative score against relative time", caption, table, axes)
