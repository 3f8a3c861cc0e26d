"""The figure of what each assay adds."""

from collections.abc import Iterator

import numpy as np

from harness.outcomes import METRICS
from harness.reporting import drawing, words
from harness.reporting.drawing import BLUE, GREY, Figure, axis_title
from harness.reporting.findings.assays import assay_tests
from harness.reporting.task import TaskView
from harness.reporting.words import number


def assay_gains(task: TaskView) -> Iterator[Figure]:
    table = assay_tests(task).drop(columns=["p_value", "splits", "failed"])
    if table.empty:
        return
    metric, has_clinical = METRICS[table["metric"].iloc[0]], "clinical" in set(table["added_to"])
    added_to = {"baseline": "alone", "clinical": "added to the clinical columns", "others": "added to all the rest"}
    labels = table["assay"] + ", " + table["added_to"].map(added_to)
    axes = drawing.row_panel(labels, axis_title(metric, "change in "))
    colours = np.where(table["verdict"] == "better", BLUE, GREY)
    drawing.intervals(axes, table["difference"], table["ci_low"], table["ci_high"], colours)
    drawing.annotate_rows(axes, (f"{number(row.without_it)} to {number(row.with_it)}" for row in table.itertuples()))
    axes.axvline(0, color=GREY, linewidth=1)
    axes.axhline((table["added_to"] != "others").sum() - 0.5, color=GREY, linewidth=0.5)
    start = words.predictors_name(task.record, "clinical") if has_clinical else "the baseline"
    caption = (
        f"The change in the blend's {metric.title} when an assay is added to {start} (above) and to everything else "
        "(below), with a 90% interval and the scores before and after. Blue marks a one-sided p under 0.05. "
        "An assay that helps above but not below repeats what the others tell."
    )
    yield Figure("assay_gains", "What each assay adds", caption, table, axes)
