"""The Kaplan-Meier estimate of survival, and of staying under follow-up."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class KaplanMeier:
    """A life table, with a row for each distinct time."""

    times: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray
    censored: np.ndarray

    @classmethod
    def of(cls, time: np.ndarray, event: np.ndarray) -> Self:
        times, row, leaving = np.unique(time, return_inverse=True, return_counts=True)
        events = np.bincount(row[event.astype(bool)], minlength=len(times))
        return cls(times, at_risk=leaving[::-1].cumsum()[::-1], events=events, censored=leaving - events)

    def of_censoring(self) -> Self:
        """The reverse curve. At a tied time the events come first, so they are not at risk of being censored."""
        return type(self)(self.times, self.at_risk - self.events, events=self.censored, censored=self.events)

    @property
    def curve(self) -> np.ndarray:
        return np.cumprod(1 - self.events / np.maximum(self.at_risk, 1))

    def survival(self, at: np.ndarray | float, just_before: bool = False) -> np.ndarray:
        return np.r_[1.0, self.curve][self.times.searchsorted(at, "left" if just_before else "right")]

    def log_variance(self, at: float) -> float:
        """Greenwood's variance of log S(t): the sum of d / (n (n - d)) up to t. It is infinite once S(t) is 0."""
        passed = self.times <= at
        events, at_risk = self.events[passed], self.at_risk[passed]
        with np.errstate(divide="ignore"):
            return float((events / (at_risk * (at_risk - events))).sum())

    def followed_until(self, least_uncensored: float, least_at_risk: float) -> float:
        """The last time at which these shares of the samples are still uncensored, and still at risk."""
        is_populous = self.at_risk / self.at_risk[:1] >= least_at_risk
        return float(self.times[(self.of_censoring().curve >= least_uncensored) & is_populous].max(initial=0))


def kaplan_meier(time: np.ndarray, event: np.ndarray, at: np.ndarray) -> np.ndarray:
    return KaplanMeier.of(time, event).survival(at)
