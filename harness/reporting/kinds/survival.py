"""The words and figures for a survival outcome."""

from collections.abc import Iterable, Iterator

import pandas as pd

from harness.options import BASELINE
from harness.outcomes.survival.time_points import duration_in_words, in_words, readable_unit
from harness.reporting import drawing, markdown, words
from harness.reporting.drawing import Figure
from harness.reporting.figures import time_points
from harness.reporting.figures.risk_groups import cross_validated_groups, validated_groups
from harness.reporting.predictions import Predictions
from harness.reporting.task import TaskView
from harness.reporting.validation import Validation
from harness.reporting.words import counted, quantity
from harness.results.diagnostics.risk_groups import risk_groups_at
from harness.results.record import OutcomeRecord

STRATA = "event"
BASELINE_PREDICTS = "Kaplan-Meier curve"


def subject(record: OutcomeRecord) -> str:
    return "survival" if record.time == ["time"] else f"survival ({', '.join(record.time)})"


def raised(record: OutcomeRecord) -> str:
    return "where the event comes sooner"


def tally(record: OutcomeRecord) -> str:
    return counted(record.events, "event")


def columns(record: OutcomeRecord) -> tuple[list[str], list[str]]:
    return [], ["time", "event", "risk"]


def ordering(record: OutcomeRecord) -> list[str]:
    return ["risk"]


def main_figures(task: TaskView, predictions: Predictions) -> Iterator[Figure]:
    yield cross_validated_groups(predictions, predictions.labels[0])
    yield from time_points.roc(predictions)
    yield from time_points.run_calibration(predictions, task.task_table("calibration"))
    yield from time_points.decision_curves(predictions)


def further_figures(task: TaskView, predictions: Predictions) -> Iterator[Figure]:
    table = task.task_table("brier")
    table = table[table["label"].isin([*predictions.labels, BASELINE])][["label", "time", "brier"]]
    unit, divisor = readable_unit(table["time"].max(), task.record.time_unit)
    axes = drawing.panel(unit or "time", "Brier score (lower is better)")
    drawing.lines(axes, table.assign(time=table["time"] / divisor), "time", "brier", predictions.labels)
    caption = "The mean over the splits. A model helps at those times where it lies below the baseline."
    yield Figure("brier", "Brier score over time", caption, table, axes)


def validation_figures(validation: Validation, predictions: Predictions) -> Iterator[Figure]:
    yield validated_groups(predictions, validation.risk_cutpoints)
    yield from time_points.roc(predictions)
    yield from time_points.cohort_calibration(predictions)
    yield from time_points.decision_curves(predictions)


def survival_columns(record: OutcomeRecord) -> str:
    event = f", event in {markdown.name(record.event)}" if record.event else ""
    return f"time in {markdown.names(record.time)}{event}"


def outcome_methods(record: OutcomeRecord, patients: pd.DataFrame) -> Iterator[str]:
    yield f"The outcome was survival ({survival_columns(record)}), with {tally(record)}."
    for time in patients[patients["statistic"] == "follow_up"]["median"].dropna():
        follow_up = duration_in_words(time, record.time_unit)
        yield f"Median follow-up was {follow_up} by the reverse Kaplan-Meier method (Schemper and Smith 1996)."
    if record.cutoffs:
        first, last = (duration_in_words(pick(record.cutoffs), record.time_unit) for pick in (min, max))
        ends = first if first == last else f"{first} to {last}, depending on the split"
        yield f"Predictions were scored up to a time of {ends}."
    if record.max_time:
        yield f"In the risk groups, follow-up was censored at {duration_in_words(record.max_time, record.time_unit)}."


def run_methods(record: OutcomeRecord) -> Iterator[str]:
    yield from _time_methods(record.reported_times, record.time_unit)
    yield (
        "Censoring was allowed for by weights from the training samples' censoring distribution, as it was in the "
        "integrated Brier score (IBS; Graf et al. 1999). For cross-validated Kaplan-Meier curves (Simon et al. 2011), "
        "patients were divided into thirds by their predicted risk, averaged over the test sets that held them, so "
        "that each counted once."
    )


def validation_methods(validation: Validation) -> Iterator[str]:
    cutpoints = validation.risk_cutpoints
    where = "at the thirds of the predicted risk in this cohort"
    if cutpoints:
        where = f"at cut-points that were fixed on the training data ({words.series(map(quantity, cutpoints))})"
    yield from _time_methods(validation.breakdowns.at_times("auc").index, validation.cohort.time_unit)
    yield (
        "Censoring was allowed for by weights from the cohort's own censoring distribution, as it was in Uno's C and "
        f"the integrated Brier score (IBS; Graf et al. 1999). Patients were divided into risk groups {where}."
    )
    patients, _ = risk_groups_at(validation.predictions(*columns(validation.cohort)).of(validation.label), cutpoints)
    if patients["risk_group"].nunique() > 1:
        yield "The groups were compared by the log-rank test."
    yield "Hazard ratios came from Cox models (Cox 1972), with Efron's method for ties and Wald intervals."


def _time_methods(reported: Iterable[float], unit: str | None) -> Iterator[str]:
    if times := words.series(in_words(time, unit) for time in reported):
        yield (
            f"At {times}, the predicted risk of the event was assessed by the cumulative/dynamic AUC and the Brier "
            "score. Calibration (Van Calster et al. 2019) and net benefit (Vickers and Elkin 2006) were assessed at "
            "the same times, with Kaplan-Meier estimates of the observed risk; the calibration slope and intercept "
            "were on the scale of the log cumulative hazard."
        )
