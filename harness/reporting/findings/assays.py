"""What each of several assays adds."""

from collections.abc import Iterator

import pandas as pd

from harness.outcomes import METRICS, discrimination_for
from harness.reporting import words
from harness.reporting.findings.finding import MOST_NAMED, Finding, Prominence
from harness.reporting.task import TaskView
from harness.reporting.words import series


def assay_tests(task: TaskView) -> pd.DataFrame:
    """The rows of assays/ that the page shows. For survival they are those of discrimination, which has more power."""
    table = task.run.read("assays", task.name)
    return table[table["metric"] == discrimination_for(task.metric).name].dropna(subset="difference")


def findings(task: TaskView) -> Iterator[Finding]:
    tests = assay_tests(task)
    to_others, alone = (tests[(tests["added_to"] == "others") == wanted] for wanted in (True, False))
    if to_others.empty or (to_others["verdict"] == "not tested").all():
        return
    clinical = words.predictors_name(task.record, "clinical") if "clinical" in set(alone["added_to"]) else ""
    rest = "the other assays" if len(to_others) > 2 else "the other assay"
    rest += f" with {clinical}" if clinical else ""
    adding, idle = _by_verdict(to_others)
    if not adding:
        claim = f"No single assay is shown to add to {rest}"
    elif not idle:
        claim = f"Each of {series(adding)} adds to {rest}"
    else:
        adds = "add" if len(adding) > 1 else "adds"
        are = "are" if len(idle) > 1 else "is"
        claim = f"Of the assays, {series(adding)} {adds} to {rest}; {series(idle)} {are} not shown to"
    changes = (f"{words.number(test.difference, signed=True)} with {test.assay}" for test in to_others.itertuples())
    title = METRICS[to_others["metric"].iloc[0]].title
    text = f"{claim}: the {title} changes by {series(changes, MOST_NAMED)} (one-sided tests)."
    # Assays that overlap add nothing to each other, which must not be read as their being useless.
    if useful := _by_verdict(alone)[0]:
        verb = f"improves on {clinical}" if clinical else "predicts better than chance"
        subject = f"each of {series(useful)}" if len(useful) > 1 else useful[0]
        text += f" Taken alone, {subject} {verb}"
        text += "." if set(useful) <= set(adding) else ", so the others may stand in for it."
    yield Finding(text, Prominence.HEADLINE)
    for _, test in to_others[to_others["verdict"] == "better"].iterrows():
        gain, interval = words.number(test["difference"], signed=True), words.interval(*test[["ci_low", "ci_high"]])
        evidence = f"90% interval {interval}, one-sided {words.p_clause(test['p_value'])}"
        yield Finding(f"Adding {test['assay']} to the rest gives {gain} ({evidence}).", Prominence.DETAIL)


def _by_verdict(tests: pd.DataFrame) -> tuple[list[str], list[str]]:
    is_better = tests["verdict"] == "better"
    return list(tests["assay"][is_better]), list(tests["assay"][~is_better])
