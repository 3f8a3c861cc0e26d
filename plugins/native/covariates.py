"""Which covariates a training set can afford to leave unpenalised."""

import numpy as np
from blocks import centred, ratio, squared_norms
from harness_worker import Fit
from likelihoods import Likelihood, likelihood_of
from solver import newton
from training_set import WEAK_RIDGE

_EVENTS_PER_VARIABLE = 10  # the usual rule for an unpenalised regression (Peduzzi et al. 1996)
_ALWAYS_AFFORDABLE = 3  # columns, such as age, sex and stage
_ROUNDING = 1e-10  # a sum of squares that is this share of the one that it was taken from counts as 0


def affordable(fit: Fit) -> np.ndarray:
    """Marks the columns that need no penalty: all of a few covariates, or of many those that show an effect.

    Many free coefficients would fit the outcome by chance, and leave nothing for the genes to explain.
    """
    (likelihood, order), columns = likelihood_of(fit.outcome), np.flatnonzero(fit.features.covariate)
    scaled = centred(fit.features.values[fit.features.rows[columns]].take(order, axis=1))
    scaled *= ratio(1.0, np.sqrt(squared_norms(scaled) / scaled.shape[1]), 0.0)[:, None]
    allowed = max(likelihood.events / _EVENTS_PER_VARIABLE, _ALWAYS_AFFORDABLE)
    if len(scaled) > allowed and np.linalg.matrix_rank(scaled, rtol=np.sqrt(_ROUNDING)) > allowed:
        columns = columns[_forward_selection(likelihood, scaled)]
    return np.isin(np.arange(len(fit.features.rows)), columns)


def _forward_selection(likelihood: Likelihood, candidates: np.ndarray) -> list[int]:
    """Add the candidate with the best score test, for as long as its likelihood ratio exceeds the best by chance.

    Of k useless candidates with d degrees of freedom, the best has a chi-square near d - 1 + 2 sqrt((d - 1) log k) +
    2 log k. For d = 1 that is the risk inflation criterion (Foster and George 1994).
    """
    width, samples = likelihood.width, candidates.shape[1]
    extra, log_count = max(width - 2, 0), np.log(len(candidates))
    threshold = extra + 2 * np.sqrt(extra * log_count) + 2 * log_count

    def refit(basis: np.ndarray, last: np.ndarray) -> np.ndarray:
        ridge = np.full(width * len(basis), 4 * WEAK_RIDGE)  # that prior is for a step of two SDs
        return newton(likelihood, basis, ridge, np.c_[last, np.zeros(width)].ravel()).reshape(width, -1)

    picked: list[int] = []
    basis = np.ones((1, samples))
    coefficients = refit(basis, np.zeros((width, 0)))
    while len(picked) < min(len(candidates), samples // 2):
        predictors = (coefficients @ basis).ravel()
        best = int(_score_statistics(likelihood, predictors, basis, candidates).argmax())
        basis = np.vstack([basis, candidates[best]])
        coefficients = refit(basis, coefficients)
        gain = likelihood.log_likelihood((coefficients @ basis).ravel()) - likelihood.log_likelihood(predictors)
        if 2 * gain <= threshold or best in picked:
            break
        picked.append(best)
    return picked


def _score_statistics(
    likelihood: Likelihood, predictors: np.ndarray, basis: np.ndarray, candidates: np.ndarray
) -> np.ndarray:
    """Approximate, for they only put the candidates in order."""
    derivatives = likelihood.at(predictors)
    root = np.sqrt(derivatives.weights)
    basis_axes, weighted = np.linalg.qr((basis * root).T).Q, candidates * root
    residual_part = weighted - weighted @ basis_axes @ basis_axes.T
    information = squared_norms(residual_part)
    scores = residual_part @ (derivatives.residuals.reshape(likelihood.width, -1) / root).T
    return ratio(squared_norms(scores), information * (information > _ROUNDING * squared_norms(weighted)), 0.0)
