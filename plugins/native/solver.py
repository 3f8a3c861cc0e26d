"""Maximise the log likelihood of `coefficients @ basis`, less `ridge @ coefficients**2 / 2`."""

import numpy as np
from harness_worker import warn
from likelihoods import Likelihood
from risk_sets import RiskSets

_NEWTON_STEPS, _NEWTON_TOLERANCE, _HALVINGS = 100, 1e-10, 30
_GRADIENT_STEPS = 100
_LONGEST_MOVE = 2.0  # of any sample's linear predictor in a step without a line search


def newton(
    likelihood: Likelihood, basis: np.ndarray, ridge: np.ndarray, start: np.ndarray, offset: np.ndarray | float = 0.0
) -> np.ndarray:
    """One fit to full precision. Step halving makes it converge from anywhere, at cubic cost.

    `basis` is rows x samples, or one such for each of the likelihood's predictors. Their coefficients lie end to end.
    """
    basis = np.broadcast_to(basis, (likelihood.width, *basis.shape[-2:]))

    def predictors(coefficients: np.ndarray) -> np.ndarray:
        return offset + (coefficients.reshape(len(basis), 1, -1) @ basis).ravel()

    def objective(coefficients: np.ndarray) -> float:
        return float(likelihood.log_likelihood(predictors(coefficients)) - ridge @ coefficients**2 / 2)

    current = start
    for _ in range(_NEWTON_STEPS):
        derivatives = likelihood.at(predictors(current))
        gradient = (basis @ derivatives.residuals.reshape(len(basis), -1, 1)).ravel() - ridge * current
        step = np.linalg.solve(derivatives.information(basis) + np.diag(ridge), gradient)
        gain = gradient @ step
        if gain < _NEWTON_TOLERANCE:
            return current + step if gain >= 0 else current
        value = objective(current)
        # Armijo's rule: the longest step that gains a small share of what its slope promises.
        lengths = (0.5**halvings for halvings in range(_HALVINGS))
        length = next((t for t in lengths if objective(current + t * step) > value + 1e-4 * t * gain), None)
        if length is None:
            return current  # rounding hides any further gain
        current = current + length * step
    warn("The fit did not converge, so its coefficients are approximate.")
    return current


def conjugate_gradients(
    sets: RiskSets, basis: np.ndarray, curvature: np.ndarray, ridges: np.ndarray, starts: np.ndarray, tolerance: float
) -> np.ndarray:
    """One Cox fit per row of `ridges`, together, at quadratic cost.

    `curvature` approximates the Hessian as a diagonal in this basis. A fit stops when about `tolerance` of log
    likelihood is left to gain. One that does not settle goes to `newton`.
    """
    solutions = starts.copy()
    active = np.arange(len(starts))
    predictors = starts @ basis
    direction, last_scaled, last_gain = np.zeros_like(starts), np.zeros_like(starts), np.ones(len(starts))
    for _ in range(_GRADIENT_STEPS):
        hazards = sets.at(predictors)
        gradient = hazards.residuals @ basis.T - ridges * solutions[active]
        scaled = gradient / (curvature + ridges)
        gain = np.vecdot(gradient, scaled)
        momentum = np.maximum(gain - np.vecdot(gradient, last_scaled), 0) / last_gain  # Polak-Ribière
        direction = scaled + momentum[:, None] * direction
        last_scaled, last_gain = scaled, gain

        unfinished = gain >= tolerance
        if not unfinished.any():
            return solutions
        if not unfinished.all():
            hazards = hazards.of(unfinished)
            active, ridges, predictors, gradient, direction, last_scaled, last_gain = (
                array[unfinished] for array in (active, ridges, predictors, gradient, direction, last_scaled, last_gain)
            )

        move = direction @ basis
        second_derivative = np.maximum(hazards.curvature(move), 0) + np.vecdot(ridges * direction, direction)
        length = np.vecdot(gradient, direction) / second_derivative
        length /= np.maximum(np.abs(length) * np.abs(move).max(axis=1) / _LONGEST_MOVE, 1)
        solutions[active] += length[:, None] * direction
        predictors += length[:, None] * move
    for fit, ridge in zip(active, ridges, strict=True):
        solutions[fit] = newton(sets, basis, ridge, solutions[fit])
    return solutions
