"""The page's tables."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd

from harness.options import BASELINE
from harness.outcomes import KINDS, METRICS
from harness.reporting import words
from harness.reporting.answer import Answer
from harness.reporting.folder import RunFolder
from harness.reporting.task import TaskView
from harness.results.tables import NAME

_MOST_FAILURES = 50


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # what a number sorts by; None for text, and NaN sorts last
    link: str = ""


@dataclass(frozen=True)
class Listing:
    columns: dict[str, list[Cell]]
    note: str = ""
    marked: int | None = None  # the row to stress

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*self.columns.values(), strict=True))


def leaderboard(task: TaskView, most: int) -> Listing:
    board = task.board[(task.board["place"] <= most) | (task.board["algorithm"] == BASELINE)]
    metric, labels = task.metric, board["label"]
    columns = {"#": _numbers(board["place"], "{:.0f}".format), **_names(board)}
    columns[words.capitalised(metric.title)] = _numbers(board["mean"])
    columns["95% interval"] = [
        Cell(words.interval(low, high), low) for low, high in board[["ci_low", "ci_high"]].to_numpy()
    ]
    for against in ("best", "baseline", "control", "clinical"):
        if (p_values := task.comparisons(against)["p_holm"].reindex(labels)).notna().any():
            columns[f"p against {against}"] = _numbers(p_values, words.p_value)
    for name in [name for name in KINDS[task.record["outcome"]].outcome.shown_metrics if name != metric.name][:2]:
        columns[words.capitalised(METRICS[name].title)] = _numbers(task.means[name].loc[labels])
    columns["Seconds a split"] = _numbers(
        task.seconds.reindex(labels), lambda value: f"{value:,.{3 if value < 1 else 1}f}"
    )
    columns["Splits"] = _numbers(board["splits"], "{:.0f}".format)
    if board["failed"].any():
        columns["Failed"] = _numbers(board["failed"], "{:.0f}".format)
    note = (
        f"Means over the splits; {'higher' if metric.higher_is_better else 'lower'} {metric.title} is better. "
        "Intervals and p-values are approximate: they allow for the overlap of splits, and each column of p-values "
        "has Holm's adjustment. Click a heading to sort."
    )
    if len(board) < len(task.board):
        note += f" summary.tsv has all {len(task.board):,} models."
    is_winner = [task.winner is not None and label == task.winner["label"] for label in labels]
    return Listing(columns, note, is_winner.index(True) if any(is_winner) else None)


def permutations(task: TaskView, most: int) -> Listing | None:
    if not task.run.record["permutations"]:
        return None
    rows = task.rows("permutations").head(most)
    columns = {
        **_names(rows),
        "Metric": _texts(rows["metric"]),
        "Observed": _numbers(rows["observed"]),
        "Mean on shuffles": _numbers(rows["null_mean"]),
        "p": _numbers(rows["p_value"], words.p_value),
        "Adjusted p": _numbers(rows["p_adjusted"], words.p_value),
    }
    count = task.run.record["permutations"]
    note = (
        f"Ranking, tuning and fitting were repeated on shuffled outcomes. With {count:,} of them, the smallest "
        f"possible p is {1 / (count + 1):.2g}. Adjusted p counts the shuffles on which any model did as well."
    )
    return Listing(columns, note)


def standings(rows: pd.DataFrame) -> Listing:
    columns = {"#": _numbers(range(1, len(rows) + 1), "{:.0f}".format), **_names(rows)}
    columns["Mean rank"] = _numbers(rows["mean_rank"], "{:.1f}".format)
    is_control = rows["label"] == rows["other"]
    columns |= {
        name.title(): _numbers(rows[name].mask(is_control), "{:.0f}".format) for name in ("wins", "ties", "losses")
    }
    note = f"Wins, ties and losses are against the control, {rows['other'].iloc[0]}."
    if rows["p_holm"].notna().any():
        columns["Adjusted p"] = _numbers(rows["p_holm"], words.p_value)
        note += " So is Wilcoxon's signed-rank test over the datasets, with Holm's adjustment."
    return Listing(columns, note)


def overview(tasks: list[TaskView], answers: list[Answer]) -> Listing:
    """A row for each task."""
    blank = pd.Series({"label": "", "corrected": math.nan, "ci_low": math.nan, "ci_high": math.nan})
    winners = [blank if task.winner is None else task.winner for task in tasks]
    # A corrected score estimates the act of picking, and would mislead beside the baseline's name.
    scores = [blank if winner["label"] == BASELINE else winner for winner in winners]
    columns = {
        "Task": [Cell(task.name, link=f"#task-{number}") for number, task in enumerate(tasks, 1)],
        "Samples": _numbers((task.record["samples"] for task in tasks), "{:,.0f}".format),
        "Best model": _texts(winner["label"] or "none" for winner in winners),
        "Metric": _texts(task.metric.title for task in tasks),
        "Corrected score": _numbers(own["corrected"] for own in scores),
        "95% interval": [Cell(words.interval(own["ci_low"], own["ci_high"]), own["ci_low"]) for own in scores],
        "Beats the baseline": _texts(answer.beats_baseline for answer in answers),
    }
    return Listing(columns, "Each task is judged alone, with no adjustment for the number of tasks.")


def failures(run: RunFolder) -> Listing | None:
    """Identical failures once, with a count."""
    counts = run.table("failures").groupby(["algorithm", "ranker", "status", "message"]).size()
    if counts.empty:
        return None
    rows = counts.sort_values(ascending=False, kind="stable").head(_MOST_FAILURES).reset_index(name="count")
    columns = {
        **_names(rows.assign(analysis="")),
        "Times": _numbers(rows["count"], "{:,.0f}".format),
        "Status": _texts(rows["status"]),
        "Message": _texts(rows["message"].str[:300]),
    }
    more = f"These are the commonest of {len(counts):,} kinds. " if len(counts) > len(rows) else ""
    return Listing(columns, f"{more}failures.tsv has each failure with its log.")


def _names(table: pd.DataFrame) -> dict[str, list[Cell]]:
    """The analysis and the ranker, only where they say something."""
    is_learner = table["algorithm"] != BASELINE
    wanted = (table["analysis"][is_learner].nunique() > 1, True, (table["ranker"] != "").any())
    table = table.assign(analysis=table["analysis"].where(is_learner, ""))
    return {column.title(): _texts(table[column]) for column, is_wanted in zip(NAME, wanted, strict=True) if is_wanted}


def _texts(values: Iterable[str]) -> list[Cell]:
    return [Cell(value) for value in values]


def _numbers(values: Iterable[float], write: Callable[[float], str] = words.number) -> list[Cell]:
    return [Cell(words.number(value) if math.isnan(value) else write(value), float(value)) for value in values]
