"""The metrics of survival predictions."""

from functools import partial

import numpy as np

from harness.outcomes.metric import Metric, by_name, weight_below, weighted_mean
from harness.outcomes.survival.kaplan_meier import KaplanMeier
from harness.outcomes.survival.truth import SurvivalPrediction, SurvivalTruth

_CENSORING_FLOOR = 0.05  # inner splits reuse the outer grid, so their curve may fall further
_TIED_RISK = 1e-8


def uncensored(train: SurvivalTruth, at: np.ndarray, just_before: bool = False) -> np.ndarray:
    """G(t), the probability of still being followed, from the reverse Kaplan-Meier curve of the training samples."""
    censoring = KaplanMeier.of(train.time, train.event).of_censoring()
    return np.maximum(censoring.survival(at, just_before), _CENSORING_FLOOR)


def brier_errors(truth: SurvivalTruth, curves: np.ndarray) -> np.ndarray:
    """Samples x times. The mean square over samples is the Brier score at each time (Graf et al. 1999).

    The square (S(t) - [T > t])^2 has the weight 1 / G(t) before the event, 1 / G(T-) after it, and 0 once censored.
    """
    train, event_free = truth.training or truth, truth.time[:, None] > truth.times
    after_event = truth.event / uncensored(train, truth.time, just_before=True)
    weights = np.where(event_free, 1 / uncensored(train, truth.times), after_event[:, None])
    return (curves - event_free) * np.sqrt(weights)


def _ibs(truth: SurvivalTruth, prediction: SurvivalPrediction, weights: np.ndarray) -> np.ndarray:
    """The Brier score, integrated over the grid of times and divided by its length."""
    times = truth.times[truth.times <= truth.scored_until]
    integrals = np.trapezoid(brier_errors(truth, prediction.curves)[..., : len(times)] ** 2, times)
    return weighted_mean(integrals / np.ptp(times), weights)


def _harrell_c(truth: SurvivalTruth, prediction: SurvivalPrediction, weights: np.ndarray) -> np.ndarray:
    """Every comparable pair counts alike (Harrell et al. 1982)."""
    is_scored_event = truth.event & (truth.time <= (truth.max_time or np.inf))
    return _concordance(truth, prediction.risk, weights, is_scored_event.astype(float))


def _uno_c(truth: SurvivalTruth, prediction: SurvivalPrediction, weights: np.ndarray) -> np.ndarray:
    """A pair whose earlier event is at T has the weight 1 / G(T)^2 (Uno et al. 2011)."""
    followed, end = uncensored(truth.training or truth, truth.time), min(truth.times[-1], truth.scored_until)
    return _concordance(truth, prediction.risk, weights, (truth.event & (truth.time < end)) / followed**2)


def _concordance(truth: SurvivalTruth, risk: np.ndarray, weights: np.ndarray, event_weights: np.ndarray) -> np.ndarray:
    """The weighted share of pairs in which the earlier event has the higher risk, in about n log n steps.

    Samples are numbered by time. Each pair is counted at the highest bit in which its two numbers differ, so one
    sort for each bit finds, for every event, the weight of the later samples with a lower risk.
    """
    # A sample that is censored at the time of an event counts as later than it.
    place = 2 * np.unique(truth.time, return_inverse=True)[1] + ~truth.event
    ordered = np.sort(risk, axis=1)
    rank, lower, not_higher = (
        np.array([row.searchsorted(values + shift, side) for row, values in zip(ordered, risk, strict=True)])
        for shift, side in ((0.0, "left"), (-_TIED_RISK, "left"), (_TIED_RISK, "right"))
    )
    earlier_weights, concordant = event_weights[:, None] * weights, np.zeros((len(risk), weights.shape[1]))
    for bit in range(int(place.max()).bit_length()):
        later, block = (place >> bit) % 2 == 1, (place >> (bit + 1)) * (len(place) + 1)
        first = ~later & (event_weights > 0)
        limits = [(block[first] + within[:, first], "left") for within in (lower, not_higher, 0 * rank)]
        below, not_above, in_earlier_blocks = weight_below(block[later] + rank[:, later], weights[later], *limits)
        concordant += np.einsum("msd,sd->md", (below + not_above) / 2 - in_earlier_blocks, earlier_weights[first])
    [not_later] = weight_below(place[None], weights, (place[None], "right"))
    return concordant / np.einsum("sd,sd->d", weights.sum(axis=0) - not_later[0], earlier_weights)


def _concordance_sample_size(truth: SurvivalTruth, weights: np.ndarray) -> float:
    """Each event is compared with many samples, and adds about as much precision as two binomial trials."""
    return 2 * float(weights @ truth.event)


_of_pairs = partial(
    Metric,
    effective_size=_concordance_sample_size,
    needs="an event and a sample that is followed longer",
    pair_variance=3.5,
    secondary_metric="ibs",
)

METRICS = by_name(
    Metric(
        "ibs",
        "IBS",
        _ibs,
        higher_is_better=False,
        chance_metric="c_index",
        needs="some time of follow-up",
        secondary_metric="c_index",
    ),
    _of_pairs("c_index", "C-index", _harrell_c),
    _of_pairs("uno_c", "Uno's C", _uno_c),
)
