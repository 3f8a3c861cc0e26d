"""Whether the outcome can be predicted at all, and how well."""

import math
from collections.abc import Iterator

from harness.options import BASELINE
from harness.outcomes import METRICS
from harness.outcomes.metric import Metric
from harness.reporting import words
from harness.reporting.findings.finding import Finding, Prominence, difference, is_lost_to_adjustment, with_interval
from harness.reporting.task import TaskView
from harness.reporting.words import counted, number, p_clause
from harness.results.intervals import LEVEL

# By whether the model beats the baseline.
_HEADLINES = {
    "yes": "A model of {predictors} predicts {outcome} better than chance",
    "not shown": "No model is shown to predict {outcome} better than chance",
    "not tested": "This run cannot show whether {outcome} can be predicted",
}
_ERROR = {
    "yes": "The model's predicted risks are more accurate than giving everyone the average risk",
    "not shown": "The model's predicted risks are not shown to be more accurate than giving everyone the average risk",
    "not tested": "The accuracy of the model's predicted risks is not tested",
}


def no_result(task: TaskView) -> Iterator[Finding]:
    """Why there is no best model, if there is none."""
    if task.learners.empty and len(task.signatures):
        yield Finding(f"No learner ran beside the signatures. {_baseline_score(task)}")
    elif task.learners.empty:
        yield Finding("Only the baseline ran, so there is nothing to compare.", Prominence.HEADLINE)
        yield Finding(_baseline_score(task))
    elif task.learners["failed"].all():
        yield Finding("No model finished every split, so none is named the best.", Prominence.HEADLINE)
    elif task.winner is None or task.lineup.empty:
        yield Finding(f"The models cannot be ranked: their {task.metric.title} is undefined.", Prominence.HEADLINE)
        yield Finding("A test set may lack a class or an event. Use larger test sets, or choose another --metric.")


def findings(task: TaskView) -> Iterator[Finding]:
    if task.best["secondary_beats_baseline"]:
        # A survival model often puts patients in the right order well before its risks are shown to be accurate.
        metrics = [task.metric, METRICS[task.metric.secondary_metric]]
        discrimination, error = metrics if task.metric.higher_is_better else reversed(metrics)
        yield _headline(task, discrimination)
        verdict = _beats_baseline(task, error)
        is_news = verdict == "yes" and _beats_baseline(task, discrimination) != "yes"
        yield Finding(
            f"{_ERROR[verdict]}: {_score(task, error)}.", Prominence.HEADLINE if is_news else Prominence.POINT
        )
    else:
        yield _headline(task, task.metric)
    yield Finding(task.best["baseline_note"], Prominence.CAUTION)
    yield from _versus_baseline(task)
    yield from _permutation_test(task)


def _headline(task: TaskView, metric: Metric) -> Finding:
    predictors = words.predictors_name(task.record, task.predictors_of(task.featured), brief=True)
    if len(task.signatures) and len(task.record.assays) < 2 and _uses_all_genes(task):
        predictors = f"all {predictors}"  # Below a headline on a signature, "the genes" would seem to be its genes.
    claim = _HEADLINES[_beats_baseline(task, metric)]
    claim = claim.format(predictors=predictors, outcome=words.outcome_name(task.record))
    text = f"{claim}: {_score(task, metric)}."
    tests = task.comparisons("baseline") if metric is task.metric else task.secondary_comparisons("baseline")
    test = tests.loc[task.featured["label"]]
    if is_lost_to_adjustment(test) and metric.sign * test["difference"] > 0:
        text += f" Its lead could be chance, given that {len(task.learners):,} models were tried."
    return Finding(text, Prominence.HEADLINE)


def _uses_all_genes(task: TaskView) -> bool:
    model = task.featured
    analysis, panels = task.analyses[model["analysis"]], set(task.rows("panel_sizes")["label"])
    picks = model["ranker"] or model["label"] in panels
    return analysis.predictors != "clinical" and analysis.genes == task.record.features and not picks


def _beats_baseline(task: TaskView, metric: Metric) -> str:
    """The featured model's verdict, as a key of `_HEADLINES`."""
    label = task.featured["label"]
    if metric is not task.metric:
        verdict = task.secondary_comparisons("baseline").loc[label, "verdict"]
    else:
        verdict = task.best["beats_baseline" if label == task.best["label"] else "recommended_beats_baseline"]
    return {"yes": "yes", "better": "yes", "not tested": "not tested"}.get(verdict, "not shown")


def _score(task: TaskView, metric: Metric) -> str:
    """The featured model's score and, unless everyone knows it to be 0.5, the baseline's."""
    row, title = task.score(task.featured["label"], metric), metric.title
    value, baseline = row["mean"], task.score(BASELINE, metric)["mean"]
    if metric is task.metric and row["label"] == task.best["label"]:
        value, row = task.best["apparent"], task.best
        if len(task.learners) > 1 and not math.isnan(row["corrected"]):
            value, title = row["corrected"], f"optimism-corrected {title}"
    text = f"{title} {with_interval(value, row['ci_low'], row['ci_high'])}"
    if not math.isnan(baseline) and baseline != 0.5:
        text += f" against {number(baseline)} without predictors"
    return text if metric.higher_is_better else f"{text}, where lower is better"


def _baseline_score(task: TaskView) -> str:
    score = task.board.set_index("label").loc[BASELINE, "mean"]
    value = "undefined" if math.isnan(score) else number(score)
    direction = "" if task.metric.higher_is_better else ", and lower is better"
    return f"The baseline uses no predictors; its {task.metric.title} is {value}{direction}."


def _versus_baseline(task: TaskView) -> Iterator[Finding]:
    label, text = task.featured["label"], _baseline_score(task)
    if not math.isnan((test := task.comparisons("baseline").loc[label])["difference"]):
        text += f" {label} differs from it by {difference(test)}."
    yield Finding(text, Prominence.DETAIL)


def _permutation_test(task: TaskView) -> Iterator[Finding]:
    if not task.run.record.permutations:
        return
    rows = task.rows("permutations")
    for row in rows[rows["label"] == task.featured["label"]].itertuples():
        text = (
            f"On {counted(row.permutations, 'shuffle')} of the outcome it scored {number(row.null_mean)} on average "
            f"(permutation {p_clause(row.p_adjusted)}, adjusted for the choice among models)."
        )
        if 1 / (row.permutations + 1) >= LEVEL:
            text += " It takes at least 20 shuffles to get under 0.05."
        yield Finding(text)
