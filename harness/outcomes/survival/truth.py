"""A time and an event for each sample, and predictions of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from harness.outcomes.prediction import Arrays, Prediction
from harness.outcomes.survival.kaplan_meier import KaplanMeier
from harness.outcomes.truth import Truth

GRID_STEPS = 100
_LEAST_UNCENSORED, _LEAST_AT_RISK = 0.2, 0.1  # the shares of the training samples that set the cut-off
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
        with np.errstate(all="ignore"):  # where the reference is still 1, no power fits, and the test below fails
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
class SurvivalTruth(Truth):
    per_sample = ("time", "event")
    prediction_type = SurvivalPrediction
    direction_note = " with higher risk"

    time: np.ndarray  # float64, never negative
    event: np.ndarray  # bool; False is censored
    times: np.ndarray = field(default_factory=lambda: np.empty(0))  # where curves are evaluated; see `with_time_grid`
    max_time: float | None = None  # where the user ends the follow-up for scores
    reported_times: tuple[float, ...] = ()  # at which each patient's risk is given and scored
    time_unit: str | None = None
    earliest_end: float = 0.0  # of `times`, where a reported time is later than a training set's cut-off may be
    scored_until: float = np.inf  # for a new cohort, whose scores may end before `times` do

    def with_time_grid(self, train: np.ndarray) -> Self:
        return replace(self, times=time_grid(self.take(train)))

    @property
    def grid_settings(self) -> Any:
        return (self.max_time, self.earliest_end) if self.earliest_end else self.max_time

    @property
    def strata(self) -> np.ndarray:
        return self.event.astype(np.int64)

    @property
    def required_strata(self) -> dict[int, str]:
        return {1: "the event"}

    @property
    def effective_sample_size(self) -> float:
        return float(self.event.sum())

    @property
    def is_informative(self) -> bool:
        return bool(self.event.any())

    @property
    def continuous_part(self) -> np.ndarray:
        return self.time

    def targets(self) -> dict[str, np.ndarray]:
        """Martingale residuals, event - H(time) with Nelson and Aalen's H. They are high for an early event."""
        event_times = np.sort(self.time[self.event])
        hazard = np.r_[0, np.cumsum(1 / (len(self) - np.sort(self.time).searchsorted(event_times)))]
        return {"": self.event - hazard[event_times.searchsorted(self.time, "right")]}


def cut_off(train: SurvivalTruth) -> float:
    """The last time at which enough samples are followed. Past it, a few of them would decide the score."""
    return KaplanMeier.of(train.time, train.event).followed_until(_LEAST_UNCENSORED, _LEAST_AT_RISK)


def time_grid(train: SurvivalTruth) -> np.ndarray:
    return np.linspace(0, train.max_time or max(cut_off(train), train.earliest_end), GRID_STEPS + 1)
