"""The words and figures for a survival outcome."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from harness.options import BASELINE
from harness.reporting import drawing, listing, markdown, words
from harness.reporting.drawing import Figure
from harness.reporting.figures import calibration
from harness.reporting.figures.kaplan_meier import kaplan_meier_panel
from harness.reporting.predictions import Predictions
from harness.reporting.task import TaskView
from harness.reporting.validation import Validation
from harness.reporting.words import counted, measure
from harness.results.diagnostics import survival as statistics
from harness.results.diagnostics.patients import calibration_groups, each_patient
from harness.results.record import OutcomeRecord

STRATA = "event"
BASELINE_PREDICTS = "Kaplan-Meier curve"
_GROUP_NAMES = {2: ("low risk", "high risk"), 3: ("low risk", "middle risk", "high risk")}
_CALIBRATION_AXES = ("predicted chance of the event", "observed share (Kaplan-Meier)")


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
    yield _cross_validated_groups(predictions, predictions.labels[0], "risk_groups")
    table = task.own_table("calibration")
    table = table[table["label"].isin(predictions.labels)][["label", "time", "quarter", "expected", "observed"]]
    if len(table):
        caption = (
            f"Events by time {measure(table['time'].iloc[0])}, the median time of the scored events, in quarters of "
            "each test set by predicted chance."
        )
        yield calibration.calibration(table, *_CALIBRATION_AXES, caption)


def further_figures(task: TaskView, predictions: Predictions) -> Iterator[Figure]:
    for place, label in enumerate(predictions.labels[1:], 2):
        yield _cross_validated_groups(predictions, label, f"risk_groups_{place}")
    table = task.own_table("brier")
    table = table[table["label"].isin([*predictions.labels, BASELINE])][["label", "time", "brier"]]
    axes = drawing.panel(_time_title(task.record), "Brier score (lower is better)")
    drawing.lines(axes, table, "time", "brier", predictions.labels)
    caption = "The mean over the splits. A model helps at those times where it lies below the baseline."
    yield Figure("brier", "Brier score over time", caption, table, axes)


def validation_figures(validation: Validation, predictions: Predictions) -> Iterator[Figure]:
    yield _validated_groups(predictions, validation.model["risk_cutpoints"])
    curves = validation.table("curves")
    if (horizon := statistics.calibration_time(predictions.table, curves["time"].unique())) is None:
        return
    chances = 1 - curves[curves["time"] == horizon].set_index("sample")["survival"]
    rows = predictions.table.assign(chance=predictions.table["sample"].map(chances))
    patients, [label] = each_patient(rows, ["time", "event"], ["chance"]), predictions.labels
    groups, when = calibration_groups(len(patients)), f"by time {measure(horizon)}"
    table = statistics.calibration_curve(patients, horizon, groups).assign(label=label, time=horizon)
    caption = f"Events {when}, the median time of the events, in {groups} groups of equal size by predicted chance."
    figure = calibration.calibration(table, *_CALIBRATION_AXES, caption)
    yield calibration.with_lines(figure, {label: statistics.calibration_line(patients, horizon)}, with_intervals=True)
    model, everyone = (statistics.net_benefit(own, horizon) for own in (patients, patients.assign(chance=1.0)))
    yield calibration.decision_curve(model, everyone, f"The worth of acting on the chance of the event {when}.")


def survival_columns(record: OutcomeRecord) -> str:
    event = f", event in {markdown.name(record.event)}" if record.event else ""
    return f"time in {markdown.names(record.time)}{event}"


def outcome_methods(record: OutcomeRecord, patients: pd.DataFrame) -> Iterator[str]:
    yield f"The outcome was survival ({survival_columns(record)}), with {tally(record)}."
    for time in patients[patients["statistic"] == "follow_up"]["median"].dropna():
        yield f"Median follow-up was {measure(time)} by the reverse Kaplan-Meier method (Schemper and Smith 1996)."
    if cutoffs := record.cutoffs:
        ends = " to ".join(dict.fromkeys(measure(pick(cutoffs)) for pick in (min, max)))
        yield f"Predictions were scored up to time {ends}{', depending on the split' * (' to ' in ends)}."


def run_methods(record: OutcomeRecord) -> Iterator[str]:
    yield (
        "The integrated Brier score (IBS; Graf et al. 1999) was weighted by the training samples' censoring "
        "distribution. For cross-validated Kaplan-Meier curves (Simon et al. 2011), patients were divided into thirds "
        "by their predicted risk, averaged over the test sets that held them, so that each counted once."
    )


def validation_methods(validation: Validation) -> Iterator[str]:
    cutpoints = validation.model["risk_cutpoints"]
    where = "at the thirds of the predicted risk in this cohort"
    if cutpoints:
        where = f"at cut-points that were fixed on the training data ({words.series(map(measure, cutpoints))})"
    yield (
        "The integrated Brier score (IBS; Graf et al. 1999) and Uno's C were weighted by the cohort's own censoring "
        f"distribution. Patients were divided into risk groups {where}. The groups were compared by the log-rank "
        "test, and hazard ratios came from a Cox model (Cox 1972), with Efron's method for ties and Wald intervals. "
        "Calibration (Van Calster et al. 2019) and net benefit (Vickers and Elkin 2006) were assessed at the median "
        "time of the events, with Kaplan-Meier estimates of the observed risk. The calibration slope and intercept "
        "were on the scale of the log cumulative hazard."
    )


def _cross_validated_groups(predictions: Predictions, label: str, name: str) -> Figure:
    patients = statistics.cross_validated_risk_groups(predictions.of(label))
    caption = (
        f"Patients in thirds by the risk that {label} gave them in the test sets. Each counts once, and a tick marks "
        "censoring. The log-rank test does not hold for cross-validated groups, so none is given."
    )
    table, axes = kaplan_meier_panel(patients, _GROUP_NAMES[statistics.RISK_GROUPS], _time_title(predictions.record))
    return Figure(name, f"Kaplan-Meier curves by predicted risk: {label}", caption, table, axes)


def _validated_groups(predictions: Predictions, cutpoints: list[float] | None) -> Figure:
    caption = "Patients divided at the cut-points that the model saved in training."
    if not cutpoints:
        cutpoints = predictions.table["risk"].quantile([1 / 3, 2 / 3]).tolist()
        caption = "The model has no saved cut-points, so patients are divided at the thirds of this cohort's risks."
    patients, names = statistics.risk_groups_at(predictions.table, cutpoints), _GROUP_NAMES[len(cutpoints) + 1]
    table, axes = kaplan_meier_panel(patients, names, _time_title(predictions.record))
    figure = Figure(
        "risk_groups", "Kaplan-Meier curves by risk group", f"{caption} A tick marks censoring.", table, axes
    )

    ratios, log_rank = statistics.hazard_ratios(patients), statistics.log_rank(patients)
    ratios = ratios.assign(risk_group=[names[group] for group in ratios["risk_group"]], log_rank_p=log_rank)
    findings = []
    if len(ratios) == 1:
        findings.append(f"All patients fall in the {ratios['risk_group'][0]} group, so no groups can be compared.")
    elif not math.isnan(log_rank):
        verdict = "differ" if log_rank < words.LEVEL else "are not shown to differ"
        findings.append(f"The risk groups {verdict} (log-rank {words.p_clause(log_rank)}).")
    for row in ratios.dropna(subset="ci_low").tail(1).itertuples():
        ratio, reference = (
            words.estimate((row.hazard_ratio, row.ci_low, row.ci_high), named=True),
            ratios.dropna(subset="hazard_ratio").iloc[0],
        )
        findings.append(f"The hazard ratio of {row.risk_group} against {reference['risk_group']} is {ratio}.")
    if not math.isnan((per_sd := statistics.hazard_ratio_per_sd(patients)).value):
        ratio = words.estimate(np.exp(per_sd.with_interval), named=True)
        findings.append(f"For one standard deviation of predicted risk, the hazard ratio is {ratio}.")
    cells = {
        "Group": listing.texts(ratios["risk_group"]),
        "Patients": listing.counts(ratios["patients"]),
        "Events": listing.counts(ratios["events"]),
        "Median time": listing.numbers(ratios["median_time"], measure),
        "Hazard ratio (95% interval)": [
            listing.Cell(words.estimate(row), row[0])
            for row in ratios[["hazard_ratio", "ci_low", "ci_high"]].to_numpy()
        ],
        "p": listing.numbers(ratios["p_value"], words.p_value),
    }
    note = "" if math.isnan(log_rank) else f"Log-rank {words.p_clause(log_rank)}."
    return replace(
        figure, statistics=ratios, listing=listing.Listing(cells, note, sortable=False), finding=" ".join(findings)
    )


def _time_title(record: OutcomeRecord) -> str:
    return "time" if record.time == ["time"] else f"time ({', '.join(record.time)})"
