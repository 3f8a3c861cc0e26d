"""The page's tables."""

import math

import pandas as pd

from harness.options import BASELINE
from harness.outcomes import KINDS, METRICS
from harness.reporting import words
from harness.reporting.folder import RunFolder
from harness.reporting.listing import Cell, Listing, counts, intervals, numbers, texts
from harness.reporting.task import TaskView
from harness.results.columns import NAME

_MOST_FAILURES = 50


def leaderboard(task: TaskView, most: int) -> Listing:
    board = task.board[(task.board["place"] <= most) | (task.board["algorithm"] == BASELINE)]
    metric, labels = task.metric, board["label"]
    columns = {"#": counts(board["place"]), **_names(board)}
    columns[words.capitalised(metric.title)] = numbers(board["mean"])
    columns["95% interval"] = intervals(board["ci_low"], board["ci_high"])
    for against in ("best", "baseline", "control", "clinical"):
        if (p_values := task.comparisons(against)["p_adjusted"].reindex(labels)).notna().any():
            columns[f"p against {against}"] = numbers(p_values, words.p_value)
    for name in [name for name in KINDS[task.record.outcome].outcome.shown_metrics if name != metric.name][:2]:
        columns[words.capitalised(METRICS[name].title)] = numbers(task.means[name].loc[labels])
    columns["Seconds a split"] = numbers(
        task.seconds.reindex(labels), lambda value: f"{value:,.{3 if value < 1 else 1}f}"
    )
    columns["Splits"] = counts(board["splits"])
    if board["failed"].any():
        columns["Failed"] = counts(board["failed"])
    note = (
        f"Means over the splits; {'higher' if metric.higher_is_better else 'lower'} {metric.title} is better. "
        "Intervals and p-values allow for the overlap of splits, the best model's interval for its being picked, "
        "and each column of p-values for their number."
    )
    if len(board) < len(task.board):
        note += f" summary.tsv has all {len(task.board):,} models."
    is_winner = [task.winner is not None and label == task.winner["label"] for label in labels]
    return Listing(columns, note, is_winner.index(True) if any(is_winner) else None)


def permutations(task: TaskView, most: int) -> Listing | None:
    if not task.run.record.permutations:
        return None
    rows = task.rows("permutations").head(most)
    columns = {
        **_names(rows),
        "Metric": texts(rows["metric"]),
        "Observed": numbers(rows["observed"]),
        "Mean on shuffles": numbers(rows["null_mean"]),
        "p": numbers(rows["p_value"], words.p_value),
        "Adjusted p": numbers(rows["p_adjusted"], words.p_value),
    }
    count = task.run.record.permutations
    note = (
        f"Ranking, tuning and fitting were repeated on shuffled outcomes. With {count:,} of them, the smallest "
        f"possible p is {1 / (count + 1):.2g}. Adjusted p counts the shuffles on which any model did as well."
    )
    return Listing(columns, note)


def standings(rows: pd.DataFrame) -> Listing:
    columns = {"#": counts(range(1, len(rows) + 1)), **_names(rows)}
    columns["Mean rank"] = numbers(rows["mean_rank"], "{:.1f}".format)
    is_control = rows["label"] == rows["other"]
    columns |= {name.title(): counts(rows[name].mask(is_control)) for name in ("wins", "ties", "losses")}
    controls = rows["other"].unique()
    control = f"the control, {controls[0]}" if len(controls) == 1 else "the same learner with the control's ranker"
    note = f"Wins, ties and losses are against {control}."
    if rows["p_holm"].notna().any():
        columns["Adjusted p"] = numbers(rows["p_holm"], words.p_value)
        note += " So is Wilcoxon's signed-rank test over the datasets, with Holm's adjustment."
    return Listing(columns, note)


def overview(tasks: list[TaskView]) -> Listing:
    """A row for each task."""
    blank = pd.Series(
        {
            "label": "",
            "apparent": math.nan,
            "corrected": math.nan,
            "ci_low": math.nan,
            "ci_high": math.nan,
            "beats_baseline": "",
        }
    )
    winners = [blank if task.winner is None else task.winner for task in tasks]
    # A corrected score estimates the act of picking, and would mislead beside the baseline's name.
    scores = [blank if winner["label"] == BASELINE else winner for winner in winners]
    columns = {
        "Task": [Cell(task.name, link=f"#task-{number}") for number, task in enumerate(tasks, 1)],
        "Samples": counts(task.record.samples for task in tasks),
        "Best model": texts(winner["label"] or "none" for winner in winners),
        "Metric": texts(task.metric.title for task in tasks),
        "Mean score": numbers(winner["apparent"] for winner in winners),
        "Corrected score": numbers(winner["corrected"] for winner in scores),
        "95% interval": intervals((winner["ci_low"] for winner in scores), (winner["ci_high"] for winner in scores)),
        "Beats the baseline": texts(winner["beats_baseline"] for winner in winners),
    }
    return Listing(columns, "Each task is judged alone, with no adjustment for the number of tasks.")


def failures(run: RunFolder) -> Listing | None:
    """Identical failures once, with a count."""
    times = run.table("failures").groupby(["algorithm", "ranker", "status", "message"]).size()
    if times.empty:
        return None
    rows = times.sort_values(ascending=False, kind="stable").head(_MOST_FAILURES).reset_index(name="count")
    columns = {
        **_names(rows.assign(analysis="")),
        "Times": counts(rows["count"]),
        "Status": texts(rows["status"]),
        "Message": texts(rows["message"].str[:300]),
    }
    more = f"These are the commonest of {len(times):,} kinds. " if len(times) > len(rows) else ""
    return Listing(columns, f"{more}failures.tsv has each failure with its log.")


def fit_warnings(run: RunFolder) -> Listing | None:
    """Each model's warnings, with the fits that gave them in all tasks."""
    fits = run.table("fit_warnings").groupby([*NAME, "warning"])["fits"].sum()
    if fits.empty:
        return None
    rows = fits.sort_values(ascending=False, kind="stable").head(_MOST_FAILURES).reset_index()
    columns = {**_names(rows), "Fits": counts(rows["fits"]), "Warning": texts(rows["warning"].str[:300])}
    return Listing(columns, "These fits were scored like any other. fit_warnings.tsv lists all warnings by task.")


def _names(table: pd.DataFrame) -> dict[str, list[Cell]]:
    """The analysis and the ranker, only where they say something."""
    is_learner = table["algorithm"] != BASELINE
    wanted = (table["analysis"][is_learner].nunique() > 1, True, (table["ranker"] != "").any())
    table = table.assign(analysis=table["analysis"].where(is_learner, ""))
    return {column.title(): texts(table[column]) for column, is_wanted in zip(NAME, wanted, strict=True) if is_wanted}
