"""Ridge Cox fits along glmnet's path of penalties, and the choice among them by cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from gene_axes import GeneAxes
from numpy.polynomial import chebyshev
from risk_sets import RiskSets

_PENALTIES = 100
_ANCHORS = 16  # penalties that are solved from scratch
_FLAT = 1e-9  # a first penalty below this means that no gene has a gradient
_ROUNDING = 1e-8  # of a log likelihood


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    penalties: np.ndarray  # falling; at the first, no gene counts
    predictors: np.ndarray  # penalties x all samples

    def at(self, penalties: np.ndarray) -> np.ndarray:
        """The predictors at other penalties: linear between the path's own, and constant beyond them."""
        place = np.interp(-penalties, -self.penalties, np.arange(len(self.penalties)))
        before, beyond = place.astype(int), place[:, None] % 1
        return self.predictors[before] * (1 - beyond) + self.predictors[np.ceil(place).astype(int)] * beyond


def cross_validated_penalty(
    whole: GeneAxes, steepest: float, folds: Iterator[tuple[GeneAxes, float]], genes: int
) -> float:
    """The largest penalty with the best held-out likelihood; infinite if that is the model without genes.

    `steepest`, which each fold has too, is the largest absolute gradient of a standardised gene in that model.
    """
    penalties = _fit_path(whole, steepest, genes).penalties
    likelihood = np.zeros(len(penalties))
    for axes, its_steepest in folds:
        # This is what the held-out samples add to the log partial likelihood (Verweij and van Houwelingen 1993).
        predictors = _fit_path(axes, its_steepest, genes).at(penalties)
        likelihood += whole.training.likelihood.log_likelihood(predictors)
        likelihood -= axes.training.likelihood.log_likelihood(predictors.take(axes.training.samples, axis=1))
    best = np.argmax(likelihood > likelihood.max() - _ROUNDING)  # past the folds' own paths it is flat
    return float(penalties[best]) if best else np.inf


def _fit_path(axes: GeneAxes, steepest: float, genes: int) -> PenaltyPath:
    training = axes.training
    assert isinstance(training.likelihood, RiskSets)
    samples = len(training.samples)
    largest = 1000 * steepest / samples
    if largest < _FLAT or not len(axes.curvature):
        return PenaltyPath(np.array([largest]), axes.null @ axes.basis)
    span = 0.01 if samples < genes else 0.0001

    def penalties(places: np.ndarray) -> np.ndarray:
        return largest * span ** ((places + 1) / 2)

    # Coefficients are smooth in the log penalty, so a polynomial through a few fits leaves little to do for the rest.
    anchors, places = chebyshev.chebpts1(_ANCHORS), np.linspace(-1, 1, _PENALTIES)
    anchored = axes.cox_roughly(samples * penalties(anchors))
    through = chebyshev.chebvander(places, _ANCHORS - 1) @ np.linalg.inv(chebyshev.chebvander(anchors, _ANCHORS - 1))
    coefficients = axes.cox_roughly(samples * penalties(places), through @ anchored)
    coefficients[0] = axes.null

    predictors = coefficients @ axes.basis
    length = _useful_length(training.likelihood, predictors.take(training.samples, axis=1))
    return PenaltyPath(penalties(places)[:length], predictors[:length])


def _useful_length(sets: RiskSets, predictors: np.ndarray) -> int:
    """A path ends once the genes explain nearly all the deviance that the covariates leave, or have stopped gaining."""
    likelihood = sets.log_likelihood(predictors)
    gain = likelihood - likelihood[0]
    done = (gain[4:] - gain[:-4] < 0.001 * gain[4:]) | (gain[4:] > 0.99 * (sets.saturated - likelihood[0]))
    return int(done.argmax()) + 5 if done.any() else len(predictors)
