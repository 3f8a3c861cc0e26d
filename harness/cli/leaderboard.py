"""The results of a run, as the terminal shows them."""

import math
from typing import Any

from harness.api.results import Results
from harness.cli.console import columns, say, say_on_stderr
from harness.cli.summaries import print_answer
from harness.options import DEFAULT_NAME
from harness.outcomes import KINDS, METRICS
from harness.reporting import listings
from harness.reporting.findings import group_answer, task_answer
from harness.reporting.folder import RunFolder
from harness.reporting.task import TaskGroup, TaskView
from harness.results.columns import MODEL, NAME
from harness.results.leaderboard import model_label

_MOST_ROWS = 60
_MOST_TASKS = 3  # With more, each task gets one line.
_MOST_FAILURES = 10


def print_results(results: Results) -> None:
    run = RunFolder(results.folder)
    tasks = [TaskView(run, name) for name in run.record.tasks]
    groups = [group for group in TaskGroup.by_metric(tasks) if group.standings is not None]
    if len(tasks) > _MOST_TASKS:
        _print_overview(tasks)
    else:
        for task in tasks:
            _print_leaderboard(task)
            print_answer(task_answer(task))
    for group in groups:
        say(f"\nAcross the {len(group.tasks)} tasks judged by {group.metric.title}:")
        print_answer(group_answer(group))
    _print_thresholds(results)
    _print_failures(results)
    fits, page = run.record.fits, results.folder / "report.html"
    say(f"\nFits: {fits.computed:,} computed, {fits.reused:,} reused, {fits.failed:,} failed.")
    say(f"Results: {results.folder}" + (f"\nReport:  {page}" if page.exists() else ""))


def _print_overview(tasks: list[TaskView]) -> None:
    table = listings.overview(tasks)
    say("\n" + columns([list(table.columns), *([cell.text for cell in row] for row in table.rows)]))


def _print_leaderboard(task: TaskView) -> None:
    metric, board, record = task.metric, task.board, task.record
    named = [column for column in NAME if column == "algorithm" or board[column].nunique() > 1]
    others = [METRICS[other] for other in KINDS[record.outcome].outcome.shown_metrics if other != metric.name][:2]
    rows = [["#", *named, metric.title, "95% interval", *(other.title for other in others), "splits", ""]]
    for row in board.head(_MOST_ROWS).itertuples():
        rows.append(
            [
                str(row.place),
                *(getattr(row, column) for column in named),
                _number(row.mean),
                _interval(row),
                *(_number(task.means.loc[row.label, other.name]) for other in others),
                str(row.splits),
                f"{row.failed} failed" if row.failed else "",
            ]
        )
    direction = "higher" if metric.higher_is_better else "lower"
    opening = f"Task {task.name}: " if task.name != DEFAULT_NAME else ""
    say(f"\n{opening}{record.samples:,} samples, {record.features:,} features; {direction} {metric.title} is better")
    say(columns(rows))
    if len(board) > _MOST_ROWS:
        say(f"... and {len(board) - _MOST_ROWS:,} more in summary.tsv")
    say()


def _print_thresholds(results: Results) -> None:
    if not (results.folder / "thresholds.tsv").exists():
        return
    means = results.table("thresholds").groupby(MODEL, sort=False)[["sensitivity", "specificity"]].mean()
    with_task, with_analysis = (means.index.get_level_values(level).nunique() > 1 for level in ("task", "analysis"))
    rows = []
    for (task, analysis, algorithm, ranker), *rates in means.itertuples():
        label = model_label(analysis, algorithm, ranker, with_analysis)
        rows.append([f"{task}: {label}" if with_task else label, *map(_number, rates)])
    say("\n" + columns([["At the chosen threshold, on test samples", "sensitivity", "specificity"], *rows]))


def _print_failures(results: Results) -> None:
    """Identical failures once, with a count."""
    if not results.details.fits.failed and not results.summary["failed"].any():
        return
    counts = results.failures.groupby(["algorithm", "ranker", "status", "message"]).size().sort_values(ascending=False)
    say_on_stderr(f"\nFailures (logs are in {results.folder / 'failures.tsv'}):")
    for (algorithm, ranker, status, message), count in counts.head(_MOST_FAILURES).items():
        say_on_stderr(f"  {count:,} x {algorithm}{f' with {ranker}' if ranker else ''}, {status}: {message[:300]}")
    if len(counts) > _MOST_FAILURES:
        say_on_stderr(f"  ... and {len(counts) - _MOST_FAILURES:,} other kinds")
    say_on_stderr("They are stored, and --retry-failed tries them again.\n")


def _number(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.3f}"


def _interval(row: Any) -> str:
    return "" if math.isnan(row.ci_low) else f"{row.ci_low:.3f} to {row.ci_high:.3f}"
