"""Survival in the contract, in risk groups, in tables and in saved models."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from harness.data.read_log import counted
from harness.options import Analysis
from harness.outcomes.base import Outcome
from harness.outcomes.prediction import Arrays
from harness.outcomes.roles import OUTPUT_TOLERANCE, WorkerOutput
from harness.outcomes.survival.kaplan_meier import kaplan_meier
from harness.outcomes.survival.metrics import METRICS, brier_errors
from harness.outcomes.survival.time_points import risk_at, risk_column
from harness.outcomes.survival.truth import SurvivalPrediction, SurvivalTruth, cut_off
from harness.progress import Progress

# A new cohort that was followed this many times longer or shorter probably has its times in other units.
_MOST_FOLLOW_UP_RATIO = 8
RISK_GROUPS = ("low", "middle", "high")


class SurvivalOutcome(SurvivalTruth, Outcome):
    kind, title, noun = "survival", "Survival", "event"
    metrics = METRICS
    shown_metrics = ("ibs", "c_index", "uno_c")
    default_learners = ("native/blend", "native/panel", "native/ridge_cox")

    def contract_columns(self) -> Arrays:
        return {"time": self.time.astype(np.float64), "event": self.event.astype(bool)}

    def predict_fields(self) -> dict[str, Any]:
        return {"times": self.times.tolist()}

    def read_prediction(self, output: WorkerOutput) -> SurvivalPrediction:
        risk, curves = output.numbers("risk"), output.lists("survival", len(self.times))
        in_range = (np.abs(curves - 0.5) <= 0.5 + OUTPUT_TOLERANCE).all()
        if not in_range or (np.diff(curves, axis=1) > OUTPUT_TOLERANCE).any():
            raise output.invalid("a survival curve rises, leaves the range 0 to 1, or is not a number")
        return SurvivalPrediction(risk, curves.clip(0, 1))

    def baseline(self, samples: int) -> SurvivalPrediction:
        curve = kaplan_meier(self.time, self.event, self.times)
        return SurvivalPrediction(np.zeros(samples), np.tile(curve, (samples, 1)))

    def residuals(self, prediction: SurvivalPrediction) -> np.ndarray:
        return brier_errors(self, prediction.curves).ravel()

    def needs_held_out(self, options: Analysis, final: bool) -> bool:
        return super().needs_held_out(options, final) or final

    def decision(self, options: Analysis, held_out: Sequence[tuple[Any, Any]], fitted: Any = None) -> dict[str, Any]:
        """The risks that part held-out samples into thirds.

        Each fit puts its risks on a scale of its own, while curves can be compared. So the thirds are found by the
        area over the curves, and turned into the risks that go with those areas in the final model.
        """
        held_out = [pair for pair in held_out if not pair[1].is_constant] or held_out
        if not held_out or fitted is None:
            return {}
        areas = np.concatenate([1 - prediction.curves.mean(axis=1) for _, prediction in held_out])
        thirds = np.quantile(areas, np.arange(1, len(RISK_GROUPS)) / len(RISK_GROUPS))
        cutpoints = np.interp(thirds, np.sort(1 - fitted.curves.mean(axis=1)), np.sort(fitted.risk))
        return {"risk_cutpoints": cutpoints.tolist()}

    def decision_columns(self, prediction: SurvivalPrediction, decision: dict[str, Any]) -> Arrays:
        if not decision:
            return {}
        return {
            "risk_group": np.array(RISK_GROUPS, object)[np.searchsorted(decision["risk_cutpoints"], prediction.risk)]
        }

    def coefficient_columns(self, coefficients: np.ndarray) -> Arrays:
        with np.errstate(over="ignore"):
            return {"coefficient": coefficients[:, 0], "hazard_ratio": np.r_[np.nan, np.exp(coefficients[1:, 0])]}

    def summary(self) -> str:
        return f"{counted(int(self.event.sum()), 'event')} in {counted(len(self), 'sample')}"

    def truth_columns(self) -> Arrays:
        return {"time": self.time, "event": self.event.astype(int)}

    def prediction_columns(self, prediction: SurvivalPrediction) -> Arrays:
        risks = {risk_column(time): risk_at(time, self.times, prediction.curves) for time in self.reported_times}
        return {"risk": prediction.risk, **risks}

    def prediction_tables(self, samples: Sequence[str], prediction: SurvivalPrediction) -> dict[str, pd.DataFrame]:
        index = pd.MultiIndex.from_product([samples, self.times], names=["sample", "time"])
        return {"curves": pd.DataFrame({"survival": prediction.curves.ravel()}, index).reset_index()}

    def record(self, every_truth: Sequence[Self]) -> dict[str, Any]:
        cutoffs = [float(min(truth.times[-1], truth.scored_until)) for truth in every_truth]
        return {"events": int(self.event.sum()), "cutoffs": cutoffs, **self._reporting()}

    def saved(self) -> dict[str, Any]:
        return {"events": int(self.event.sum()), "times": self.times.tolist(), **self._reporting()}

    def _reporting(self) -> dict[str, Any]:
        return {"max_time": self.max_time, "reported_times": list(self.reported_times), "time_unit": self.time_unit}

    @classmethod
    def from_saved(cls, saved: dict[str, Any]) -> Self:
        return cls(
            time=np.empty(0),
            event=np.empty(0, bool),
            times=np.array(saved["times"]),
            max_time=saved.get("max_time"),
            reported_times=tuple(saved.get("reported_times", ())),
            time_unit=saved.get("time_unit"),
        )

    def as_truth(self, observed: Self, progress: Progress) -> tuple[Self, np.ndarray]:
        """The cohort's own censoring gives the weights, up to the earlier of its cut-off and the model's."""
        cohort_end, training_end = cut_off(observed), self.times[-1]
        if (
            not training_end / _MOST_FOLLOW_UP_RATIO
            < cohort_end
            < (np.inf if self.max_time else training_end * _MOST_FOLLOW_UP_RATIO)
        ):
            progress.warning(
                f"follow-up runs to {cohort_end:g} here and to {training_end:g} in training. Are the units the same? "
                "Given --time-unit in both commands, times are converted."
            )
        end = self.times[self.times <= cohort_end][-1]
        if np.isfinite(self.scored_until):
            end = min(self.scored_until, observed.time.max())
            if observed.event.any() and end < (first := observed.time[observed.event].min()):
                progress.warning(f"--max-time {end:g} is before the first event, at {first:g}. Is it in the same unit?")
        return replace(self, time=observed.time, event=observed.event, scored_until=end), np.arange(len(observed))
