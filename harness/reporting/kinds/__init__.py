"""What the report says and draws for each outcome kind. No other part of it asks which kind a task has."""

from collections.abc import Iterator
from typing import Protocol

import pandas as pd

from harness.reporting.drawing import Figure
from harness.reporting.kinds import classes, regression, survival
from harness.reporting.predictions import Predictions
from harness.reporting.task import TaskView
from harness.reporting.validation import Validation
from harness.results.record import OutcomeRecord


class KindReport(Protocol):
    """Each kind is a module with these names. A `record` is that of a task, or of a validation cohort."""

    STRATA: str  # It completes "stratified by".
    BASELINE_PREDICTS: str  # It completes "a baseline that predicts the training samples'".

    def subject(self, record: OutcomeRecord) -> str:
        """What is predicted, for the title."""

    def raised(self, record: OutcomeRecord) -> str:
        """Where a gene that is "up" is higher; empty where the directions name their classes themselves."""

    def tally(self, record: OutcomeRecord) -> str:
        """The outcome in numbers, such as "12 events"."""

    def columns(self, record: OutcomeRecord) -> tuple[list[str], list[str]]:
        """The columns of the table of predictions that hold text, and those that hold numbers."""

    def ordering(self, record: OutcomeRecord) -> list[str]:
        """The columns by which a model puts samples in order."""

    def main_figures(self, task: TaskView, predictions: Predictions) -> Iterator[Figure]:
        """The figures that lead the page. In a study of many tasks, only the first is drawn."""

    def further_figures(self, task: TaskView, predictions: Predictions) -> Iterator[Figure]: ...

    def validation_figures(self, validation: Validation, predictions: Predictions) -> Iterator[Figure]: ...

    def outcome_methods(self, record: OutcomeRecord, patients: pd.DataFrame) -> Iterator[str]:
        """Like the next two, it gives sentences of Markdown."""

    def run_methods(self, record: OutcomeRecord) -> Iterator[str]: ...

    def validation_methods(self, validation: Validation) -> Iterator[str]: ...


_KINDS: dict[str, KindReport] = {"class": classes, "survival": survival, "regression": regression}


def kind_of(record: OutcomeRecord) -> KindReport:
    return _KINDS[record.outcome]
