"""The best model against the control and the other models, and which one to use."""

import math
from collections.abc import Iterator

from harness.options import BASELINE
from harness.reporting.findings.finding import MOST_NAMED, Finding, Prominence, difference
from harness.reporting.task import TaskView
from harness.reporting.words import counted, number, series
from harness.results.recommendation import EXPLANATIONS

_VERDICTS = {
    "better": "does better than",
    "worse": "does worse than",
    "not shown": "is not shown to differ from",
    "not tested": "is not tested against",
}


def findings(task: TaskView) -> Iterator[Finding]:
    yield Finding(" ".join(_choice(task)))
    if task.best["label"] != BASELINE:
        yield from _control(task)
        yield Finding(_others(task), Prominence.DETAIL)
        if len(task.learners) > 1:
            yield Finding(task.best["corrected_note"], Prominence.DETAIL)
    if any(analysis.splits > task.best["splits"] for analysis in task.analyses.values()):
        yield Finding(
            f"The best model was chosen on the {counted(task.best['splits'], 'split')} that all analyses share. "
            "The leaderboard uses every split of each, so its scores and order can differ.",
            Prominence.DETAIL,
        )


def _choice(task: TaskView) -> Iterator[str]:
    """Which model the first box is about, which one scored best, and which one to use."""
    label, winner, models = task.featured["label"], task.best, len(task.learners)
    is_corrected = not math.isnan(winner["corrected"])
    if winner["label"] == BASELINE:
        yield f"The model described here is {label}. No model has a better {task.metric.title} than the baseline."
    elif models == 1:
        yield f"The model described here is {label}."
    elif label != winner["label"]:
        kind, score = ("optimism-corrected ", winner["corrected"]) if is_corrected else ("", winner["apparent"])
        yield (
            f"The model described here is {label}, which is the one to use. Of the {models:,} models, "
            f"{winner['label']} scored best ({kind}{task.metric.title} {number(score)}), but is not shown to be better."
        )
    else:
        yield f"The model described here is {label}, which scored best of the {models:,} models."
        if not is_corrected:
            yield "Picking the best flatters its score, which could not be corrected here."
        elif number(winner["corrected"]) != number(winner["apparent"]):
            yield f"Picking the best flatters its {number(winner['apparent'])}, so quote the corrected score."
    if task.recommended is not None and task.recommended["label"] != label:
        reason = EXPLANATIONS[winner["recommended_because"]]
        yield f"For a final model, the run recommends {task.recommended['label']}: {reason}."


def _control(task: TaskView) -> Iterator[Finding]:
    tests, label = task.comparisons("control"), task.best["label"]
    if label in tests.index:
        test = tests.loc[label]
        text = f"{label} {_VERDICTS[test['verdict']]} the control, {test['other']}: {difference(test)}."
        yield Finding(f"{text} The control failed on some splits, which are left out." if test["failed"] else text)
    elif task.run.record.control in (task.best["algorithm"], task.best["ranker"]):
        text = "The best model is the control itself."
        for rival, test in tests[(tests["other"] == label) & (tests["failed"] == 0)].head(1).iterrows():
            text += f" Its closest rival, {rival}, {_VERDICTS[test['verdict']]} it: {difference(test)}."
        yield Finding(text)


def _others(task: TaskView) -> str:
    tests = task.comparisons("best").drop(BASELINE, errors="ignore").query("failed == 0 and verdict != 'not tested'")
    with_genes, label, others = task.comparisons("clinical").index, task.best["label"], "models"
    if label in with_genes:  # The clinical-only models then have a sentence to themselves.
        tests, others = tests[tests.index.isin(with_genes)], "models with genes"
    close = tests[tests["verdict"] != "worse"]
    if len(close) == len(tests) > MOST_NAMED:
        return f"These data cannot tell {label} from any of the {len(tests):,} other {others}."
    if len(close):
        return f"These data cannot tell {label} from {series(close.index, MOST_NAMED)}."
    return f"{label} did better than all other {others} that finished (adjusted p < 0.05)." if len(tests) else ""
