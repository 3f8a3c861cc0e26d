"""Figures of what the study's choices were worth: clinical predictors, tuning, selection and the ranker."""

from collections.abc import Iterator

import pandas as pd

from harness.reporting import drawing
from harness.reporting.drawing import GREY, MOST_ROWS, Figure, axis_title, cut_note
from harness.reporting.task import LEADERS, TaskGroup, TaskView

# Each gain in words, and what a model is compared with.
_GAINS = {
    "clinical": ("adding clinical predictors", "on genes alone"),
    "genes": ("adding genes", "on clinical predictors alone"),
    "tuning": ("tuning", "untuned"),
    "selection": ("selecting features", "on all features"),
}


def gains(group: TaskGroup) -> Iterator[Figure]:
    metric, columns = group.metric, ["task", "label", "without", "difference", "ci_low", "ci_high", "splits"]
    for name, (title, counterpart) in _GAINS.items():
        table = group.rows("gains").rename(columns={"other": "without"})
        table = table[table["gain"] == name][columns].dropna(subset="difference")
        if table.empty:
            continue
        order = (-metric.sign * table.groupby("label")["difference"].mean()).sort_values(kind="stable").index
        table = table.set_index("label").loc[order].reset_index()
        shown = table[table["label"].isin(_both_ends(order))]
        x_title, caption = axis_title(metric, "change in "), f"Each model against the same learner {counterpart}"
        if len(group.tasks) == 1:
            axes = drawing.row_panel(shown["label"], x_title)
            drawing.intervals(axes, shown["difference"], shown["ci_low"], shown["ci_high"])
            caption += ", on shared splits, with a 95% interval."
        else:
            axes = drawing.strips(shown.set_index("label")["difference"], x_title)
            caption += ": a tick for each task, and a dot at their mean."
        axes.axvline(0, color=GREY, linewidth=1)
        if len(order) > MOST_ROWS:
            caption += f" Of {len(order):,} models, the {MOST_ROWS // 2} at each end are shown."
        yield Figure(f"gain_{name}", f"The gain from {title}", caption, table, axes)


def ranker_by_learner(group: TaskGroup) -> Iterator[Figure]:
    rows = pd.concat(task.learners for task in group.tasks)
    rows = rows[rows["analysis"].isin(rows[rows["ranker"] != ""]["analysis"])]
    rows["learner"] = group.labels(rows.assign(ranker="")) if rows["analysis"].nunique() > 1 else rows["algorithm"]
    cells = rows.query("failed == 0").groupby(["learner", "ranker"])["mean"]
    table = cells.mean()[cells.count() == rows["task"].nunique()]
    if table.empty or min((table := table.unstack()).shape) < 2:
        return
    signed = -group.metric.sign * table
    table = table.loc[
        signed.mean(axis=1).sort_values(kind="stable").index, signed.mean().sort_values(kind="stable").index
    ]
    table = table.rename(columns={"": "all features"})
    shown = table.head(MOST_ROWS)
    limits = (shown.min(axis=None), shown.max(axis=None))
    axes = drawing.heat_map(
        shown,
        axis_title(group.metric),
        limits,
        ".2f" if limits[1] - limits[0] > 0.1 else ".3f",
        group.metric.higher_is_better,
    )
    over = "splits" if len(group.tasks) == 1 else "tasks"
    caption = f"The mean score over the {over}. Darker is better, and grey failed or did not run.{cut_note(len(table))}"
    yield Figure("ranker_learner", "Ranker by learner", caption, table.reset_index(), axes)


def inner_loop(task: TaskView) -> Iterator[Figure]:
    names = [
        name for name, analysis in task.analyses.items() if analysis.nested and analysis.metric == task.metric.name
    ]
    if names:
        rows = task.task_table("tuning")
        rows = rows[rows["analysis"].isin(names)].dropna(subset="inner_score")
        yield from _settings(task, rows)
        yield from _feature_counts(task, rows)


def _settings(task: TaskView, rows: pd.DataFrame) -> Iterator[Figure]:
    table = rows.groupby(["label", "parameters"], sort=False)["inner_score"].mean().reset_index()
    table = table[table.duplicated("label", keep=False)]
    if labels := list(table["label"].unique()):
        values = table[table["label"].isin(labels[:MOST_ROWS])].set_index("label")["inner_score"]
        axes = drawing.strips(values, axis_title(task.metric, "inner "))
        caption = (
            "A tick for each setting's mean score in the inner loop, and a dot at their mean. A wide row needs tuning."
        )
        yield Figure("settings", "Spread across parameter settings", caption + cut_note(len(labels)), table, axes)


def _feature_counts(task: TaskView, rows: pd.DataFrame) -> Iterator[Figure]:
    table = rows[rows["ranker"] != ""].groupby(["ranker", "num_features"])["inner_score"].mean().reset_index()
    if table["num_features"].nunique() < 2:
        return
    rankers = list(rows[rows["ranker"] != ""]["ranker"].unique())  # in the order of the leaderboard
    named = rankers[:LEADERS]
    axes = drawing.panel("number of features (log scale)", axis_title(task.metric, "inner "))
    drawing.lines(
        axes, table, "num_features", "inner_score", named, by="ranker", markers=table["num_features"].nunique() <= 12
    )
    drawing.log_axis(axes, table["num_features"])
    caption = "Each ranker's score in the inner loop, averaged over splits, learners and settings."
    caption += f" The best {LEADERS} are named." if len(rankers) > LEADERS else ""
    yield Figure("num_features", "Score against the number of features", caption, table, axes)


def _both_ends(order: pd.Index) -> list[str]:
    return [*order[: MOST_ROWS // 2], *order[-MOST_ROWS // 2 :]]
