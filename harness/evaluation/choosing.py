"""How the inner loop chooses among candidates. These are pure functions of the candidates' inner predictions."""

import math

import numpy as np

# Means that differ by less than rounding error are tied.
_TIE = 1e-12
_LEAST_WEIGHT = 0.01  # of the largest: a lighter member is not worth its place in a saved model
_WEIGHT_RIDGE = 8  # in units of the best model's squared error on one sample


def best(scores: np.ndarray) -> int | None:
    """The place of the highest score. Ties go to the first, and NaN never wins."""
    winner, highest = None, -math.inf
    for place, score in enumerate(scores.tolist()):
        if score > highest + _TIE:
            winner, highest = place, score
    return winner


def stacking_weights(residuals: np.ndarray, samples: int) -> np.ndarray:
    """From errors x models: the weights, from 0 to 1 with a sum of 1, whose average has the least squared error.

    This is stacking (Breiman 1996). It minimises |E w|^2 + (8 / n) |w|^2, where E is scaled to give the best model an
    error of 1. With few `samples`, n, the weights would overfit, so the ridge penalty draws them toward equal ones.
    """
    from scipy.optimize import nnls

    models = residuals.shape[1]
    errors = residuals / max(np.linalg.norm(residuals, axis=0).min(), _TIE)
    # Asking for a sum of 1 in one more row changes only the solution's length, which is then put right.
    system = np.vstack([errors, np.sqrt(_WEIGHT_RIDGE / samples) * np.eye(models), np.ones(models)])
    weights = nnls(system, np.r_[np.zeros(len(system) - 1), 1.0])[0]
    weights[weights < _LEAST_WEIGHT * weights.max()] = 0
    return weights / weights.sum()
