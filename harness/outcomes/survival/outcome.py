"""A time and an event for each sample, and predictions of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from harness.data.account import counted
from harness.options import Analysis
from harness.outcomes.base import OUTPUT_TOLERANCE, Arrays, Outcome, Prediction, WorkerOutput
from harness.outcomes.survival import tables
from harness.outcomes.survival.metrics import METRICS, brier_errors, cut_off, kaplan_meier, time_grid
from harness.progress import Progress

# A new cohort that was followed this many times longer or shorter probably has its times in other units.
_MOST_FOLLOW_UP_RATIO = 8
RISK_GROUPS = ("low", "middle", "high")
_SAME_CURVE = 1e-10


@dataclass(frozen=True, eq=False)
class SurvivalPrediction(Prediction):
    risk: np.ndarray  # higher is earlier
    curves: np.ndarray  # samples x the outcome's `times`

    @classmethod
    def average(cls, predictions: Sequence[Self], weights: Sequence[float]) -> Self:
        """Libraries put risks on scales of their own, so the average's risk is the share of follow-up that is lost."""
        curves = super().average(predictions, weights).curves
        return cls(1 - curves.mean(axis=1), curves)

    def packed(self) -> Arrays:
        """The curves of a Cox model are all powers of one curve, which takes a hundredth of the space."""
        reference = self.curves[self.curves[:, -1].argmax()]
        with np.errstate(divide="ignore", invalid="ignore"):
            # Each curve is compared where it is lowest but has not yet underflowed.
            last = np.maximum((self.curves > _SAME_CURVE).sum(axis=1) - 1, 0)
            powers = np.log(self.curves[np.arange(len(last)), last]) / np.log(reference[last])
            powers = np.nan_to_num(powers, nan=1.0)
            if np.abs(reference ** powers[:, None] - self.curves).max() < _SAME_CURVE:
                return {"risk": self.risk, "curve": reference.copy(), "powers": powers}
        return {"risk": self.risk, "curves": self.curves.ravel().astype(np.float32)}

    @classmethod
    def unpacked(cls, arrays: Arrays) -> Self:
        curves = arrays["curves"] if "curves" in arrays else arrays["curve"] ** arrays["powers"][:, None]
        return cls(arrays["risk"], curves.reshape(len(arrays["risk"]), -1).astype(np.float64, copy=False))


@dataclass(frozen=True, eq=False)
class SurvivalOutcome(Outcome):
    kind, title, noun = "survival", "Survival", "event"
    per_sample = ("time", "event")
    prediction_type = SurvivalPrediction
    metrics = METRICS
    shown_metrics = ("ibs", "c_index", "uno_c")
    default_learners = ("native/blend", "native/ridge_cox")
    direction_note = " with higher risk"

    time: np.ndarray  # float64, never negative
    event: np.ndarray  # bool; False is censored
    times: np.ndarray = field(default_factory=lambda: np.empty(0))  # where curves are evaluated; see `fixed_by`
    max_time: float | None = None  # where the user ends the follow-up for scores

    def fixed_by(self, train: np.ndarray) -> Self:
        return replace(self, times=time_grid(self.take(train)))

    @property
    def strata(self) -> np.ndarray:
        return self.event.astype(np.int64)

    @property
    def required_strata(self) -> dict[int, str]:
        return {1: "the event"}

    @property
    def is_informative(self) -> bool:
        return bool(self.event.any())

    @property
    def measure(self) -> np.ndarray:
        return self.time

    def targets(self) -> dict[str, np.ndarray]:
        """Martingale residuals, which are high for an event that came sooner than most."""
        event_times = np.sort(self.time[self.event])
        hazard = np.r_[0, np.cumsum(1 / (len(self) - np.sort(self.time).searchsorted(event_times)))]
        return {"": self.event - hazard[event_times.searchsorted(self.time, "right")]}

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
        areas = np.concatenate([1 - own.curves.mean(axis=1) for _, own in held_out])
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
        return {"risk": prediction.risk}

    def prediction_tables(self, samples: Sequence[str], prediction: SurvivalPrediction) -> dict[str, pd.DataFrame]:
        index = pd.MultiIndex.from_product([samples, self.times], names=["sample", "time"])
        return {"curves": pd.DataFrame({"survival": prediction.curves.ravel()}, index).reset_index()}

    def diagnostics(self, every_truth: Sequence[Self], scored: Sequence[tuple[Self, Any]]) -> dict[str, pd.DataFrame]:
        """The tables end at the earliest cut-off, so that every split counts at every time."""
        end = min(truth.times[-1] for truth in every_truth)
        events = self.time[self.event & (self.time <= end)]
        horizon = float(np.median(events)) if len(events) else end
        return {"brier": tables.brier(scored, end), "calibration": tables.calibration(scored, horizon)}

    def record(self, every_truth: Sequence[Self]) -> dict[str, Any]:
        return {"events": int(self.event.sum()), "cutoffs": [float(truth.times[-1]) for truth in every_truth]}

    def saved(self) -> dict[str, Any]:
        return {"events": int(self.event.sum()), "times": self.times.tolist(), "max_time": self.max_time}

    @classmethod
    def from_saved(cls, saved: dict[str, Any]) -> Self:
        return cls(np.empty(0), np.empty(0, bool), np.array(saved["times"]), saved.get("max_time"))

    def validation(
        self, observed: Self, prediction: SurvivalPrediction, progress: Progress
    ) -> tuple[Self, SurvivalPrediction, np.ndarray]:
        """The cohort's own censoring gives the weights, up to the earlier of its cut-off and the model's."""
        theirs, ours = cut_off(observed), self.times[-1]
        if not ours / _MOST_FOLLOW_UP_RATIO < theirs < (np.inf if self.max_time else ours * _MOST_FOLLOW_UP_RATIO):
            progress.warning(f"follow-up runs to {theirs:g} here and to {ours:g} in training. Are the units the same?")
        times = self.times[self.times <= theirs]
        shortened = SurvivalPrediction(prediction.risk, prediction.curves[:, : len(times)])
        return replace(observed, times=times, max_time=self.max_time), shortened, np.arange(len(observed))
