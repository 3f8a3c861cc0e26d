"""What a run or a validation found, in words, for the page and the terminal alike.

Verdicts come from the tables, and are only worded here. Each module answers one question, with a generator of
`Finding`s that is listed below. Equally prominent ones keep that order. Nothing here draws.
"""

from harness.reporting.findings import (
    across,
    added_value,
    assays,
    breakdowns,
    calibration,
    calls,
    cohorts,
    each_patient,
    failures,
    likeness,
    panel,
    rivals,
    signatures,
    technical,
    validated_gain,
    validation,
    verdict,
)
from harness.reporting.findings.finding import Answer, Prominence
from harness.reporting.task import TaskGroup, TaskView
from harness.reporting.validation import Validation

# These are asked only if a model other than the baseline finished, so `task.winner` is a row.
_OF_A_TASK = (
    assays.findings,
    added_value.findings,
    verdict.findings,
    calls.of_task,
    breakdowns.findings,
    calibration.of_task,
    cohorts.findings,
    panel.findings,
    rivals.findings,
)
# These are asked only if the cohort has outcomes.
_OF_A_VALIDATION = (
    validated_gain.findings,
    validation.discrimination,
    calls.of_validation,
    breakdowns.findings,
    likeness.aligning,
    calibration.of_validation,
)
_OF_ANY_PREDICTION = (each_patient.findings, validation.unscored, likeness.unusual_samples)


def task_answer(task: TaskView) -> Answer:
    found = list(verdict.no_result(task)) or [finding for ask in _OF_A_TASK for finding in ask(task)]
    if task.record.technical:  # then no other headline may claim anything
        found = [
            *technical.findings(task),
            *(finding for finding in found if finding.prominence != Prominence.HEADLINE),
        ]
    return Answer.of([*signatures.headlines(task), *found, *signatures.points(task), *failures.findings(task)])


def group_answer(group: TaskGroup) -> Answer:
    return Answer.of(across.findings(group))


def validation_answer(folder: Validation) -> Answer:
    if folder.cohort.scored:
        asked = [*_OF_A_VALIDATION, *_OF_ANY_PREDICTION]
    else:
        asked = [*_OF_ANY_PREDICTION, likeness.aligning]
    return Answer.of(finding for ask in asked for finding in ask(folder))
