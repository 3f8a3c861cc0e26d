"""Ridge Cox fits along glmnet's path of penalties, and the choice among them by cross-validation."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from gene_axes import GeneAxes
from numpy.polynomial import chebyshev
from risk_sets import RiskSets
from training_set import TrainingSet

_PENALTIES = 100
_PLACES = np.linspace(-1, 1, _PENALTIES)
_DEGREE = 15
_ANCHORS = chebyshev.chebpts1(_DEGREE + 1)  # the places of the penalties that are solved from scratch
_INTERPOLATION = chebyshev.chebvander(_PLACES, _DEGREE) @ np.linalg.inv(chebyshev.chebvander(_ANCHORS, _DEGREE))
_FLAT = 1e-9  # a first penalty below this means that no gene has a gradient
_ROUNDING = 1e-8  # of a log likelihood


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    training: TrainingSet
    penalties: np.ndarray  # falling; at the first, no gene counts
    predictors: np.ndarray  # penalties x all samples

    def at(self, penalties: np.ndarray) -> np.ndarray:
        """The predictors at other penalties: linear between the path's own, and constant beyond them."""
        place = np.interp(-penalties, -self.penalties, np.arange(len(self.penalties)))
        before, beyond = place.astype(int), place[:, None] % 1
        return self.predictors[before] * (1 - beyond) + self.predictors[np.ceil(place).astype(int)] * beyond


def best_place(whole: PenaltyPath, folds: Iterable[PenaltyPath]) -> int:
    """On the path of all samples, that of the largest penalty with the best held-out likelihood."""
    likelihood = np.zeros(len(whole.penalties))
    for fold in folds:
        # This is what the held-out samples add to the log partial likelihood (Verweij and van Houwelingen 1993).
        predictors = fold.at(whole.penalties)
        likelihood += whole.training.likelihood.log_likelihood(predictors)
        likelihood -= fold.training.likelihood.log_likelihood(predictors.take(fold.training.samples, axis=1))
    return int(np.argmax(likelihood > likelihood.max() - _ROUNDING))  # past the folds' own paths it is flat


def penalty_at(place: np.ndarray | int, steepest: float, samples: int, genes: int) -> np.ndarray:
    """glmnet's path, where `steepest` is the largest absolute gradient of a standardised gene in the null model."""
    span = 0.01 if samples < genes else 0.0001
    return 1000 * steepest / samples * span ** (np.asarray(place) / (_PENALTIES - 1))


def fit_path(axes: GeneAxes, steepest: float, genes: int) -> PenaltyPath:
    training = axes.training
    assert isinstance(training.likelihood, RiskSets)
    samples = len(training.samples)

    def penalties(places: np.ndarray) -> np.ndarray:
        """The path runs from -1 to 1."""
        return penalty_at((places + 1) / 2 * (_PENALTIES - 1), steepest, samples, genes)

    if (largest := penalties(np.array([-1.0]))) < _FLAT or not len(axes.curvature):
        return PenaltyPath(training, largest, axes.null @ axes.basis)

    # Coefficients are smooth in the log penalty, so a polynomial through a few fits leaves little to do for the rest.
    anchored = axes.cox_roughly(samples * penalties(_ANCHORS))
    coefficients = axes.cox_roughly(samples * penalties(_PLACES), _INTERPOLATION @ anchored)
    coefficients[0] = axes.null

    predictors = coefficients @ axes.basis
    length = _useful_length(training.likelihood, predictors.take(training.samples, axis=1))
    return PenaltyPath(training, penalties(_PLACES)[:length], predictors[:length])


def _useful_length(sets: RiskSets, predictors: np.ndarray) -> int:
    """A path ends once the genes explain nearly all the deviance that the covariates leave, or have stopped gaining."""
    likelihood = sets.log_likelihood(predictors)
    gain = likelihood - likelihood[0]
    done = (gain[4:] - gain[:-4] < 0.001 * gain[4:]) | (gain[4:] > 0.99 * (sets.saturated - likelihood[0]))
    return int(done.argmax()) + 5 if done.any() else len(predictors)
