"""Kaplan-Meier curves and the scores for survival predictions."""

import math

import numpy as np

from harness.data.task import SurvivalOutcome
from harness.evaluation.predictions import SurvivalPrediction

GRID_STEPS = 100
_LEAST_UNCENSORED = 0.2  # past this point a few huge weights would decide the score
_CENSORING_FLOOR = 0.05  # inner splits reuse the outer grid, so their curve may fall further
_TIED_RISK = 1e-8


def kaplan_meier(outcome: SurvivalOutcome, times: np.ndarray, just_before: bool = False) -> np.ndarray:
    event_times, events = np.unique(outcome.time[outcome.event], return_counts=True)
    at_risk = len(outcome.time) - np.searchsorted(np.sort(outcome.time), event_times)
    curve = np.concatenate(([1.0], np.cumprod(1 - events / at_risk)))
    return curve[np.searchsorted(event_times, times, side="left" if just_before else "right")]


def uncensored(train: SurvivalOutcome, times: np.ndarray, just_before: bool = False) -> np.ndarray:
    """The probability of still being followed, from the training rows."""
    return np.maximum(kaplan_meier(SurvivalOutcome(train.time, ~train.event), times, just_before), _CENSORING_FLOOR)


def time_grid(train: SurvivalOutcome) -> np.ndarray:
    """Equal steps from 0 to the last training time at which a fifth are still followed."""
    followed = train.time[uncensored(train, train.time) >= _LEAST_UNCENSORED]
    return np.linspace(0, followed.max(initial=0), GRID_STEPS + 1)


def brier_terms(train: SurvivalOutcome, test: SurvivalOutcome, curves: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Samples x times. The mean over samples is the Brier score at each time."""
    event_free = test.time[:, None] > times
    weight_after_event = test.event / uncensored(train, test.time, just_before=True)
    return np.where(event_free, (1 - curves) ** 2 / uncensored(train, times), curves**2 * weight_after_event[:, None])


def concordant_pairs(test: SurvivalOutcome, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, whether the first is known to have had the event sooner, and the credit that the risks earn."""
    gap = test.time[None, :] - test.time[:, None]
    comparable = test.event[:, None] & ((gap > 0) | ((gap == 0) & ~test.event[None, :]))
    lead = risk[:, None] - risk[None, :]
    return comparable, comparable * np.where(np.abs(lead) <= _TIED_RISK, 0.5, lead > 0)


def uno_weights(train: SurvivalOutcome, test: SurvivalOutcome, cutoff: float) -> np.ndarray:
    return (test.time < cutoff) / uncensored(train, test.time, just_before=True) ** 2


def survival_scores(
    train: SurvivalOutcome, test: SurvivalOutcome, prediction: SurvivalPrediction, times: np.ndarray
) -> dict[str, float]:
    brier = brier_terms(train, test, prediction.curves, times).mean(axis=0)
    pairs, credit = (matrix.sum(axis=1) for matrix in concordant_pairs(test, prediction.risk))

    def concordance(weights: np.ndarray) -> float:
        total = (weights * pairs).sum()
        return float((weights * credit).sum() / total) if total else math.nan

    return {
        "ibs": float(np.trapezoid(brier, times) / np.ptp(times)) if np.ptp(times) else math.nan,
        "c_index": concordance(np.ones(len(pairs))),
        "uno_c": concordance(uno_weights(train, test, times[-1])),
    }
