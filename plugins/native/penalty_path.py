"""Ridge Cox fits along glmnet's path of penalties, and the choice among them by cross-validation."""

from dataclasses import dataclass

import numpy as np
from fold import Fold, GeneAxes
from likelihood import RiskSets
from numpy.polynomial import chebyshev
from solver import conjugate_gradients, newton

_PENALTIES = 100
_ANCHORS = 16  # penalties that are solved from scratch


class Problem:
    """A fold's fit in the coordinates that the solvers use: its covariates, then its gene axes."""

    def __init__(self, fold: Fold, axes: GeneAxes) -> None:
        self.fold, self.axes = fold, axes
        self.basis = np.vstack([fold.covariates, axes.basis])
        self.training_basis = self.basis.take(fold.samples, axis=1)
        self.null = np.concatenate([fold.null_coefficients, np.zeros(len(axes.basis))])

    def solve(self, penalty: float) -> np.ndarray:
        penalties = np.array([penalty])
        start = self.solve_roughly(penalties, self.null[None])[0]
        return newton(self.fold.sets, self.training_basis, self._ridges(penalties)[0], start)

    def solve_roughly(self, penalties: np.ndarray, starts: np.ndarray) -> np.ndarray:
        covariates = self.training_basis[: len(self.fold.covariates)]
        curvature = np.concatenate([covariates**2 @ self.fold.weights, self.axes.curvature])
        return conjugate_gradients(self.fold.sets, self.training_basis, curvature, self._ridges(penalties), starts)

    def _ridges(self, penalties: np.ndarray) -> np.ndarray:
        is_gene = np.arange(len(self.basis)) >= len(self.fold.covariates)
        return np.where(is_gene, len(self.fold.samples) * penalties[:, None], self.fold.covariate_ridge)


@dataclass(frozen=True, eq=False)
class Path:
    penalties: np.ndarray  # falling; at the first, no gene counts
    predictors: np.ndarray  # penalties x all samples

    def at(self, penalties: np.ndarray) -> np.ndarray:
        """Linear between its own penalties, and constant beyond them."""
        place = np.interp(-penalties, -self.penalties, np.arange(len(self.penalties)))
        before, beyond = place.astype(int), place[:, None] % 1
        return self.predictors[before] * (1 - beyond) + self.predictors[np.ceil(place).astype(int)] * beyond


def fit_path(problem: Problem, steepest: float, genes: int) -> Path:
    """`steepest` is the largest absolute gradient of any standardised gene in the model without genes."""
    fold = problem.fold
    largest = 1000 * steepest / len(fold.samples)
    if largest < 1e-9 or not len(problem.axes.basis):
        return Path(np.array([largest]), problem.null[None] @ problem.basis)
    span = 0.01 if len(fold.samples) < genes else 0.0001

    def penalties(places: np.ndarray) -> np.ndarray:
        return largest * span ** ((places + 1) / 2)

    # Coefficients are smooth in the log penalty, so a polynomial through a few fits leaves little to do for the rest.
    anchors, places = chebyshev.chebpts1(_ANCHORS), np.linspace(-1, 1, _PENALTIES)
    anchored = problem.solve_roughly(penalties(anchors), np.tile(problem.null, (_ANCHORS, 1)))
    through = chebyshev.chebvander(places, _ANCHORS - 1) @ np.linalg.inv(chebyshev.chebvander(anchors, _ANCHORS - 1))
    coefficients = problem.solve_roughly(penalties(places), through @ anchored)
    coefficients[0] = problem.null

    predictors = coefficients @ problem.basis
    length = _useful_length(fold.sets, predictors.take(fold.samples, axis=1))
    return Path(penalties(places)[:length], predictors[:length])


def held_out_likelihood(path: Path, fold: Fold, everyone: RiskSets, penalties: np.ndarray) -> np.ndarray:
    """What the held-out samples add to the log partial likelihood (Verweij and van Houwelingen 1993)."""
    predictors = path.at(penalties)
    return everyone.log_likelihood(predictors) - fold.sets.log_likelihood(predictors.take(fold.samples, axis=1))


def _useful_length(sets: RiskSets, predictors: np.ndarray) -> int:
    """A path ends once the genes explain nearly all the deviance that the covariates leave, or have stopped gaining."""
    likelihood = sets.log_likelihood(predictors)
    gain = likelihood - likelihood[0]
    done = (gain[4:] - gain[:-4] < 0.001 * gain[4:]) | (gain[4:] > 0.99 * (sets.saturated - likelihood[0]))
    return int(done.argmax()) + 5 if done.any() else len(predictors)
