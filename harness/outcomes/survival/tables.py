"""The tables about one model's survival curves: its Brier score over time, and its calibration."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from harness.outcomes.quantiles import equal_groups
from harness.outcomes.survival.metrics import brier_errors, kaplan_meier

if TYPE_CHECKING:
    from harness.outcomes.survival.outcome import SurvivalOutcome, SurvivalPrediction

_STEPS = 40
_CALIBRATION_GROUPS = 4


def brier(scored: Sequence[tuple[SurvivalOutcome, SurvivalPrediction]], end: float) -> pd.DataFrame:
    times = np.linspace(0, end, _STEPS + 1)
    scores = [np.interp(times, truth.times, (brier_errors(truth, own.curves) ** 2).mean(0)) for truth, own in scored]
    return pd.DataFrame({"time": times, "brier": np.mean(scores, axis=0)})


def calibration(scored: Sequence[tuple[SurvivalOutcome, SurvivalPrediction]], horizon: float) -> pd.DataFrame:
    """The chance of the event by the horizon. Samples are grouped within each test set, and the groups pooled."""
    chances = [1 - own.curves[:, np.abs(truth.times - horizon).argmin()] for truth, own in scored]
    groups = np.concatenate([equal_groups(own, _CALIBRATION_GROUPS) for own in chances])
    time, event = (np.concatenate([getattr(truth, name) for truth, _ in scored]) for name in ("time", "event"))
    predicted, rows = np.concatenate(chances), []
    for group in np.unique(groups):
        members = groups == group
        observed = 1 - kaplan_meier(time[members], event[members], np.array([horizon]))[0]
        rows.append((horizon, group + 1, members.sum(), predicted[members].mean(), observed))
    return pd.DataFrame(rows, columns=["time", "quarter", "predictions", "expected", "observed"])
