"""Whether batch, depth or gaps could account for the best model's score."""

from collections.abc import Iterator

from harness.outcomes import METRICS
from harness.reporting import words
from harness.reporting.findings.finding import Finding, Prominence, difference, with_interval
from harness.reporting.task import TaskView


def findings(task: TaskView) -> Iterator[Finding]:
    """The run records the technical model only if the best model is not shown to beat it."""
    if not (technical := task.record.technical):
        return
    tests = task.comparisons("technical")
    test = tests.loc[task.best["label"]] if task.best["label"] in tests.index else tests.iloc[0]
    summary = task.run.table("summary").set_index(["task", "analysis", "metric"])
    score = summary.loc[[(task.name, technical.analysis, test["metric"])]].iloc[0]
    title, outcome = METRICS[test["metric"]].title, words.outcome_name(task.record)
    variables, scored = words.series(technical.variables), with_interval(*score[["mean", "ci_low", "ci_high"]])
    if technical.with_covariates:
        clinical = words.predictors_name(task.record, "clinical")
        opening = f"Adding only {variables} to {clinical} improves the prediction of {outcome}"
    else:
        opening = f"A model of only {variables} predicts {outcome} better than chance"
    genes = words.predictors_name(task.record, "genes")
    yield Finding(
        f"The signal may be technical, so no win is claimed for {genes}. {opening}, with {title} {scored}, "
        "and no model is shown to beat that.",
        Prominence.HEADLINE,
    )
    yield Finding(f"In {title}, {test.name} differs from that technical model by {difference(test)}.")
    yield Finding(
        "To tell biology from technique, use --keep for samples that were measured alike, or test on each batch in "
        "turn with --test-by. Any batch or depth that is still uncorrected needs --batch or --normalize."
    )
