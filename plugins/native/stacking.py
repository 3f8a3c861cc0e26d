"""Calibrate and weight the scores of several models, by the likelihood of the samples that each did not see.

Scores are what genes add to the null model's predictors, and their last two axes are width x samples.
"""

from dataclasses import dataclass, replace

import numpy as np
from blocks import ratio
from likelihoods import Likelihood
from solver import newton
from training_set import TrainingSet

_TEMPERING = (
    0.4  # the power of a member's held-out likelihood in its weight; at 1, the best by chance would take it all
)
# A slope's log prior is POSITIVE * log(slope) - FINITE * slope, for scores of unit size.
_POSITIVE, _FINITE = 0.1, 0.5
_SLOPE_RANGE, _BISECTIONS = (1e-7, 1e3), 18
_NULL_PRIOR = 0.3  # the prior odds of the model without genes against all the members
_CORRECTION_RIDGE = 3.0


@dataclass(frozen=True, eq=False)
class Average:
    shares: np.ndarray  # each member's calibration slope times its weight
    posterior_probability: float  # of all the members together, against the null model


@dataclass(frozen=True, eq=False)
class Stacking:
    whole: TrainingSet
    null: np.ndarray  # the null model's predictors
    design_effect: float  # Kish's: the number of samples over their effective number

    @property
    def likelihood(self) -> Likelihood:
        return self.whole.likelihood

    @property
    def largest_gain(self) -> float:
        """That of a perfect model."""
        return float(self.likelihood.saturated - self.likelihood.log_likelihood(self.null.ravel())) / self.design_effect

    def beside(self, scores: np.ndarray) -> "Stacking":
        """With these scores as a part of the null model."""
        return replace(self, null=self.null + scores)

    def calibrated(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each member's most probable slope, and the log likelihood that it then gains over the null model.

        A slope is near 0 for a score that says nothing, and finite for a perfect one.
        """
        null, flat = self.null.ravel(), scores.reshape(*scores.shape[:-2], -1)
        scale = ratio(1.0, np.sqrt((flat**2).mean(axis=-1, keepdims=True)), 0.0)
        unit = flat * scale
        # Bisect, on a log scale, for the root of the log posterior's derivative.
        low, high = (np.full(scale.shape, end) for end in _SLOPE_RANGE)
        for _ in range(_BISECTIONS):
            middle = np.sqrt(low * high)
            gradient = np.vecdot(self.likelihood.at(null + middle * unit).residuals, unit)[..., None]
            rising = gradient + _POSITIVE / middle > _FINITE
            low, high = np.where(rising, middle, low), np.where(rising, high, middle)
        slopes = np.sqrt(low * high)
        gains = self.likelihood.log_likelihood(null + slopes * unit) - self.likelihood.log_likelihood(null)
        return (slopes * scale)[..., 0], gains / self.design_effect

    def average(self, scores: np.ndarray, priors: np.ndarray) -> Average:
        """Bayesian model averaging (Hoeting et al. 1999), with a tempered likelihood."""
        slopes, gains = self.calibrated(scores)
        weights = priors * np.exp(_TEMPERING * (gains - gains.max()))
        null_weight = _NULL_PRIOR * priors.sum() * np.exp(-_TEMPERING * gains.max())
        return Average(weights / weights.sum() * slopes, weights.sum() / (weights.sum() + null_weight))

    def corrections(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A factor for each row of one model's scores, and a change to the null model's coefficients.

        Some classes are easier than others, and a covariate's odds or hazard ratio changes once genes stand beside it.
        """
        basis = np.array([np.vstack([row, self.whole.unpenalised]) for row in scores])
        ridge = np.full(basis.shape[0] * basis.shape[1], _CORRECTION_RIDGE)
        solution = newton(self.likelihood, basis, ridge, np.zeros(len(ridge)), (self.null + scores).ravel())
        solution = solution.reshape(len(scores), -1)
        return 1 + solution[:, :1], solution[:, 1:]
