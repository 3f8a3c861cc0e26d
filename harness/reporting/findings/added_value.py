"""Whether the genes add anything to the clinical predictors."""

from collections.abc import Iterator

from harness.reporting import words
from harness.reporting.findings.finding import Finding, Weight, difference
from harness.reporting.task import TaskView

_VERDICTS = {
    "better": "Adding {genes} to {clinical} improves the prediction",
    "worse": "Adding {genes} to {clinical} makes the prediction worse",
    "not shown": "Adding {genes} to {clinical} is not shown to improve the prediction",
    "not tested": "This run cannot show whether adding {genes} to {clinical} improves the prediction",
}
_VERDICTS_OF_GENES_ALONE = {
    "better": "A model of {genes} predicts better than one of {clinical}",
    "worse": "A model of {genes} predicts worse than one of {clinical}",
    "not shown": "A model of {genes} is not shown to predict better than one of {clinical}",
    "not tested": "This run cannot show whether a model of {genes} predicts better than one of {clinical}",
}


def findings(task: TaskView) -> Iterator[Finding]:
    used = {analysis.predictors for analysis in task.analyses.values()}
    if "both" in used and "clinical" not in used:
        yield Finding("No clinical-only model ran. To see what the genes add, use --predictors clinical,both.")
    tests = task.comparisons("clinical").query("failed == 0").dropna(subset="difference")
    if tests.empty:
        return
    with_both = tests[[task.analyses[name].predictors == "both" for name in tests["analysis"]]]
    test, verdicts = (with_both.iloc[0], _VERDICTS) if len(with_both) else (tests.iloc[0], _VERDICTS_OF_GENES_ALONE)
    names = {predictors: words.predictors_name(task.record, predictors) for predictors in ("genes", "clinical")}
    yield Finding(f"{verdicts[test['verdict']].format(**names)}.", Weight.HEADLINE)
    yield Finding(
        f"The best model with genes, {test.name}, differs from the best without, {test['other']}, in "
        f"{task.metric.title} by {difference(test)}."
    )
