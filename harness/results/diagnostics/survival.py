"""Scores over time, and the ROC curve, calibration and net benefit of the predicted risk at one time.

Rows have the columns `split`, `time`, `event` and `risk`, which is that of the event by the `horizon`.
"""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from harness.outcomes.quantiles import equal_groups
from harness.outcomes.survival.kaplan_meier import KaplanMeier
from harness.outcomes.survival.metrics import brier_errors
from harness.outcomes.survival.outcome import SurvivalOutcome, SurvivalPrediction
from harness.outcomes.survival.time_metrics import metrics_at
from harness.outcomes.survival.time_points import risk_at
from harness.results.diagnostics.adjusting import effects_table
from harness.results.diagnostics.classes import LEAST_CHANCE, THRESHOLDS
from harness.results.diagnostics.classes import roc_curve as class_roc_curve
from harness.results.diagnostics.models import Z_95, Coefficient, cox
from harness.results.diagnostics.patients import Characteristic
from harness.results.diagnostics.risk_groups import median_time
from harness.results.diagnostics.scorer import ESTIMATE, Scorer, stacked

Scored = Sequence[tuple[SurvivalOutcome, SurvivalPrediction]]

_BRIER_STEPS = 40
_QUARTERS = 4


def patient_columns(truth: pd.DataFrame) -> pd.Series | None:
    return None


def sample_labels(truth: pd.DataFrame) -> pd.Series:
    return truth["event"].map({0: "censored", 1: "event"})


def outcome_rows(outcome: SurvivalOutcome) -> list[Characteristic]:
    """The median follow-up is that of the reverse Kaplan-Meier curve. The `level` of a time is its unit."""
    truth, unit = pd.DataFrame(outcome.truth_columns()), outcome.time_unit or ""
    return [
        Characteristic("", "events", count=truth["event"].sum(), share=truth["event"].mean()),
        Characteristic("", "follow_up", unit, median=median_time(truth.assign(event=1 - truth["event"]))),
        Characteristic("", "time_to_event", unit, median=median_time(truth)),
    ]


def score_tables(outcome: SurvivalOutcome, scorer: Scorer) -> dict[str, pd.DataFrame]:
    parts: list[tuple[dict[str, object], pd.DataFrame]] = [
        ({"time": time, "metric": name}, scorer.estimates(metric))
        for time in outcome.reported_times
        for name, metric in metrics_at(time).items()
    ]
    return {"time_points": stacked(parts, ESTIMATE)} if parts else {}


def split_tables(every_truth: Sequence[SurvivalOutcome], scored: Scored) -> dict[str, pd.DataFrame]:
    """The Brier scores end at the earliest cut-off, so that every split counts at every time."""
    times = np.linspace(0, min(truth.times[-1] for truth in every_truth), _BRIER_STEPS + 1)
    scores = [
        np.interp(times, truth.times, (brier_errors(truth, prediction.curves) ** 2).mean(axis=0))
        for truth, prediction in scored
    ]
    curves = []
    for horizon in every_truth[0].reported_times:
        curve = calibration_curve(_rows_at(horizon, scored).dropna(), horizon, _QUARTERS)
        curves.append(curve.rename(columns={"group": "quarter"}))
    calibration = pd.concat(curves) if curves else pd.DataFrame()
    return {
        "brier": pd.DataFrame({"time": times, "brier": np.mean(scores, axis=0)}),
        "calibration": calibration.reindex(columns=["time", "quarter", "predictions", "expected", "observed"]),
    }


def _rows_at(horizon: float, scored: Scored) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame(
            {"split": split, **truth.truth_columns(), "chance": risk_at(horizon, truth.times, prediction.curves)}
        )
        for split, (truth, prediction) in enumerate(scored)
    )


def adjusted_effects(
    truth: SurvivalOutcome, prediction: SurvivalPrediction, covariates: pd.DataFrame
) -> pd.DataFrame | None:
    event = truth.event & (truth.time <= (truth.max_time or np.inf))
    return effects_table("hazard_ratio", prediction.risk, covariates, lambda terms: cox(terms, truth.time, event))


def roc_curve(rows: pd.DataFrame, horizon: float) -> pd.DataFrame:
    """Events by the horizon against those followed past it. An event at T weighs 1 / G(T-), as in the AUC."""
    time, event = rows["time"].to_numpy(float), rows["event"].to_numpy() == 1
    is_case = event & (time <= horizon)
    followed = KaplanMeier.of(time, event).of_censoring().survival(time, just_before=True)
    rows = rows.assign(is_class=is_case, weight=1 / np.where(is_case, followed, 1))
    return class_roc_curve(rows[is_case | (time > horizon)])


def event_share(rows: pd.DataFrame, horizon: float) -> tuple[float, float, float]:
    """The Kaplan-Meier estimate of the share with the event by the horizon, and its 95% log-log interval."""
    table = KaplanMeier.of(rows["time"].to_numpy(float), rows["event"].to_numpy())
    survival = float(table.survival(horizon))
    if not 0 < survival < 1:
        return 1 - survival, math.nan, math.nan
    # The ends are S^(1 / w) and S^w, where log w = z SE(log S) / -log S.
    widening = math.exp(Z_95 * math.sqrt(table.log_variance(horizon)) / -math.log(survival))
    return 1 - survival, 1 - survival ** (1 / widening), 1 - survival**widening


def calibration_curve(rows: pd.DataFrame, horizon: float, groups: int) -> pd.DataFrame:
    """Groups of equal size by `risk`. They are formed within each split, and then pooled."""
    group = rows.groupby("split")["chance"].transform(lambda risk: equal_groups(risk.to_numpy(), groups))
    found = [
        (horizon, int(number) + 1, len(members), members["chance"].mean(), *event_share(members, horizon))
        for number, members in rows.groupby(group.to_numpy())
    ]
    return pd.DataFrame(found, columns=["time", "group", "predictions", "expected", "observed", "ci_low", "ci_high"])


def calibration_line(rows: pd.DataFrame, horizon: float) -> dict[str, Coefficient]:
    """The slope and intercept on the log of the predicted cumulative hazard by the horizon.

    The intercept compares the observed share of events with the mean predicted `risk`, on that scale.
    """
    risk, time = rows["chance"].to_numpy().clip(LEAST_CHANCE, 1 - LEAST_CHANCE), rows["time"].to_numpy(float)
    observed, low, _ = event_share(rows, horizon)
    intercept = Coefficient()
    if not math.isnan(low):
        found, lowest, expected = _log_hazard(np.array([observed, low, risk.mean()]))
        intercept = Coefficient(found - expected, (found - lowest) / Z_95)
    [slope] = cox(_log_hazard(risk)[:, None], time, (rows["event"].to_numpy() == 1) & (time <= horizon))
    return {"slope": slope, "intercept": intercept}


def net_benefit(rows: pd.DataFrame, horizon: float) -> np.ndarray:
    """At each of `THRESHOLDS`, of treating those whose `risk` reaches it. Kaplan-Meier allows for censoring."""
    ordered = rows.sort_values("chance")
    time, event = ordered["time"].to_numpy(float), ordered["event"].to_numpy()
    untreated = ordered["chance"].searchsorted(THRESHOLDS)
    survival = {first: KaplanMeier.of(time[first:], event[first:]).survival(horizon) for first in set(untreated)}
    with_event = 1 - np.array([survival[first] for first in untreated])
    return (1 - untreated / len(rows)) * (with_event - (1 - with_event) * THRESHOLDS / (1 - THRESHOLDS))


def _log_hazard(risk: np.ndarray) -> np.ndarray:
    return np.log(-np.log1p(-risk))
