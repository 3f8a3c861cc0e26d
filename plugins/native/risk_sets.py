"""Cox's partial likelihood with Breslow's ties, for many linear predictors at once.

Samples are sorted by falling time, so that every risk set is a prefix. Predictors are rows: fits x samples.
"""

from dataclasses import dataclass

import numpy as np

_WIDEST_SPREAD = 600.0  # of a linear predictor: beyond it, a relative risk would underflow
_LEAST_WEIGHT = 0.02  # a sample that is censored before any event still counts a little


class RiskSets:
    width = 1  # linear predictors for each sample

    def __init__(self, time: np.ndarray, event: np.ndarray) -> None:
        self.time, self.event = time, event.astype(np.float64)
        negated, deaths = np.unique(-time[event], return_counts=True)
        self.times, self.deaths = -negated, deaths.astype(np.float64)  # the distinct event times, falling
        self.last = np.searchsorted(-time, negated, side="right") - 1  # of each risk set
        self.passed = len(negated) - np.searchsorted(negated, -time)  # for each sample, event times up to its own
        self.events = self.deaths.sum()
        self.saturated = -self.deaths @ np.log(self.deaths)  # the likelihood's upper bound

    def take(self, samples: np.ndarray) -> "RiskSets":
        return RiskSets(self.time[samples], self.event[samples] > 0)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Along the last axis, the sum over each risk set."""
        return np.cumsum(values, axis=-1).take(self.last, axis=-1)

    def log_likelihood(self, predictors: np.ndarray) -> np.ndarray:
        shifted = _shifted(predictors)
        return shifted @ self.event - np.log(self.sums(np.exp(shifted))) @ self.deaths

    def at(self, predictors: np.ndarray) -> "Hazards":
        risks = np.exp(_shifted(predictors))
        totals = self.sums(risks)
        cumulative = np.zeros((*totals.shape[:-1], len(self.times) + 1))
        np.cumsum((self.deaths / totals)[..., ::-1], axis=-1, out=cumulative[..., 1:])
        return Hazards(self, risks, totals, risks * cumulative.take(self.passed, axis=-1))

    def baseline(self, risk: np.ndarray) -> "BaselineHazard":
        steps = np.log(self.deaths) - np.logaddexp.accumulate(risk)[self.last]
        return BaselineHazard(self.times[::-1], np.append(-np.inf, np.logaddexp.accumulate(steps[::-1])))


@dataclass(frozen=True, eq=False)
class BaselineHazard:
    """Breslow's cumulative hazard at a risk of 0."""

    event_times: np.ndarray  # rising
    logarithms: np.ndarray  # before the first event time, then at each

    def curves(self, risk: np.ndarray, times: np.ndarray) -> np.ndarray:
        logarithms = self.logarithms[np.searchsorted(self.event_times, times, side="right")]
        with np.errstate(over="ignore"):  # an infinite hazard is a survival of 0
            return np.exp(-np.exp(risk[:, None] + logarithms))


@dataclass(frozen=True, eq=False)
class Hazards:
    """The likelihood's derivatives by the linear predictor."""

    sets: RiskSets
    risks: np.ndarray
    totals: np.ndarray  # of the risks, in each risk set
    expected: np.ndarray  # events, for each sample

    @property
    def residuals(self) -> np.ndarray:
        return self.sets.event - self.expected

    @property
    def weights(self) -> np.ndarray:
        """Roughly the Hessian's diagonal, which moves from the expected events to the observed as a penalty falls."""
        return (self.expected + self.sets.event) / 2 + _LEAST_WEIGHT

    def of(self, fits: np.ndarray) -> "Hazards":
        return Hazards(self.sets, self.risks[fits], self.totals[fits], self.expected[fits])

    def curvature(self, directions: np.ndarray) -> np.ndarray:
        """For each fit, the negated second derivative along its own direction."""
        return np.vecdot(self.expected * directions, directions) - self._means(directions) ** 2 @ self.sets.deaths

    def information(self, directions: np.ndarray) -> np.ndarray:
        """For a single fit, the negated Hessian in the basis of 1 x directions x samples."""
        scaled, means = directions[0] * np.sqrt(self.expected), self._means(directions[0]) * np.sqrt(self.sets.deaths)
        return scaled @ scaled.T - means @ means.T

    def _means(self, directions: np.ndarray) -> np.ndarray:
        return self.sets.sums(self.risks * directions) / self.totals


def _shifted(predictors: np.ndarray) -> np.ndarray:
    return np.maximum(predictors - predictors.max(axis=-1, keepdims=True), -_WIDEST_SPREAD)
