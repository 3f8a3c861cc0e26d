"""Whether the outcome can be predicted at all, and how well."""

import math
from collections.abc import Iterator

import pandas as pd

from harness.options import BASELINE
from harness.outcomes import METRICS
from harness.outcomes.metric import Metric
from harness.reporting import words
from harness.reporting.findings.finding import Finding, Weight, difference, with_interval
from harness.reporting.task import TaskView
from harness.reporting.words import LEVEL, counted, number, p_clause

# By whether the best model beats the baseline.
_HEADLINES = {
    "yes": "A model of {predictors} predicts {outcome} better than chance",
    "not shown": "No model is shown to predict {outcome} better than chance",
    "not tested": "This run cannot show whether {outcome} can be predicted",
}
_ERROR = {
    "yes": "Its survival curves have less error than the baseline's",
    "not shown": "Its survival curves are not shown to have less error than the baseline's",
    "not tested": "The error of its survival curves is not tested",
}


def no_result(task: TaskView) -> Iterator[Finding]:
    """Why there is no best model, if there is none."""
    if task.learners.empty:
        yield Finding("Only the baseline ran, so there is nothing to compare.", Weight.HEADLINE)
        yield Finding(_baseline_score(task))
    elif task.learners["failed"].all():
        yield Finding("No model finished every split, so none is named the best.", Weight.HEADLINE)
    elif task.winner is None or task.lineup.empty:
        yield Finding(f"The models cannot be ranked: their {task.metric.title} is undefined.", Weight.HEADLINE)
        yield Finding("A test set may lack a class or an event. Use larger test sets, or choose another --metric.")


def findings(task: TaskView) -> Iterator[Finding]:
    winner = task.best
    if winner["secondary_beats_baseline"]:
        yield from _discrimination_and_error(task)
    elif winner["label"] == BASELINE:
        which = "No model that finished every split" if task.learners["failed"].any() else "No model"
        yield Finding(f"{which} predicts {words.outcome_name(task.record)} better than the baseline.", Weight.HEADLINE)
    else:
        yield _headline(task, *_claim(task))
    if winner["label"] == BASELINE:
        runner_up = task.lineup.iloc[0]
        yield Finding(f"{_baseline_score(task)} The best model, {runner_up['label']}, has {number(runner_up['mean'])}.")
    else:
        yield Finding(winner["baseline_note"], Weight.CAUTION)
        yield from _model(task)
        yield from _versus_baseline(task)
        yield from _permutation_test(task)
    if any(analysis.splits > winner["splits"] for analysis in task.analyses.values()):
        yield Finding(
            f"The best model was chosen on the {counted(winner['splits'], 'split')} that all analyses share. "
            "The leaderboard uses every split of each, so its scores and order can differ.",
            Weight.DETAIL,
        )


def _headline(task: TaskView, model: pd.Series, verdict: str, score: str) -> Finding:
    predictors = words.predictors_name(task.record, task.analyses[model["analysis"]].predictors)
    claim = _HEADLINES.get(verdict, _HEADLINES["not shown"])
    claim = claim.format(predictors=predictors, outcome=words.outcome_name(task.record))
    return Finding(f"{claim}: {score}.", Weight.HEADLINE)


def _claim(task: TaskView) -> tuple[pd.Series, str, str]:
    """The model to speak of, whether it beats the baseline, and its score by the task's metric.

    That is the winner, unless only the recommended model is shown to beat the baseline.
    """
    winner, steadier = task.best, task.recommended
    if steadier is not None and winner["recommended_beats_baseline"] == "yes" != winner["beats_baseline"]:
        return steadier, "yes", f"{_score(task.metric, steadier)}, by {steadier['label']}"
    if winner["label"] == BASELINE:
        return task.lineup.iloc[0], "not shown", _score(task.metric, task.lineup.iloc[0])
    score = "corrected" if _is_corrected(task) else "apparent"
    title = f"optimism-corrected {task.metric.title}" if score == "corrected" else task.metric.title
    return winner, winner["beats_baseline"], f"{title} {with_interval(*winner[[score, 'ci_low', 'ci_high']])}"


def _discrimination_and_error(task: TaskView) -> Iterator[Finding]:
    """A survival model often puts patients in the right order well before its curves are shown to be accurate."""
    metric, summary = METRICS[task.metric.secondary_metric], task.rows("summary")
    leader = task.lineup.iloc[0] if task.best["label"] == BASELINE else task.best
    row = summary[(summary["label"] == leader["label"]) & (summary["metric"] == metric.name)].iloc[0]
    claims = [_claim(task), (leader, task.best["secondary_beats_baseline"], _score(metric, row))]
    discrimination, (_, verdict, error) = claims if task.metric.higher_is_better else reversed(claims)
    yield _headline(task, *discrimination)
    weight = Weight.HEADLINE if discrimination[1] == "yes" else Weight.POINT
    yield Finding(f"{_ERROR[verdict]}: {error}.", weight)


def _score(metric: Metric, row: pd.Series) -> str:
    return f"{metric.title} {with_interval(*row[['mean', 'ci_low', 'ci_high']])}"


def _is_corrected(task: TaskView) -> bool:
    return len(task.learners) > 1 and not math.isnan(task.best["corrected"])


def _model(task: TaskView) -> Iterator[Finding]:
    winner = task.best
    if len(task.learners) == 1:
        yield Finding(f"The model is {winner['label']}.")
        return
    text = f"Of the {len(task.learners):,} models, {winner['label']} scored best."
    if not _is_corrected(task):
        text += f" {winner['corrected_note']}"
    elif number(winner["corrected"]) != number(winner["apparent"]):
        text += f" Picking the best flatters its score of {number(winner['apparent'])}, so quote the corrected one."
    yield Finding(text.strip())


def _baseline_score(task: TaskView) -> str:
    score = task.board.set_index("label").loc[BASELINE, "mean"]
    value = "undefined" if math.isnan(score) else number(score)
    direction = "" if task.metric.higher_is_better else ", and lower is better"
    return f"The baseline uses no predictors; its {task.metric.title} is {value}{direction}."


def _versus_baseline(task: TaskView) -> Iterator[Finding]:
    test, text = task.comparisons("baseline").loc[task.best["label"]], _baseline_score(task)
    if not math.isnan(test["difference"]):
        text += f" The best model differs from it by {difference(test)}."
    yield Finding(text, Weight.POINT if task.metric.chance_metric else Weight.DETAIL)


def _permutation_test(task: TaskView) -> Iterator[Finding]:
    if not task.run.record.permutations:
        return
    rows = task.rows("permutations")
    for row in rows[rows["label"] == task.best["label"]].itertuples():
        text = (
            f"On {counted(row.permutations, 'shuffle')} of the outcome it scored {number(row.null_mean)} on average "
            f"(permutation {p_clause(row.p_adjusted)}, adjusted for the choice among models)."
        )
        if 1 / (row.permutations + 1) >= LEVEL:
            text += " It takes at least 20 shuffles to get under 0.05."
        yield Finding(text)
