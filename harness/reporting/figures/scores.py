"""Figures of one task's scores: by model, split, metric and time."""

from collections.abc import Iterator

import numpy as np

from harness.options import BASELINE
from harness.outcomes import METRICS
from harness.reporting import drawing
from harness.reporting.drawing import BLUE, GREY, INK, MOST_ROWS, PALE, RED, Figure, axis_title, cut_note
from harness.reporting.task import TaskView
from harness.results.columns import NAME

LEAST_SECONDS = 1e-3


def scores(task: TaskView) -> Iterator[Figure]:
    shown = task.shown
    if shown.empty:
        return
    rows = [f"{row.label} [{row.failed} failed]" if row.failed else row.label for row in shown.itertuples()]
    axes = drawing.row_panel(rows, axis_title(task.metric))
    is_baseline = shown["algorithm"] == BASELINE
    for value in shown["mean"][is_baseline]:
        axes.axvline(value, color=GREY, linestyle="--", linewidth=0.8)
    colours = np.select([is_baseline, shown["failed"] > 0], [INK, RED], BLUE)
    drawing.intervals(axes, shown["mean"], shown["ci_low"], shown["ci_high"], colours)
    caption = "The mean over the splits, with its 95% interval. The dashed line is the baseline."
    table = shown[["label", *NAME, "mean", "ci_low", "ci_high", "splits", "failed"]]
    yield Figure("scores", "Mean scores", caption + cut_note(len(task.board)), table, axes)


def ranks(task: TaskView) -> Iterator[Figure]:
    complete = task.board.query("failed == 0").dropna(subset="mean")["label"]
    by_split = (task.metric.sign * task.scores[complete].dropna()).round(12).rank(axis=1, ascending=False)
    if len(by_split) < 2 or len(complete) < 3:
        return
    table = by_split.quantile([0, 0.25, 0.75, 1]).T.set_axis(["best", "quartile_1", "quartile_3", "worst"], axis=1)
    table = table.assign(mean_rank=by_split.mean()).sort_values("mean_rank", kind="stable").head(MOST_ROWS)
    axes = drawing.row_panel(table.index, "rank within a split (1 is best)")
    axes.hlines(range(len(table)), table["quartile_1"], table["quartile_3"], color=PALE, linewidth=7, zorder=1)
    drawing.intervals(axes, table["mean_rank"], table["best"], table["worst"])
    axes.locator_params(axis="x", integer=True)
    caption = f"Each model's mean rank over {len(by_split)} shared splits, with the middle half and the full range."
    yield Figure("ranks", "Ranks within splits", caption + cut_note(len(complete)), table.reset_index(), axes)


def metric_ranks(task: TaskView) -> Iterator[Figure]:
    means = task.means.loc[task.board.query("failed == 0")["label"]].dropna(axis=1, how="all")
    if len(means) < 3 or means.shape[1] < 2:
        return
    # These four are one minus another metric, and would only repeat its ranks.
    means = means.drop(columns=list({"mmce", "fdr", "fnr", "fpr"} - {task.metric.name}), errors="ignore")
    signs = [METRICS[name].sign for name in means]
    table = (means * signs).round(12).rank(ascending=False, method="min").head(MOST_ROWS)
    titled = table.rename(columns=lambda name: METRICS[name].title)
    axes = drawing.heat_map(titled, "rank (1 is best)", (1, len(means)), ".0f", more_is_darker=False)
    caption = "Whether the order of the models depends on the metric. Darker is better, and grey is undefined."
    yield Figure("metric_ranks", "Ranks across metrics", caption + cut_note(len(means)), table.reset_index(), axes)


def score_against_time(task: TaskView) -> Iterator[Figure]:
    table = task.lineup.assign(seconds=task.lineup["label"].map(task.seconds)).dropna(subset="seconds")
    if len(table) < 2:
        return
    table = table[["label", "place", "mean", "seconds"]]
    drawn = table.assign(seconds=table["seconds"].clip(lower=LEAST_SECONDS))
    axes = drawing.panel("seconds for a split (log scale)", axis_title(task.metric))
    others = drawn[~drawn["label"].isin(task.leaders)]
    axes.plot(others["seconds"], others["mean"], "o", color=GREY, markersize=3.5)
    drawing.lines(
        axes, drawn.drop(others.index), "seconds", "mean", task.leaders, markers=True, linestyle="", markersize=7
    )
    drawing.log_axis(axes, drawn["seconds"])
    axes.margins(y=0.08)
    for row in others[others["seconds"] < drawn["seconds"].cummin().shift().loc[others.index]].itertuples():
        axes.annotate(
            f"#{row.place}",
            (row.seconds, row.mean),
            (-4, 0),
            textcoords="offset points",
            ha="right",
            va="center",
            size=8,
        )
    caption = "The median time to tune, rank, train and predict, on one core."
    if len(others):
        caption += " Grey models that are quicker than all better ones carry their place in the leaderboard."
    yield Figure("time", "Score against time", caption, table, axes)
