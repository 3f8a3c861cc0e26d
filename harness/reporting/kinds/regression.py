"""The words and figures for a numeric outcome."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from harness.reporting import drawing, markdown
from harness.reporting.drawing import BLUE, GREY, Figure
from harness.reporting.figures.calibration import with_lines
from harness.reporting.predictions import Predictions
from harness.reporting.task import TaskView
from harness.reporting.validation import Validation
from harness.reporting.words import quantity
from harness.results.diagnostics.patients import each_patient
from harness.results.diagnostics.regression import calibration_line
from harness.results.record import OutcomeRecord

STRATA = "quantiles of the outcome"
BASELINE_PREDICTS = "mean"


def subject(record: OutcomeRecord) -> str:
    return record.target or "a number"


def raised(record: OutcomeRecord) -> str:
    return f"where {subject(record)} is higher"


def tally(record: OutcomeRecord) -> str:
    return ""


def columns(record: OutcomeRecord) -> tuple[list[str], list[str]]:
    return [], ["truth", "predicted"]


def ordering(record: OutcomeRecord) -> list[str]:
    return ["predicted"]


def main_figures(task: TaskView, predictions: Predictions) -> Iterator[Figure]:
    return _figures(predictions)


def further_figures(task: TaskView, predictions: Predictions) -> Iterator[Figure]:
    yield from ()


def validation_figures(validation: Validation, predictions: Predictions) -> Iterator[Figure]:
    return _figures(predictions)


def outcome_methods(record: OutcomeRecord, patients: pd.DataFrame) -> Iterator[str]:
    for row in patients[patients["statistic"] == "outcome"].itertuples():
        spread = f"median {quantity(row.median)}, quartiles {quantity(row.quartile_1)} to {quantity(row.quartile_3)}"
        yield f"The outcome was the number {markdown.name(subject(record))} ({spread})."


def run_methods(record: OutcomeRecord) -> Iterator[str]:
    yield (
        "R² was measured against the training samples' mean. Calibration was assessed on all test predictions "
        "together, by the slope of observed on predicted values and by their mean difference."
    )


def validation_methods(validation: Validation) -> Iterator[str]:
    yield (
        "R² was measured against the training samples' mean. The calibration slope came from a least-squares "
        "regression of observed on predicted values, and the intercept was their mean difference, both with "
        "Student's intervals."
    )


def _figures(predictions: Predictions) -> Iterator[Figure]:
    best, name = predictions.labels[0], subject(predictions.record)
    table = each_patient(predictions.of(best), ["truth"], ["predicted"])
    dots = f"A dot for each patient, at {best}'s prediction"
    dots += ", averaged over the splits that tested it." if predictions.resampled else "."
    dots += predictions.untested_note(best)
    style: Any = {"color": BLUE, "markersize": 4, "alpha": 0.6, "markeredgewidth": 0}

    axes = drawing.panel(f"predicted {name}", f"observed {name}", 3.1, 3.1)
    drawing.diagonal(axes, table)
    axes.plot(table["predicted"], table["truth"], "o", **style)
    figure = Figure("observed", "Observed against predicted", f"{dots} On the diagonal it is exact.", table, axes)
    rows = {label: predictions.of(label) if predictions.resampled else table for label in predictions.labels}
    yield with_lines(
        figure, {label: calibration_line(points) for label, points in rows.items()}, not predictions.resampled
    )

    table = table.assign(residual=table["truth"] - table["predicted"])
    axes = drawing.panel(f"predicted {name}", "observed \N{MINUS SIGN} predicted", height=3.1)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.plot(table["predicted"], table["residual"], "o", **style)
    caption = f"{dots} A curve or a funnel shows that errors depend on the size of the prediction."
    yield Figure("residuals", "Residuals", caption, table, axes)
