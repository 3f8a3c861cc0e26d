"""Kaplan-Meier curves, and the metrics of survival predictions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from harness.outcomes.metric import Metric, by_name, weight_below, weighted_mean

if TYPE_CHECKING:
    from harness.outcomes.survival.outcome import SurvivalOutcome, SurvivalPrediction

GRID_STEPS = 100
_LEAST_UNCENSORED = 0.2  # past this point a few huge weights would decide the score
_CENSORING_FLOOR = 0.05  # inner splits reuse the outer grid, so their curve may fall further
_TIED_RISK = 1e-8


def kaplan_meier(time: np.ndarray, event: np.ndarray, at: np.ndarray, just_before: bool = False) -> np.ndarray:
    event_times, events = np.unique(time[event], return_counts=True)
    at_risk = len(time) - np.searchsorted(np.sort(time), event_times)
    curve = np.concatenate(([1.0], np.cumprod(1 - events / at_risk)))
    return curve[np.searchsorted(event_times, at, side="left" if just_before else "right")]


def uncensored(train: SurvivalOutcome, at: np.ndarray, just_before: bool = False) -> np.ndarray:
    """The probability of still being followed, from the training rows."""
    return np.maximum(kaplan_meier(train.time, ~train.event, at, just_before), _CENSORING_FLOOR)


def time_grid(train: SurvivalOutcome) -> np.ndarray:
    """Equal steps from 0 to the last training time at which a fifth are still followed."""
    followed = train.time[uncensored(train, train.time) >= _LEAST_UNCENSORED]
    return np.linspace(0, followed.max(initial=0), GRID_STEPS + 1)


def brier_errors(truth: SurvivalOutcome, curves: np.ndarray) -> np.ndarray:
    """Samples x times. The mean square over samples is the Brier score at each time."""
    train, event_free = truth.training or truth, truth.time[:, None] > truth.times
    after_event = truth.event / uncensored(train, truth.time, just_before=True)
    weights = np.where(event_free, 1 / uncensored(train, truth.times), after_event[:, None])
    return (curves - event_free) * np.sqrt(weights)


def _ibs(truth: SurvivalOutcome, prediction: SurvivalPrediction, weights: np.ndarray) -> np.ndarray:
    integrals = np.trapezoid(brier_errors(truth, prediction.curves) ** 2, truth.times)
    return weighted_mean(integrals / np.ptp(truth.times), weights)


def _harrell_c(truth: SurvivalOutcome, prediction: SurvivalPrediction, weights: np.ndarray) -> np.ndarray:
    return _concordance(truth, prediction.risk, weights, truth.event.astype(float))


def _uno_c(truth: SurvivalOutcome, prediction: SurvivalPrediction, weights: np.ndarray) -> np.ndarray:
    followed = uncensored(truth.training or truth, truth.time, just_before=True)
    return _concordance(truth, prediction.risk, weights, (truth.event & (truth.time < truth.times[-1])) / followed**2)


def _concordance(truth: SurvivalOutcome, risk: np.ndarray, weights: np.ndarray, of_event: np.ndarray) -> np.ndarray:
    """The weighted share of pairs in which the earlier event has the higher risk, in about n log n steps.

    Samples are numbered by time. Each pair is counted at the highest bit in which its two numbers differ, so one
    sort for each bit finds, for every event, the weight of the later samples with a lower risk.
    """
    # A sample that is censored at the time of an event counts as later than it.
    place = 2 * np.unique(truth.time, return_inverse=True)[1] + ~truth.event
    ordered = np.sort(risk, axis=1)
    rank, lower, not_higher = (
        np.array([own.searchsorted(values + shift, side) for own, values in zip(ordered, risk, strict=True)])
        for shift, side in ((0.0, "left"), (-_TIED_RISK, "left"), (_TIED_RISK, "right"))
    )
    of_earlier, credit = of_event[:, None] * weights, np.zeros((len(risk), weights.shape[1]))
    for bit in range(int(place.max()).bit_length()):
        later, block = (place >> bit) % 2 == 1, (place >> (bit + 1)) * (len(place) + 1)
        first = ~later & (of_event > 0)
        limits = [(block[first] + within[:, first], "left") for within in (lower, not_higher, 0 * rank)]
        below, not_above, in_earlier_blocks = weight_below(block[later] + rank[:, later], weights[later], *limits)
        credit += np.einsum("msd,sd->md", (below + not_above) / 2 - in_earlier_blocks, of_earlier[first])
    [not_later] = weight_below(place[None], weights, (place[None], "right"))
    return credit / np.einsum("sd,sd->d", weights.sum(axis=0) - not_later[0], of_earlier)


METRICS = by_name(
    Metric("ibs", "IBS", _ibs, higher_is_better=False),
    Metric("c_index", "C-index", _harrell_c),
    Metric("uno_c", "Uno's C", _uno_c),
)
