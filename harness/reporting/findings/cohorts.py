"""How the best model fares in each cohort that was left out."""

from collections.abc import Iterator

from harness.reporting.findings.finding import MOST_NAMED, Finding
from harness.reporting.task import TaskView
from harness.reporting.words import number, series


def findings(task: TaskView) -> Iterator[Finding]:
    rows, title = task.cohorts, task.metric.title
    rows = rows[(rows["label"] == task.featured["label"]) & (rows["metric"] == task.metric.name)]
    if len(scored := rows.dropna(subset="value").sort_values("value")) > 1:
        low, high = (f"{number(row.value)} ({row.cohort})" for row in scored.iloc[[0, -1]].itertuples())
        yield Finding(f"In each cohort, after training on the others, the {title} runs from {low} to {high}.")
    if len(undefined := rows[rows["value"].isna()]):
        yield Finding(
            f"The {title} is undefined in {series(undefined['cohort'], MOST_NAMED)}, which the mean leaves out."
        )
