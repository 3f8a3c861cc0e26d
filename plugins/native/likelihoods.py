"""The likelihoods of classes and of numbers, with the same methods as Cox's in `risk_sets`.

A fit's predictors are one row: `width` linear predictors for each sample, laid end to end. Leading axes hold many fits.
"""

from dataclasses import dataclass

import numpy as np
from harness_worker import Classes, Outcome, Survival
from risk_sets import RiskSets

_LEAST_WEIGHT = 0.005  # a sample that the covariates place with certainty still counts a little
_LEAST_VARIANCE = 1e-12  # of a standardised outcome's residuals; a perfect fit would have an infinite likelihood


class Multinomial:
    """Two classes have one predictor, the log odds of the second. More have a logit each."""

    saturated = 0.0  # the log likelihood's upper bound

    def __init__(self, codes: np.ndarray, classes: int) -> None:
        self.codes, self.classes = codes, classes
        self.width = 1 if classes == 2 else classes
        self.indicators = (np.arange(classes)[:, None] == codes).astype(np.float64)

    @property
    def events(self) -> float:
        """What limits the number of predictors: the samples outside the largest class, for each other class."""
        return (len(self.codes) - self.indicators.sum(axis=1).max()) / max(self.classes - 1, 1)

    def take(self, samples: np.ndarray) -> "Multinomial":
        return Multinomial(self.codes[samples], self.classes)

    def log_likelihood(self, predictors: np.ndarray) -> np.ndarray:
        logits = _logits(self._by_class(predictors))
        return ((logits * self.indicators).sum(axis=-2) - np.log(np.exp(logits).sum(axis=-2))).sum(axis=-1)

    def at(self, predictors: np.ndarray) -> "ClassDerivatives":
        free = slice(-self.width, None)
        return ClassDerivatives(self.indicators[free], probabilities(self._by_class(predictors))[..., free, :])

    def _by_class(self, predictors: np.ndarray) -> np.ndarray:
        return predictors.reshape(*predictors.shape[:-1], self.width, len(self.codes))


@dataclass(frozen=True, eq=False)
class ClassDerivatives:
    indicators: np.ndarray
    probabilities: np.ndarray

    @property
    def residuals(self) -> np.ndarray:
        return (self.indicators - self.probabilities).reshape(*self.probabilities.shape[:-2], -1)

    @property
    def weights(self) -> np.ndarray:
        return (self.probabilities * (1 - self.probabilities)).mean(axis=0) + _LEAST_WEIGHT

    def information(self, directions: np.ndarray) -> np.ndarray:
        """The negated Hessian for width x directions x samples. Block c, d is X_c diag(p_c (1[c=d] - p_d)) X_d'."""
        width, count, samples = directions.shape
        weighted = directions * self.probabilities[:, None]
        information = -(weighted.reshape(-1, samples) @ weighted.reshape(-1, samples).T)
        diagonal = np.arange(width)
        information.reshape(width, count, width, count)[diagonal, :, diagonal] += weighted @ directions.mT
        return information


def probabilities(predictors: np.ndarray) -> np.ndarray:
    """From width x samples to classes x samples."""
    odds = np.exp(_logits(predictors))
    return odds / odds.sum(axis=-2, keepdims=True)


def _logits(predictors: np.ndarray) -> np.ndarray:
    if predictors.shape[-2] == 1:
        predictors = np.concatenate([np.zeros_like(predictors), predictors], axis=-2)
    return predictors - predictors.max(axis=-2, keepdims=True)


class Gaussian:
    """Normal errors, whose variance each fit estimates from its own residuals."""

    width, saturated = 1, np.inf

    def __init__(self, values: np.ndarray) -> None:
        self.values, self.events = values, len(values)

    def take(self, samples: np.ndarray) -> "Gaussian":
        return Gaussian(self.values[samples])

    def log_likelihood(self, predictors: np.ndarray) -> np.ndarray:
        return -len(self.values) / 2 * np.log(self.at(predictors).variance[..., 0])

    def at(self, predictors: np.ndarray) -> "GaussianDerivatives":
        errors = self.values - predictors
        return GaussianDerivatives(errors, (errors**2).mean(axis=-1, keepdims=True) + _LEAST_VARIANCE)


@dataclass(frozen=True, eq=False)
class GaussianDerivatives:
    errors: np.ndarray
    variance: np.ndarray

    @property
    def residuals(self) -> np.ndarray:
        return self.errors / self.variance

    @property
    def weights(self) -> np.ndarray:
        return np.ones_like(self.errors) / self.variance

    def information(self, directions: np.ndarray) -> np.ndarray:
        return directions[0] @ directions[0].T / self.variance


Likelihood = Multinomial | Gaussian | RiskSets


def likelihood_of(outcome: Outcome) -> tuple[Likelihood, np.ndarray]:
    """The likelihood, and the order in which it holds the samples. A numeric outcome is standardised."""
    if isinstance(outcome, Survival):
        order = np.argsort(-outcome.time, kind="stable")
        return RiskSets(outcome.time[order], outcome.event[order]), order
    if isinstance(outcome, Classes):
        return Multinomial(outcome.codes, len(outcome.names)), np.arange(len(outcome.codes))
    values = outcome.values
    return Gaussian((values - values.mean()) / (values.std() or 1.0)), np.arange(len(values))
