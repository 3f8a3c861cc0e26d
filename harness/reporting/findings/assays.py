"""What each of several assays adds."""

from collections.abc import Iterator

import pandas as pd

from harness.outcomes import METRICS
from harness.reporting import words
from harness.reporting.findings.finding import Finding, Weight, difference
from harness.reporting.task import TaskView
from harness.reporting.words import capitalised, series


def assay_tests(task: TaskView) -> pd.DataFrame:
    """The rows of assays/ that the page shows. For survival they are those of discrimination, which has more power."""
    table = task.run.read("assays", task.name)
    metric = task.metric.name if task.metric.higher_is_better else task.metric.secondary_metric or task.metric.name
    return table[table["metric"] == metric].dropna(subset="difference")


def findings(task: TaskView) -> Iterator[Finding]:
    tests = assay_tests(task)
    to_others, alone = (tests[(tests["added_to"] == "others") == wanted] for wanted in (True, False))
    if to_others.empty or (to_others["verdict"] == "not tested").all():
        return
    clinical = words.predictors_name(task.record, "clinical") if "clinical" in set(alone["added_to"]) else ""
    rest = "the other assays" if len(to_others) > 2 else "the other assay"
    rest += f" and {clinical}" if clinical else ""
    adding, idle = _by_verdict(to_others)
    if not adding:
        text = f"No assay is shown to add to {rest}."
    elif not idle:
        text = f"Each of {series(adding)} adds to {rest}."
    else:
        adds, are = "add" if adding[1:] else "adds", "are" if idle[1:] else "is"
        text = f"Of the assays, {series(adding)} {adds} to {rest}; {series(idle)} {are} not shown to."
    yield Finding(text, Weight.HEADLINE)
    title = METRICS[to_others["metric"].iloc[0]].title
    for _, test in to_others[to_others["verdict"] == "better"].iterrows():
        yield Finding(f"Adding {test['assay']} to the rest changes the blend's {title} by {difference(test)}.")
    if useful := _by_verdict(alone)[0]:
        verb = f"improves on {clinical}" if clinical else "beats the baseline"
        subject = f"each of {series(useful)}" if useful[1:] else f"only {useful[0]}"
        yield Finding(capitalised(f"without the other assays, {subject} {verb}."))


def _by_verdict(tests: pd.DataFrame) -> tuple[list[str], list[str]]:
    is_better = tests["verdict"] == "better"
    return list(tests["assay"][is_better]), list(tests["assay"][~is_better])
