"""How often the model calls the right class, which a high AUROC does not promise."""

import math
from collections.abc import Iterator

import pandas as pd

from harness.reporting.findings.finding import Finding
from harness.reporting.task import TaskView
from harness.reporting.validation import Validation
from harness.results.record import OutcomeRecord


def of_task(task: TaskView) -> Iterator[Finding]:
    return _findings(task.record, task.means.loc[task.featured["label"]])


def of_validation(validation: Validation) -> Iterator[Finding]:
    return _findings(validation.cohort, validation.scores["value"])


def _findings(record: OutcomeRecord, scores: pd.Series) -> Iterator[Finding]:
    if record.outcome != "class":
        return
    if record.positive is None:
        yield Finding(f"The model calls the right class for {scores['accuracy']:.0%} of the samples.")
    elif not math.isnan(scores["recall"] + scores["specificity"]):
        yield Finding(
            f"The model's calls of '{record.positive}' have a sensitivity of {scores['recall']:.0%} and a "
            f"specificity of {scores['specificity']:.0%}."
        )
