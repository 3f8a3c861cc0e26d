"""Calibrate and weight the scores of several models, by the likelihood of the samples that each did not see.

Scores are what genes add to the null model's predictors, and their last two axes are width x samples.
"""

from dataclasses import dataclass

import numpy as np
from blocks import ratio
from null_model import NullModel
from solver import newton

_EVIDENCE = 0.4  # the power of a member's held-out likelihood in its weight; at 1, a lucky member would take it all
# A slope's log prior is POSITIVE * log(slope) - FINITE * slope, for scores of unit size.
_POSITIVE, _FINITE = 0.1, 0.5
_SLOPE_RANGE, _BISECTIONS = (1e-7, 1e3), 18
_NULL_PRIOR = 0.3  # the prior odds of the model without genes against all the members
_CORRECTION_RIDGE = 3.0


@dataclass(frozen=True, eq=False)
class Average:
    shares: np.ndarray  # each member's calibration slope times its weight
    trust: float  # the weight of all the members beside the null model's


class Stacking:
    def __init__(self, null: NullModel, design_effect: float) -> None:
        self.likelihood, self.null, self.design_effect = null.likelihood, null.predictors, design_effect
        self._unpenalised = null.whole.unpenalised

    def calibrated(self, scores: np.ndarray, offset: np.ndarray | float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """Each member's most probable slope, and the log likelihood that it then gains over the null model.

        A slope is near 0 for a score that says nothing, and finite for a perfect one.
        """
        null, flat = (self.null + offset).ravel(), scores.reshape(*scores.shape[:-2], -1)
        scale = ratio(1.0, np.sqrt((flat**2).mean(axis=-1, keepdims=True)), 0.0)
        unit = flat * scale
        low, high = (np.full(scale.shape, end) for end in _SLOPE_RANGE)
        for _ in range(_BISECTIONS):
            middle = np.sqrt(low * high)
            gradient = np.vecdot(self.likelihood.at(null + middle * unit).residuals, unit)[..., None]
            rising = gradient + _POSITIVE / middle > _FINITE
            low, high = np.where(rising, middle, low), np.where(rising, high, middle)
        slopes = np.sqrt(low * high)
        gains = self.likelihood.log_likelihood(null + slopes * unit) - self.likelihood.log_likelihood(null)
        return (slopes * scale)[..., 0], gains / self.design_effect

    def average(self, scores: np.ndarray, priors: np.ndarray, offset: np.ndarray | float = 0.0) -> Average:
        """Bayesian model averaging (Hoeting et al. 1999), with a tempered likelihood."""
        slopes, gains = self.calibrated(scores, offset)
        weights = priors * np.exp(_EVIDENCE * (gains - gains.max()))
        of_null = _NULL_PRIOR * priors.sum() * np.exp(-_EVIDENCE * gains.max())
        return Average(weights / weights.sum() * slopes, weights.sum() / (weights.sum() + of_null))

    def corrections(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A factor for each row of one model's scores, and a change to the null model's coefficients.

        Some classes are easier than others, and a covariate's odds or hazard ratio changes once genes stand beside it.
        """
        basis = np.array([np.vstack([row, self._unpenalised]) for row in scores])
        ridge = np.full(basis.shape[0] * basis.shape[1], _CORRECTION_RIDGE)
        found = newton(self.likelihood, basis, ridge, np.zeros(len(ridge)), (self.null + scores).ravel())
        found = found.reshape(len(scores), -1)
        return 1 + found[:, :1], found[:, 1:]
