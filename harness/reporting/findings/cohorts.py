"""How the best model fares in each cohort that was left out."""

from collections.abc import Iterator

from harness.reporting.findings.finding import Finding
from harness.reporting.task import TaskView
from harness.reporting.words import number


def findings(task: TaskView) -> Iterator[Finding]:
    rows, title = task.cohorts, task.metric.title
    rows = rows[(rows["label"] == task.featured["label"]) & (rows["metric"] == task.metric.name)]
    if len(scored := rows.dropna(subset="value").sort_values("value")) > 1:
        low, high = (f"{number(row.value)} ({row.cohort})" for row in scored.iloc[[0, -1]].itertuples())
        yield Finding(f"In each cohort, after training on the others, the {title} runs from {low} to {high}.")
