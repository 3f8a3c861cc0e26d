"""The models whose fits failed."""

from collections.abc import Iterator

from harness.reporting.findings.finding import MOST_NAMED, Finding, Prominence
from harness.reporting.task import TaskView
from harness.reporting.words import counted, series


def findings(task: TaskView) -> Iterator[Finding]:
    if len(failed := task.learners.query("failed > 0")):
        names = (f"{row.label} ({row.failed} of {task.analyses[row.analysis].splits})" for row in failed.itertuples())
        yield Finding(f"Failed on some splits or all, and so ranked last: {series(names, MOST_NAMED)}.")
    if inner := task.rows("failures")["inner_split"].count():
        yield Finding(
            f"{counted(inner, 'candidate')} failed in an inner loop, and could not be chosen there.", Prominence.DETAIL
        )
