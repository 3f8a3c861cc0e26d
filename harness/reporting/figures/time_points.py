"""Discrimination, calibration and net benefit of a survival model at each reported time."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from harness.outcomes.survival.time_points import in_words
from harness.reporting import drawing, listing, words
from harness.reporting.drawing import Figure
from harness.reporting.figures import calibration
from harness.reporting.figures.decision_curve import benefit_table, decision_curve
from harness.reporting.predictions import Predictions
from harness.results.diagnostics import survival as statistics
from harness.results.diagnostics.patients import calibration_groups
from harness.results.diagnostics.scorer import ESTIMATE

_CALIBRATION_AXES = ("predicted risk of the event", "observed risk (Kaplan-Meier)")


def roc(predictions: Predictions) -> Iterator[Figure]:
    """With the table of scores at each time beneath it."""
    best, areas = predictions.labels[0], predictions.breakdowns.at_times("auc")
    if areas.empty:
        return
    errors = predictions.breakdowns.at_times("brier").reindex(areas.index)
    legend = {time: f"{_name(predictions, time)} (AUC {area:.2f})" for time, area in areas["value"].items()}
    table = pd.concat(
        statistics.roc_curve(predictions.at(time, best), time).assign(time=time, label=label)
        for time, label in legend.items()
    )
    axes = drawing.unit_square("1 \N{MINUS SIGN} specificity", "sensitivity")
    drawing.lines(axes, table, "false_positive_rate", "true_positive_rate", list(legend.values()))
    caption = "How well the predicted risk tells those who had the event by each time from those still free of it."
    if predictions.resampled:
        caption += f" The mean of the test sets' curves, for {best}."
    columns = {"At": listing.texts(_name(predictions, time) for time in areas.index)}
    for title, scores in (("AUC", areas), ("Brier score", errors)):
        cells = [listing.Cell(words.estimate(row), row[0]) for row in scores[ESTIMATE].to_numpy()]
        columns[f"{title} (95% interval)"] = cells
    note = "A lower Brier score is better."
    if undefined := [_name(predictions, time) for time in predictions.record.reported_times if time not in areas.index]:
        note += f" At {words.series(undefined)}, there is no pair of patients with and without the event to compare."
    beneath = listing.Listing(columns, note, sortable=False)
    yield Figure("roc", "Time-dependent ROC curves", f"{caption} The diagonal is chance.", table, axes, listing=beneath)


def run_calibration(predictions: Predictions, stored: pd.DataFrame) -> Iterator[Figure]:
    """From a run's table of calibration."""
    best = predictions.labels[0]
    table = stored[stored["label"] == best][["time", "quarter", "expected", "observed"]]
    if len(table):
        caption = f"Each test set in quarters, by the risk that {best} predicted for each time."
        yield _calibration(predictions, table, caption)


def cohort_calibration(predictions: Predictions) -> Iterator[Figure]:
    if patients := {time: predictions.at(time, predictions.labels[0]) for time in predictions.followed_times()}:
        groups = calibration_groups(min(map(len, patients.values())))
        table = pd.concat(statistics.calibration_curve(rows, time, groups) for time, rows in patients.items())
        caption = f"Patients in {groups} groups of equal size, by their predicted risk for each time."
        yield _calibration(predictions, table, caption)


def _calibration(predictions: Predictions, table: pd.DataFrame, caption: str) -> Figure:
    table = table.assign(label=[_name(predictions, time) for time in table["time"]])
    figure = calibration.calibration(table, *_CALIBRATION_AXES, caption)
    lines = {
        _name(predictions, time): statistics.calibration_line(predictions.at(time, predictions.labels[0]), time)
        for time in predictions.followed_times()
    }
    return calibration.with_lines(figure, lines, with_intervals=not predictions.resampled) if lines else figure


def decision_curves(predictions: Predictions) -> Iterator[Figure]:
    panels = {}
    for time in predictions.followed_times():
        models = {role: predictions.at(time, label) for role, label in predictions.rivals.items()}
        table = benefit_table(partial(statistics.net_benefit, horizon=time), models)
        panels[f"Event by {_name(predictions, time)}"] = table.assign(time=time)
    if panels:
        yield decision_curve(panels, f"The worth of acting on the risk that {predictions.rivals['model']} predicts.")


def _name(predictions: Predictions, time: float) -> str:
    return in_words(time, predictions.record.time_unit)
