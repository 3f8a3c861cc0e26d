"""Risk groups, their tests, and the calibration and net benefit of a predicted chance of the event.

Rows have the columns `time` and `event`, and whichever of `risk`, `risk_group` and `chance` a function names.
"""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from harness.outcomes.quantiles import equal_groups
from harness.results.diagnostics.classes import THRESHOLDS
from harness.results.diagnostics.models import Z_95, Coefficient, cox
from harness.results.diagnostics.patients import Characteristic, each_patient

RISK_GROUPS = 3
_LEAST_TO_RANK = 5  # Ranks within a smaller test set say too little, so its risks are compared as they are.
_LEAST_CHANCE = 1e-6


def subgroups(truth: pd.DataFrame) -> pd.Series | None:
    return None


def sample_labels(truth: pd.DataFrame) -> pd.Series:
    return truth["event"].map({0: "censored", 1: "event"})


def outcome_rows(truth: pd.DataFrame) -> list[Characteristic]:
    """The median follow-up is that of the reverse Kaplan-Meier curve, in which censoring is the event."""
    return [
        Characteristic("", "events", count=truth["event"].sum(), share=truth["event"].mean()),
        Characteristic("", "follow_up", median=median_time(truth.assign(event=1 - truth["event"]))),
        Characteristic("", "time_to_event", median=median_time(truth)),
    ]


def cross_validated_risk_groups(rows: pd.DataFrame) -> pd.DataFrame:
    """Thirds of the patients by their mean rank of `risk` in the test sets, as each split's model has its own scale."""
    by_split = rows.groupby("split")["risk"]
    if by_split.size().median() >= _LEAST_TO_RANK:
        rows = rows.assign(risk=(by_split.rank() - 0.5) / by_split.transform("size"))
    patients = each_patient(rows, ["time", "event"], ["risk"])
    return patients.assign(risk_group=equal_groups(patients["risk"].to_numpy().round(12), RISK_GROUPS))


def risk_groups_at(rows: pd.DataFrame, cutpoints: Sequence[float]) -> pd.DataFrame:
    """A patient whose `risk` equals a cut-point belongs to the group below it."""
    patients = each_patient(rows, ["time", "event"], ["risk"])
    return patients.assign(risk_group=np.searchsorted(cutpoints, patients["risk"]))


def life_table(rows: pd.DataFrame) -> pd.DataFrame:
    """The Kaplan-Meier estimate at each time that someone leaves, with Greenwood's variance of its log."""
    table = rows.groupby("time")["event"].agg(events="sum", leaving="size").reset_index()
    at_risk, events = table["leaving"][::-1].cumsum()[::-1], table["events"]
    return pd.DataFrame(
        {
            "time": table["time"],
            "at_risk": at_risk,
            "events": events,
            "censored": table["leaving"] - events,
            "event_free": (1 - events / at_risk).cumprod(),
            "log_variance": (events / (at_risk * (at_risk - events))).cumsum(),
        }
    )


def median_time(rows: pd.DataFrame) -> float:
    """NaN if the curve never falls to a half. Where it rests at a half, the middle of that stretch, as in R."""
    table = life_table(rows)
    reached, passed = (table["time"][table["event_free"] <= 0.5 + margin].min() for margin in (1e-9, -1e-9))
    return float(reached if math.isnan(passed) else (reached + passed) / 2)


def log_rank(patients: pd.DataFrame) -> float:
    """The p-value for any difference between the risk groups; NaN if they cannot be compared."""
    times = np.unique(patients["time"][patients["event"] == 1])
    groups = [own for _, own in patients.groupby("risk_group")]
    at_risk = np.array([len(own) - np.sort(own["time"]).searchsorted(times) for own in groups])
    events = patients.groupby("time")["event"].sum().loc[times].to_numpy(float)
    total = at_risk.sum(axis=0)
    shares, spread = at_risk / total, events * (total - events) / np.maximum(total - 1, 1)
    excess = np.array([own["event"].sum() for own in groups]) - shares @ events
    variance = np.diag(shares @ spread) - (shares * spread) @ shares.T
    if not (freedom := np.linalg.matrix_rank(variance, tol=1e-9)):
        return math.nan
    return float(chdtrc(freedom, excess @ np.linalg.pinv(variance, rcond=1e-9) @ excess))


def hazard_ratios(patients: pd.DataFrame) -> pd.DataFrame:
    """A row for each risk group, from one Cox model. The reference is the lowest group that has an event."""
    by_group = patients.groupby("risk_group")
    table = by_group["event"].agg(patients="size", events="sum")
    table["median_time"] = [median_time(own) for _, own in by_group]
    table[["hazard_ratio", "ci_low", "ci_high", "p_value"]] = math.nan
    # The hazard of a group without events is estimated as 0, so it takes no part in the comparison of the others.
    compared = table.index[table["events"] > 0]
    if len(compared) > 1:
        rows = patients[patients["risk_group"].isin(compared)]
        indicators = rows["risk_group"].to_numpy()[:, None] == compared[1:].to_numpy()
        table.loc[compared[0], "hazard_ratio"] = 1.0
        for group, found in zip(compared[1:], _cox(indicators, rows), strict=True):
            table.loc[group, "hazard_ratio":] = (*np.exp(found.with_interval), found.p_value)
    return table.reset_index()


def hazard_ratio_per_sd(patients: pd.DataFrame) -> Coefficient:
    """The log hazard ratio for one standard deviation of `risk`, which needs no cut-point."""
    if patients["risk"].nunique() < 2:
        return Coefficient()
    return _cox(patients[["risk"]].to_numpy() / patients["risk"].std(), patients)[0]


def event_share(rows: pd.DataFrame, horizon: float) -> tuple[float, float, float]:
    """The Kaplan-Meier estimate of the share with the event by the horizon, and its 95% log-log interval."""
    table = life_table(rows)
    table = table[table["time"] <= horizon]
    free, variance = table[["event_free", "log_variance"]].iloc[-1] if len(table) else (1.0, 0.0)
    if not 0 < free < 1:
        return 1 - free, math.nan, math.nan
    widening = math.exp(Z_95 * math.sqrt(variance) / -math.log(free))
    return 1 - free, 1 - free ** (1 / widening), 1 - free**widening


def calibration_time(rows: pd.DataFrame, grid: np.ndarray) -> float | None:
    """The first time of the grid by which half of the events within it have happened; None without events."""
    times = rows["time"][(rows["event"] == 1) & (rows["time"] <= grid.max())]
    return float(grid[grid >= times.median()].min()) if len(times) else None


def calibration_curve(patients: pd.DataFrame, horizon: float, groups: int) -> pd.DataFrame:
    """Groups of equal size by the predicted `chance` of the event by the horizon."""
    members = patients.groupby(equal_groups(patients["chance"].to_numpy(), groups))
    rows = [(len(own), own["chance"].mean(), *event_share(own, horizon)) for _, own in members]
    return pd.DataFrame(rows, columns=["predictions", "expected", "observed", "ci_low", "ci_high"])


def calibration_line(patients: pd.DataFrame, horizon: float) -> dict[str, Coefficient]:
    """The slope and intercept on the log of the predicted cumulative hazard by the horizon.

    The intercept compares the observed share of events with the mean predicted `chance`, on that scale.
    """
    chance = patients["chance"].to_numpy().clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    followed = patients.assign(event=patients["event"] * (patients["time"] <= horizon))
    observed, low, _ = event_share(patients, horizon)
    intercept = Coefficient()
    if not math.isnan(low):
        found, lowest, expected = _log_hazard(np.array([observed, low, chance.mean()]))
        intercept = Coefficient(found - expected, (found - lowest) / Z_95)
    return {"slope": _cox(_log_hazard(chance)[:, None], followed)[0], "intercept": intercept}


def net_benefit(patients: pd.DataFrame, horizon: float) -> np.ndarray:
    """At each of `THRESHOLDS`, of treating those whose `chance` reaches it. Kaplan-Meier allows for censoring."""
    ordered = patients.sort_values("chance")
    untreated = ordered["chance"].searchsorted(THRESHOLDS)
    shares = {first: event_share(ordered.iloc[first:], horizon)[0] for first in set(untreated)}
    with_event = np.array([shares[first] for first in untreated])
    return (1 - untreated / len(patients)) * (with_event - (1 - with_event) * THRESHOLDS / (1 - THRESHOLDS))


def _log_hazard(chance: np.ndarray) -> np.ndarray:
    return np.log(-np.log1p(-chance))


def _cox(columns: np.ndarray, rows: pd.DataFrame) -> list[Coefficient]:
    return cox(columns.astype(float), rows["time"].to_numpy(float), rows["event"].to_numpy() == 1)
