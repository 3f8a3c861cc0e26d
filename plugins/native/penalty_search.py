"""Cross-validate the ridge Cox penalty of a large problem in Krylov subspaces, and not with each fold's own axes.

A small subspace shows roughly where the best penalty lies. It then grows until the fits near that penalty no longer
change, and the choice is made again. The smallest penalties, which cost most and seldom win, are never solved exactly.
"""

from collections.abc import Sequence

import numpy as np
from blocks import ratio
from gene_axes import GeneAxes
from gene_matrix import GeneMatrix
from krylov import Subspaces
from penalty_path import best_place, fit_path
from training_set import TrainingSet

_FIRST_STEPS, _LATER_STEPS = 20, 4
_NEARBY = np.array([1.5, 0.67])  # times the best penalty
_SETTLED = 1e-3  # the root mean square of the change in a fit's risks
_MOST_ROUNDS = 50
_ROUNDING = 1e-5  # in single precision, a variance that is this share of the mean square counts as 0


def best_penalty_place(genes: GeneMatrix, trainings: Sequence[TrainingSet]) -> int:
    """The place on the path of the first training set, which has all the samples. The others are the folds'."""
    shares = np.array(
        [training.padded(np.ones(len(training.samples))) / len(training.samples) for training in trainings]
    )
    squares = genes.sums_of_squares(shares)
    variances = squares - genes.sums(shares) ** 2
    factors = ratio(1.0, np.sqrt(variances * (variances > _ROUNDING * squares)), 0.0)
    residuals = np.array([training.residuals for training in trainings])
    steepest = np.abs(genes.sums(residuals[:, 0]) * factors).max(axis=1)

    subspaces = Subspaces(genes, trainings, factors)
    subspaces.extend(residuals, _FIRST_STEPS)
    settled: list[int] = []
    while True:
        whole, *folds = (fit_path(*pair, len(genes.rows)) for pair in zip(subspaces.axes(), steepest, strict=True))
        place = best_place(whole, folds)
        if any(abs(place - other) <= 2 for other in settled):
            return place
        _grow(subspaces, whole.penalties[place] * _NEARBY)
        settled.append(place)


def _grow(subspaces: Subspaces, penalties: np.ndarray) -> None:
    """Until the fits at these penalties have settled."""

    def scores(axes: GeneAxes) -> np.ndarray:
        return (axes.cox_roughly(len(axes.training.samples) * penalties) - axes.null)[:, None] @ axes.basis

    last = np.array(np.inf)
    for _ in range(_MOST_ROUNDS):
        current = np.array([scores(axes) for axes in subspaces.axes()])
        if np.sqrt(np.square(current - last).mean(axis=-1)).max() < _SETTLED:
            return
        pairs = zip(subspaces.trainings, current, strict=True)
        subspaces.extend(np.array([training.residuals_with(found) for training, found in pairs]), _LATER_STEPS)
        last = current
