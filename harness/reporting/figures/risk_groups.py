"""Kaplan-Meier curves by predicted risk, in a run and in a validation."""

import math

import numpy as np

from harness.outcomes.survival.time_points import duration_in_words
from harness.reporting import listing, words
from harness.reporting.drawing import Figure
from harness.reporting.figures.kaplan_meier import kaplan_meier_panel
from harness.reporting.predictions import Predictions
from harness.results.diagnostics import risk_groups as statistics


def cross_validated_groups(predictions: Predictions, label: str) -> Figure:
    patients = statistics.cross_validated_risk_groups(predictions.until_max_time(label))
    caption = (
        f"Patients in thirds by the risk that {label} gave them in the test sets. Each counts once, and a tick marks "
        f"censoring.{predictions.untested_note(label)} The log-rank test does not hold for cross-validated groups, so "
        "none is given."
    )
    table, axes = kaplan_meier_panel(patients, statistics.GROUP_NAMES, predictions.record.time_unit)
    return Figure("risk_groups", "Kaplan-Meier curves by predicted risk", caption, table, axes)


def validated_groups(predictions: Predictions, cutpoints: list[float] | None) -> Figure:
    caption = "Patients divided at the cut-points that the model saved in training."
    if not cutpoints:
        caption = "The model has no saved cut-points, so patients are divided at the thirds of this cohort's risks."
    unit = predictions.record.time_unit
    patients, names = statistics.risk_groups_at(predictions.until_max_time(predictions.labels[0]), cutpoints)
    ratios, log_rank = statistics.hazard_ratios(patients), statistics.log_rank(patients)
    ratios = ratios.assign(risk_group=[names[group] for group in ratios["risk_group"]], log_rank_p=log_rank)
    columns = {
        "Group": listing.texts(ratios["risk_group"]),
        "Patients": listing.counts(ratios["patients"]),
        "Events": listing.counts(ratios["events"]),
        "Median survival": [listing.Cell(duration_in_words(time, unit), time) for time in ratios["median_time"]],
        "Hazard ratio (95% interval)": [
            listing.Cell(words.estimate(row), row[0])
            for row in ratios[["hazard_ratio", "ci_low", "ci_high"]].to_numpy()
        ],
        "p": listing.numbers(ratios["p_value"], words.p_value),
    }
    notes = [] if math.isnan(log_rank) else [f"Log-rank {words.p_clause(log_rank)}."]
    if not math.isnan((per_sd := statistics.hazard_ratio_per_sd(patients)).value):
        ratio = words.estimate(np.exp(per_sd.with_interval), named=True)
        notes.append(f"For one standard deviation of predicted risk, the hazard ratio is {ratio}.")
    table, axes = kaplan_meier_panel(patients, names, unit)
    return Figure(
        "risk_groups",
        "Kaplan-Meier curves by risk group",
        f"{caption} A tick marks censoring.",
        table,
        axes,
        statistics=ratios,
        listing=listing.Listing(columns, " ".join(notes), sortable=False),
    )
