"""The small linear, logistic and Cox models that calibration slopes and odds and hazard ratios come from."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtri, stdtr, stdtrit

Z_95 = float(ndtri(0.975))
_MOST_STEPS = 30
_CONVERGED = 1e-9
_MOST_HALVINGS = 20
# A coefficient on its way to infinity still moves, or has a huge standard error. Both are over its column's range.
_LARGEST_STEP, _LARGEST_ERROR = 1e-3, 1000

Likelihood = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]  # its log, gradient and information


@dataclass(frozen=True)
class Coefficient:
    """Both numbers are NaN where the data give no finite estimate."""

    value: float = math.nan
    standard_error: float = math.nan
    dof: float = math.inf  # degrees of freedom, for least squares

    @property
    def with_interval(self) -> tuple[float, float, float]:
        """The value, and the ends of its 95% Wald interval."""
        margin = self.standard_error * (Z_95 if math.isinf(self.dof) else stdtrit(self.dof, 0.975))
        return self.value, self.value - margin, self.value + margin

    @property
    def p_value(self) -> float:
        return float(2 * stdtr(self.dof, -abs(self.value / self.standard_error)))


def least_squares(columns: np.ndarray, values: np.ndarray) -> list[Coefficient]:
    """`columns` is samples x terms, and holds the intercept if there is to be one."""
    dof = len(values) - columns.shape[1]
    if dof < 1 or np.linalg.matrix_rank(columns) < columns.shape[1]:
        return [Coefficient()] * columns.shape[1]
    inverse = np.linalg.pinv(columns)
    coefficients = inverse @ values
    variance = np.square(values - columns @ coefficients).sum() / dof
    errors = np.sqrt(variance * np.square(inverse).sum(axis=1))
    return [
        Coefficient(float(value), standard_error, dof)
        for value, standard_error in zip(coefficients, errors, strict=True)
    ]


def logistic(columns: np.ndarray, is_positive: np.ndarray, offset: np.ndarray | float = 0.0) -> list[Coefficient]:
    """`columns` is samples x terms, and holds the intercept if there is to be one."""

    def likelihood(coefficients: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        log_odds = columns @ coefficients + offset
        probability = expit(log_odds)
        value = (is_positive * log_odds - np.logaddexp(0, log_odds)).sum()
        return value, columns.T @ (is_positive - probability), (columns.T * probability * (1 - probability)) @ columns

    return _maximise(likelihood, columns)


def cox(columns: np.ndarray, time: np.ndarray, event: np.ndarray) -> list[Coefficient]:
    """Tied times are treated by Efron's method, as in R's survival package."""
    order = np.argsort(-time, kind="stable")
    columns, time, event = (columns - columns.mean(axis=0))[order], time[order], event[order]
    last_at_risk = np.searchsorted(-time, -time[event], side="right") - 1
    _, first_tied, tie, tied = np.unique(-time[event], return_index=True, return_inverse=True, return_counts=True)
    efron_fraction = (np.arange(len(tie)) - first_tied[tie]) / tied[tie]

    def at_risk(terms: np.ndarray) -> np.ndarray:
        """For each event, the sum of each column of terms over the samples at risk."""
        tied_sums = np.add.reduceat(terms[event], first_tied)[tie]
        return terms.cumsum(axis=0)[last_at_risk] - efron_fraction[:, None] * tied_sums

    def likelihood(coefficients: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        log_hazard = columns @ coefficients
        log_hazard -= log_hazard.max()
        hazard = np.exp(log_hazard)[:, None]
        total = at_risk(hazard)
        means = at_risk(hazard * columns) / total
        products = at_risk(hazard * (columns[:, :, None] * columns[:, None, :]).reshape(len(time), -1)) / total
        information = products.sum(axis=0).reshape(len(coefficients), -1) - means.T @ means
        return log_hazard[event].sum() - np.log(total).sum(), (columns[event] - means).sum(axis=0), information

    return _maximise(likelihood, columns) if event.any() else [Coefficient()] * columns.shape[1]


def _maximise(likelihood: Likelihood, columns: np.ndarray) -> list[Coefficient]:
    """Newton's method, with a step halved until it gains. The tiny ridge keeps a singular system solvable."""
    coefficients, ridge = np.zeros(columns.shape[1]), 1e-12 * np.eye(columns.shape[1])
    with np.errstate(all="ignore"):
        value, gradient, information = likelihood(coefficients)
        for _ in range(_MOST_STEPS):
            step = np.linalg.lstsq(information + ridge, gradient)[0]
            for halving in range(_MOST_HALVINGS):
                trial = coefficients + step / 2**halving
                trial_value, trial_gradient, trial_information = likelihood(trial)
                if np.isfinite(trial_value) and trial_value >= value:
                    coefficients, value = trial, trial_value
                    gradient, information = trial_gradient, trial_information
                    break
            if np.abs(step).max() < _CONVERGED:
                break
        errors = np.sqrt(np.linalg.pinv(information + ridge, rcond=0).diagonal())
    spans = np.where(np.ptp(columns, axis=0) > 0, np.ptp(columns, axis=0), 1)
    is_finite = (np.abs(step) * spans < _LARGEST_STEP) & (errors > 0) & (errors * spans < _LARGEST_ERROR)
    return [
        Coefficient(float(value), float(standard_error)) if finite else Coefficient()
        for value, standard_error, finite in zip(coefficients, errors, is_finite, strict=True)
    ]
