"""Risk groups, their Kaplan-Meier curves and their tests.

Rows have the columns `time` and `event`, and whichever of `risk` and `risk_group` a function names.
"""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from harness.outcomes.quantiles import equal_groups
from harness.outcomes.survival.kaplan_meier import KaplanMeier
from harness.results.diagnostics.models import Coefficient, cox
from harness.results.diagnostics.patients import each_patient

GROUP_NAMES = ("low risk", "middle risk", "high risk")
_LEAST_TO_RANK = 5  # Ranks within a smaller test set say too little, so its risks are compared as they are.


def cross_validated_risk_groups(rows: pd.DataFrame) -> pd.DataFrame:
    """Thirds of the patients by their mean rank of `risk` in the test sets, as each split's model has its own scale."""
    by_split = rows.groupby("split")["risk"]
    if by_split.size().median() >= _LEAST_TO_RANK:
        rows = rows.assign(risk=(by_split.rank() - 0.5) / by_split.transform("size"))
    patients = each_patient(rows, ["time", "event"], ["risk"])
    return patients.assign(risk_group=equal_groups(patients["risk"].to_numpy().round(12), len(GROUP_NAMES)))


def risk_groups_at(rows: pd.DataFrame, cutpoints: Sequence[float] | None) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The patients and the groups' names. A risk at a cut-point counts as below it. The default is the thirds."""
    cutpoints = cutpoints or rows["risk"].quantile([1 / 3, 2 / 3]).tolist()
    patients = each_patient(rows, ["time", "event"], ["risk"])
    names = GROUP_NAMES if len(cutpoints) > 1 else (GROUP_NAMES[0], GROUP_NAMES[-1])
    return patients.assign(risk_group=np.searchsorted(cutpoints, patients["risk"])), names


def life_table(rows: pd.DataFrame) -> pd.DataFrame:
    """The Kaplan-Meier estimate at each time that someone leaves."""
    table = KaplanMeier.of(rows["time"].to_numpy(float), rows["event"].to_numpy())
    counts = {"at_risk": table.at_risk, "events": table.events, "censored": table.censored}
    return pd.DataFrame({"time": table.times, **counts, "event_free": table.curve})


def median_time(rows: pd.DataFrame) -> float:
    """NaN if the curve never falls to a half. Where it rests at a half, the middle of that stretch, as in R."""
    table = life_table(rows)
    at_half, past_half = (table["time"][table["event_free"] <= 0.5 + margin].min() for margin in (1e-9, -1e-9))
    return float(at_half if math.isnan(past_half) else (at_half + past_half) / 2)


def log_rank(patients: pd.DataFrame) -> float:
    """The p-value for any difference between the risk groups; NaN if they cannot be compared.

    The statistic is (O - E)' V^- (O - E), with the hypergeometric variance V of the events at each time (Mantel 1966).
    """
    times = np.unique(patients["time"][patients["event"] == 1])
    groups = [members for _, members in patients.groupby("risk_group")]
    at_risk = np.array([len(members) - np.sort(members["time"]).searchsorted(times) for members in groups])
    events = patients.groupby("time")["event"].sum().loc[times].to_numpy(float)
    total = at_risk.sum(axis=0)
    shares, tie_factor = at_risk / total, events * (total - events) / np.maximum(total - 1, 1)
    observed_less_expected = np.array([members["event"].sum() for members in groups]) - shares @ events
    variance = np.diag(shares @ tie_factor) - (shares * tie_factor) @ shares.T
    if not (dof := np.linalg.matrix_rank(variance, tol=1e-9)):
        return math.nan
    return float(chdtrc(dof, observed_less_expected @ np.linalg.pinv(variance, rcond=1e-9) @ observed_less_expected))


def hazard_ratios(patients: pd.DataFrame) -> pd.DataFrame:
    """A row for each risk group, from one Cox model. The reference is the lowest group that has an event."""
    by_group = patients.groupby("risk_group")
    table = by_group["event"].agg(patients="size", events="sum")
    table["median_time"] = [median_time(members) for _, members in by_group]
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


def _cox(columns: np.ndarray, rows: pd.DataFrame) -> list[Coefficient]:
    return cox(columns.astype(float), rows["time"].to_numpy(float), rows["event"].to_numpy() == 1)
