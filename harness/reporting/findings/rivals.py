"""The best model against the control and the other models, and which one to use."""

from collections.abc import Iterator

from harness.options import BASELINE
from harness.reporting.findings.finding import MOST_NAMED, Finding, Weight, difference
from harness.reporting.task import TaskView
from harness.reporting.words import series
from harness.results.recommendation import EXPLANATIONS, SCORED_BEST

_VERDICTS = {
    "better": "does better than",
    "worse": "does worse than",
    "not shown": "is not shown to differ from",
    "not tested": "is not tested against",
}


def findings(task: TaskView) -> Iterator[Finding]:
    if task.best["label"] != BASELINE:
        yield from _recommendation(task)
        yield from _control(task)
        yield Finding(_others(task), Weight.DETAIL)


def _recommendation(task: TaskView) -> Iterator[Finding]:
    model, reason = task.recommended, task.best["recommended_because"]
    if model is not None and reason != SCORED_BEST:
        yield Finding(f"The model to use is {model['label']}, which `harness train` takes: {EXPLANATIONS[reason]}.")


def _control(task: TaskView) -> Iterator[Finding]:
    tests, label = task.comparisons("control"), task.best["label"]
    if label in tests.index:
        test = tests.loc[label]
        text = f"{label} {_VERDICTS[test['verdict']]} the control, {test['other']}: {difference(test)}."
        yield Finding(f"{text} The control failed on some splits, which are left out." if test["failed"] else text)
    elif task.run.record.control in (task.best["algorithm"], task.best["ranker"]):
        yield Finding("The best model is the control itself.")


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
