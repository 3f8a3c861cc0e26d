"""Whether the genes add anything to the clinical predictors."""

from collections.abc import Iterator

import pandas as pd

from harness.outcomes import METRICS
from harness.reporting import words
from harness.reporting.findings.finding import Finding, Prominence, difference
from harness.reporting.task import TaskView

_ADDED = {
    "better": "Adding {genes} to {clinical} improves {what}",
    "worse": "Adding {genes} to {clinical} makes {what} worse",
    "not shown": "Adding {genes} to {clinical} is not shown to improve the prediction",
    "not tested": "This run cannot show whether adding {genes} to {clinical} improves the prediction",
}
_ALONE = {
    "better": "A model of {genes} predicts better than one of {clinical}",
    "worse": "A model of {genes} predicts worse than one of {clinical}",
    "not shown": "A model of {genes} is not shown to predict better than one of {clinical}",
    "not tested": "This run cannot show whether a model of {genes} predicts better than one of {clinical}",
}


def findings(task: TaskView) -> Iterator[Finding]:
    used = {analysis.predictors for analysis in task.analyses.values()}
    if "both" in used and "clinical" not in used:
        yield Finding("No clinical-only model ran. To see what the genes add, use --predictors clinical,both.")
    candidates = task.comparisons("clinical").query("failed == 0").dropna(subset="difference")
    if candidates.empty:
        return
    # The featured model speaks for the genes if it can, and one that also has the clinical predictors comes first.
    uses = {label: task.predictors_of(row) for label, row in candidates.iterrows()}
    label = max(uses, key=lambda label: (uses[label] == "both", label == task.featured["label"]))
    test, what = _deciding_test(task, label)
    metric = METRICS[test["metric"]]
    genes, clinical = (words.predictors_name(task.record, predictors) for predictors in ("genes", "clinical"))
    claim = (_ADDED if uses[label] == "both" else _ALONE)[test["verdict"]]
    with_genes, without = (words.number(task.score(name, metric)["mean"]) for name in (label, test["other"]))
    yield Finding(
        f"{claim.format(genes=genes, clinical=clinical, what=what)}: {metric.title} {with_genes} against {without}, "
        f"a difference of {difference(test)}.",
        Prominence.HEADLINE,
    )
    yield Finding(f"What {genes} add was judged by {label} against {test['other']}.", Prominence.DETAIL)


def _deciding_test(task: TaskView, label: str) -> tuple[pd.Series, str]:
    """A model's test against the clinical one, and what that test is about.

    Survival has a test of discrimination and one of error. The first speaks, unless only the second has a verdict.
    """
    tests = [
        rows.loc[label]
        for rows in (task.comparisons("clinical"), task.secondary_comparisons("clinical"))
        if label in rows.index
    ]
    tests.sort(key=lambda test: not METRICS[test["metric"]].higher_is_better)
    if len({test["verdict"] for test in tests}) == 1:
        return tests[0], "the prediction"
    if tests[0]["verdict"] in ("better", "worse"):
        return tests[0], "discrimination"
    return tests[1], "the predicted risks"
