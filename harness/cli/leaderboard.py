"""The results of a run, as the terminal shows them."""

import math
from typing import TYPE_CHECKING, Any

from harness.cli.console import columns, say, tell
from harness.data.account import counted
from harness.options import BASELINE, DEFAULT_NAME
from harness.outcomes import KINDS, METRICS
from harness.outcomes.metric import Metric
from harness.results.leaderboard import model_label
from harness.results.significance import BETTER, NOT_SHOWN, NOT_TESTED, WORSE
from harness.results.tables import MODEL, NAME

if TYPE_CHECKING:
    from harness.api.results import Results

_MOST_ROWS = {"one task": 60, "many tasks": 5}
_MOST_FAILURES = 10
_BEATS_BASELINE = {
    "yes": "beats the baseline",
    NOT_SHOWN: "is not shown to beat the baseline",
    NOT_TESTED: "is not tested against the baseline",
}
_VERDICTS = {
    BETTER: "does better than",
    WORSE: "does worse than",
    NOT_SHOWN: "is not shown to do better than",
    NOT_TESTED: "is not tested against",
}


def print_results(results: "Results") -> None:
    tasks, winners = results.record["tasks"], results.table("winner")
    comparisons = results.table("comparisons")
    for name, task in tasks.items():
        say()
        _print_task(results, name, task, _MOST_ROWS["many tasks" if len(tasks) > 3 else "one task"])
        for winner in winners[winners["task"] == name].itertuples():
            _print_winner(winner, task)
        _print_comparisons(comparisons[comparisons["task"] == name], results.leaderboard(name), METRICS[task["metric"]])
    if any(own["sensitivity"] or own["specificity"] for task in tasks.values() for own in task["analyses"].values()):
        _print_thresholds(results)
    say("\nScores are means over the splits. Intervals allow for the overlap of splits.")
    _print_failures(results)
    fits = results.record["fits"]
    say(f"Fits: {fits['computed']:,} computed, {fits['reused']:,} reused, {fits['failed']:,} failed.")
    page = results.folder / "report.html"
    say(f"Results: {results.folder}" + (f"\nReport:  {page}" if page.exists() else ""))


def _print_task(results: "Results", name: str, task: dict[str, Any], most: int) -> None:
    metric = METRICS[task["metric"]]
    board = results.leaderboard(name)
    # Every analysis holds the same baseline, so the one with the most splits stands for all.
    board = board.drop(
        board[board["algorithm"] == BASELINE].sort_values("splits", ascending=False, kind="stable").index[1:]
    )
    named = [
        column for column in ("analysis", "algorithm", "ranker") if column == "algorithm" or _says_more(board, column)
    ]
    others = [METRICS[other] for other in KINDS[task["outcome"]].outcome.shown_metrics if other != metric.name][:2]
    means = results.summary[results.summary["task"] == name].set_index(["metric", "analysis", "algorithm", "ranker"])
    beside = means["mean"].to_dict()
    rows = [["#", *named, metric.title, "95% interval", *(other.title for other in others), "splits", ""]]
    for place, row in enumerate(board.head(most).itertuples(), 1):
        rows.append(
            [
                str(place),
                *(getattr(row, column) for column in named),
                _number(row.mean),
                _interval(row),
                *(_number(beside[other.name, row.analysis, row.algorithm, row.ranker]) for other in others),
                str(row.splits),
                f"{row.failed} failed" if row.failed else "",
            ]
        )
    direction = "higher" if metric.higher_is_better else "lower"
    opening = f"Task {name}: " if name != DEFAULT_NAME else ""
    say(f"{opening}{task['samples']:,} samples, {task['features']:,} features; {direction} {metric.title} is better")
    say(columns(rows))
    if len(board) > most:
        say(f"... and {len(board) - most:,} more in summary.tsv")


def _print_winner(winner: Any, task: dict[str, Any]) -> None:
    if winner.candidates < 2:  # the baseline is one
        return
    if winner.algorithm == BASELINE:
        say("No model did better than the baseline.")
        return
    name = model_label(winner.analysis, winner.algorithm, winner.ranker, with_analysis=len(task["analyses"]) > 1)
    verdict = _BEATS_BASELINE[winner.beats_baseline]
    if winner.candidates == 2:
        say(f"{name} {verdict}. {winner.baseline_note}".strip())
        return
    is_cut = any(analysis["splits"] > winner.splits for analysis in task["analyses"].values())
    shared = f" on the {counted(winner.splits, 'split')} that all analyses share" if is_cut else ""
    say(f"Best{shared}: {name}. It {verdict}. {winner.baseline_note}".strip())
    title, spread = METRICS[winner.metric].title, _interval(winner)
    if not math.isnan(winner.corrected):
        spread = f" (95% interval {spread}, which allows for the pick)" if spread else ""
        say(f"Corrected for being picked, its {title} is {winner.corrected:.3f}{spread}.")
    else:
        if spread:
            say(f"Allowing for the pick, the 95% interval of its {title} is {spread}.")
        say(winner.corrected_note)


def _print_comparisons(rows: Any, board: Any, metric: Metric) -> None:
    """The leading model against the best one without genes, and against the control."""
    learners = rows[rows["algorithm"] != BASELINE]
    for against, opening, other in (("clinical", "With genes, ", "clinical predictors alone"), ("control", "", "")):
        for row in board[NAME].merge(learners[learners["against"] == against])[:1].itertuples():
            name = model_label(row.analysis, row.algorithm, row.ranker, with_analysis=False)
            test = f", 95% interval {_interval(row)}, adjusted p = {row.p_holm:.2g}" if _interval(row) else ""
            say(
                f"{opening}{name} {_VERDICTS[row.verdict]} {other or row.other_algorithm} "
                f"({metric.title} {row.difference:+.3f}{test})."
            )


def _print_thresholds(results: "Results") -> None:
    if not (results.folder / "thresholds.tsv").exists():  # every fit failed
        return
    means = results.table("thresholds").groupby(MODEL, sort=False)[["sensitivity", "specificity"]].mean()
    several = [means.index.get_level_values(level).nunique() > 1 for level in ("task", "analysis")]
    rows = [
        [f"{task}: " * several[0] + model_label(analysis, algorithm, ranker, several[1]), *map(_number, rates)]
        for (task, analysis, algorithm, ranker), *rates in means.itertuples()
    ]
    say("\n" + columns([["At the chosen threshold, on test samples", "sensitivity", "specificity"], *rows]))


def _print_failures(results: "Results") -> None:
    """Identical failures once, with a count."""
    if not results.record["fits"]["failed"] and not results.summary["failed"].any():
        return
    counts = results.failures.groupby(["algorithm", "ranker", "status", "message"]).size().sort_values(ascending=False)
    tell(f"\nFailures (logs are in {results.folder / 'failures.tsv'}):")
    for (algorithm, ranker, status, message), count in counts.head(_MOST_FAILURES).items():
        tell(f"  {count:,} x {algorithm}{f' with {ranker}' if ranker else ''}, {status}: {message[:300]}")
    if len(counts) > _MOST_FAILURES:
        tell(f"  ... and {len(counts) - _MOST_FAILURES:,} other kinds")
    tell("They are stored, and --retry-failed tries them again.\n")


def _says_more(board: Any, column: str) -> bool:
    return board[column].nunique() > 1


def _number(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.3f}"


def _interval(row: Any) -> str:
    return "" if math.isnan(row.ci_low) else f"{row.ci_low:.3f} to {row.ci_high:.3f}"
