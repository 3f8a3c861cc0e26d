"""A weighted average of ridge fits, calibrated on samples that they did not see. The result is one linear model."""

import numpy as np
from blocks import centred, ratio, squared_norms
from harness_worker import Fit, Regression
from likelihoods import Likelihood, likelihood_of
from linear_model import LinearModel, weighted_sums
from members import GeneMatrix, fit_members, prior_weights
from risk_sets import RiskSets
from solver import newton
from training_set import TrainingSet, held_out_masks, warn_of_separation

_FOLDS = 5
_REPEATED_BELOW = 150  # samples: with fewer, the luck of one division into folds matters, so two are averaged
_EVIDENCE = 0.4  # the power of a member's held-out likelihood in its weight; at 1, a lucky member would take it all
# A slope's log prior is POSITIVE * log(slope) - FINITE * slope, for scores of unit size.
_POSITIVE, _FINITE = 0.1, 0.5
_SLOPE_RANGE, _BISECTIONS = (1e-7, 1e3), 18
_NULL_PRIOR = 0.3  # the prior odds of the model without genes against all the members
_CORRECTION_RIDGE = 3.0


def train(fit: Fit, unpenalised: np.ndarray) -> LinearModel:
    """`unpenalised` marks columns of the feature matrix. If it marks all, this is plain maximum likelihood."""
    features, outcome = fit.features, fit.outcome
    likelihood, order = likelihood_of(outcome)
    covariates, genes = (
        centred(features.values[features.rows[columns]].take(order, axis=1)) for columns in (unpenalised, ~unpenalised)
    )
    whole = TrainingSet(likelihood, covariates, np.ones(len(order), dtype=bool))
    warn_of_separation(whole)

    coefficients, spreads = np.zeros((likelihood.width, len(unpenalised))), np.zeros(len(unpenalised))
    spreads[unpenalised], spreads[~unpenalised] = (np.sqrt(squared_norms(x) / len(order)) for x in (covariates, genes))
    of_unpenalised, predictors = whole.null_coefficients, whole.null_coefficients @ whole.unpenalised
    if spreads[~unpenalised].any():
        matrix = GeneMatrix(genes)
        scores = _held_out_scores(fit, order, likelihood, covariates, matrix)
        power = _EVIDENCE / (1.0 if fit.groups is None else _design_effect(whole.residuals, fit.groups[order]))
        change, coefficients[:, ~unpenalised], predictors = _blend(whole, matrix, scores, power)
        of_unpenalised = of_unpenalised + change
    coefficients[:, unpenalised] = of_unpenalised[:, 1:] @ whole.covariate_loadings

    # The intercepts so far are for centred columns.
    means = weighted_sums(features, coefficients).mean(axis=1)
    if isinstance(likelihood, RiskSets):
        # Risks of held-out samples are spread as new samples' will be; those of the final fit are spread wider.
        return LinearModel(coefficients, -means, spreads, likelihood.baseline(predictors[0] - predictors.mean()))
    intercepts = of_unpenalised[:, 0] - means
    if isinstance(outcome, Regression):
        centre, spread = outcome.values.mean(), outcome.values.std()
        return LinearModel(coefficients * spread, intercepts * spread + centre, spreads)
    return LinearModel(coefficients, intercepts, spreads)


def _held_out_scores(
    fit: Fit, order: np.ndarray, likelihood: Likelihood, covariates: np.ndarray, genes: GeneMatrix
) -> np.ndarray:
    """Weightings x penalties x width x samples: each member's score for a sample, when trained without its fold."""
    repeats = 2 if len(order) < _REPEATED_BELOW else 1
    scores = np.zeros((*prior_weights().shape, likelihood.width, len(order)))
    for repeat in range(repeats):
        for held_out in held_out_masks(fit.outcome, _FOLDS, fit.seed + repeat, fit.groups)[:, order]:
            training = TrainingSet(likelihood, covariates, ~held_out)
            scores[..., held_out] += [weighting.scores(held_out) for weighting in fit_members(training, genes)]
    return scores / repeats


def _design_effect(residuals: np.ndarray, groups: np.ndarray) -> float:
    """How many samples carry the evidence of one: 3 for triplicates, and 1 if a group's outcomes are not alike."""
    codes = np.unique(groups, return_inverse=True)[1]
    sums = np.array([np.bincount(codes, row) for row in residuals])
    return max(1.0, np.vdot(sums, sums) / (np.vdot(residuals, residuals) or 1.0))


def _blend(
    whole: TrainingSet, genes: GeneMatrix, scores: np.ndarray, power: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The change to the null model's coefficients, the genes' coefficients, and the blend's held-out predictors."""
    null = whole.null_coefficients @ whole.unpenalised
    shares, trust = _shares(whole.likelihood, null.ravel(), scores.reshape(*scores.shape[:2], -1), power)
    blended = np.tensordot(shares, scores, 2)
    factors, correction = _corrections(whole, null, blended)
    factors, correction = trust * factors, trust * correction
    parts = [one.coefficients(genes, share) for one, share in zip(fit_members(whole, genes), shares, strict=True)]
    of_unpenalised, of_genes = (factors * np.sum(part, axis=0) for part in zip(*parts, strict=True))
    return of_unpenalised + correction, of_genes, null + factors * blended + correction @ whole.unpenalised


def _shares(likelihood: Likelihood, null: np.ndarray, scores: np.ndarray, power: float) -> tuple[np.ndarray, float]:
    """Each member's calibration slope times its weight; and the weight of them all beside the null model's."""
    scale = ratio(1.0, np.sqrt((scores**2).mean(axis=-1, keepdims=True)), 0.0)
    unit = scores * scale
    slopes = _slopes(likelihood, null, unit)
    evidence = power * likelihood.log_likelihood(null + slopes * unit)
    weights = prior_weights() * np.exp(evidence - evidence.max())
    of_null = _NULL_PRIOR * prior_weights().sum() * np.exp(power * likelihood.log_likelihood(null) - evidence.max())
    return weights / weights.sum() * (slopes * scale)[..., 0], weights.sum() / (weights.sum() + of_null)


def _slopes(likelihood: Likelihood, null: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each member's most probable slope. It is near 0 for a score that says nothing, and finite for a perfect one."""
    low, high = (np.full((*scores.shape[:-1], 1), end) for end in _SLOPE_RANGE)
    for _ in range(_BISECTIONS):
        middle = np.sqrt(low * high)
        gradient = np.vecdot(likelihood.at(null + middle * scores).residuals, scores)[..., None]
        rising = gradient + _POSITIVE / middle > _FINITE
        low, high = np.where(rising, middle, low), np.where(rising, high, middle)
    return np.sqrt(low * high)


def _corrections(whole: TrainingSet, null: np.ndarray, blended: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A factor for each row of the blend's held-out scores, and a change to the null model's coefficients.

    Some classes are easier than others, and a covariate's odds or hazard ratio changes once genes stand beside it.
    """
    each = np.eye(len(blended))
    basis = np.vstack([(each[:, :, None] * blended).reshape(len(each), -1), np.kron(each, whole.unpenalised)])
    ridge = np.full(len(basis), _CORRECTION_RIDGE)
    found = newton(whole.likelihood, basis, ridge, np.zeros(len(basis)), (null + blended).ravel())
    return 1 + found[: len(each), None], found[len(each) :].reshape(len(each), -1)
