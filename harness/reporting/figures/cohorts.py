"""The forest plot of the cohorts that were left out in turn."""

from collections.abc import Iterator

import pandas as pd

from harness.options import BASELINE
from harness.outcomes import KINDS, METRICS
from harness.reporting import drawing, words
from harness.reporting.drawing import GREY, INK, MOST_ROWS, Figure, axis_title, cut_note
from harness.reporting.task import TaskView

_MEAN = "mean of the cohorts"


def forest_plots(task: TaskView) -> Iterator[Figure]:
    """For the task's metric and one more, as a model can order a cohort's samples well and still call them wrongly."""
    if task.cohorts.empty or not task.leaders:
        return
    second = next(name for name in KINDS[task.record.outcome].outcome.shown_metrics if name != task.metric.name)
    for name, stem in ((task.metric.name, "cohorts"), (second, f"cohorts_{second}")):
        cohorts, means = (rows[rows["metric"] == name] for rows in (task.cohorts, task.rows("summary")))
        if name == task.metric.name:  # The leaderboard has the interval that the first box quotes.
            means = task.board
        scores, mean = (rows[rows["label"] == task.leaders[0]] for rows in (cohorts, means))
        last = mean.assign(cohort=_MEAN, samples=scores.dropna(subset="value")["samples"].sum(), value=mean["mean"])
        table = pd.concat([scores.head(MOST_ROWS), last])[["label", "cohort", "samples", "value", "ci_low", "ci_high"]]
        rows = [f"{row.cohort} (n = {row.samples:,})" for row in table.itertuples()]
        axes, shown = drawing.row_panel(rows, axis_title(METRICS[name])), table.iloc[:-1]
        drawing.intervals(axes, shown["value"], shown["ci_low"], shown["ci_high"])
        axes.hlines(len(shown), mean["ci_low"], mean["ci_high"], color=INK)
        axes.plot(mean["mean"], [len(shown)], "D", color=INK, markersize=7)
        for value in means[means["label"] == BASELINE]["mean"].dropna().head(1):
            axes.axvline(value, color=GREY, linestyle="--", linewidth=0.8)
        drawing.annotate_rows(
            axes, (words.number(value).replace(words.MISSING, "undefined") for value in table["value"])
        )
        caption = (
            f"{task.leaders[0]}, trained on the other cohorts and tested on each, with 95% intervals. That of the mean "
            f"allows for the variation between cohorts. The dashed line is the baseline.{cut_note(len(scores))}"
        )
        yield Figure(stem, f"{words.capitalised(METRICS[name].title)} in each cohort", caption, table, axes)
