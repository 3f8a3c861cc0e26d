"""Figures over many tasks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from harness.options import BASELINE
from harness.reporting import drawing
from harness.reporting.drawing import GREY, Figure
from harness.reporting.figures.scores import LEAST_SECONDS, cut_note
from harness.reporting.task import LEADERS, MOST_ROWS, TaskGroup
from harness.results.across import signed_scores


def all_figures(group: TaskGroup) -> Iterator[Figure]:
    if group.standings is None:
        return
    by_task = signed_scores(group.run.table("summary"), [task.name for task in group.tasks], group.metric.name)
    by_task.index = pd.Index(group.labels(by_task.index.to_frame()), name="label")
    if sorted(by_task.index) != sorted(group.standings["label"]):
        raise group.run.damaged("mean_ranks.tsv", "its rows do not match summary.tsv")
    by_task = by_task.loc[group.standings["label"]]
    yield _mean_ranks(by_task)
    yield _wins(group, by_task)
    yield from _relative(group, by_task)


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
    measures = {"shortfall": (by_task.max() - by_task).loc[seconds.index], "time": seconds / seconds.min()}
    table = pd.DataFrame(
        {
            f"{name}_{how}": values.agg(how, axis=1)
            for name, values in measures.items()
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
