"""One training set of a fit: all the samples, or those outside a cross-validation fold.

Matrices are features x samples. They always span every sample, so that a fit predicts its held-out ones too.
"""

import numpy as np
from blocks import ratio
from harness_worker import Outcome, folds, warn
from likelihoods import Likelihood
from solver import newton

# Covariates are unpenalised, up to rounding. If they separate the outcomes, the likelihood has no maximum. They then
# get a normal prior with an SD of 2.5 for the effect of a category, or of two SDs of a number (Gelman et al. 2008).
_NO_RIDGE, WEAK_RIDGE = 1e-7, 1 / 2.5**2
# Under separation, ten times the negligible ridge moves a linear predictor by about log 10; otherwise by nothing.
_SEPARATING_SHIFT = 0.1
_NEGLIGIBLE = 1e-12  # an axis's share of a sum of squares


class TrainingSet:
    """The training samples, with the null model: the one that has covariates and no genes."""

    def __init__(
        self, whole_likelihood: Likelihood, covariates: np.ndarray, training: np.ndarray, known_separated: bool = False
    ) -> None:
        """`training` marks its samples. Covariates that separate all the samples' outcomes do so in any fold too."""
        self.samples = np.flatnonzero(training)
        self.likelihood = whole_likelihood.take(self.samples)
        self._shares = training / len(self.samples)

        # Uncorrelated combinations of the covariates, of unit variance: collinear and constant columns drop out.
        scaled, scale = self.standardise(covariates)
        units = _prior_units(scaled[:, self.samples])
        vectors, singular, _ = np.linalg.svd(scaled[:, self.samples] / units[:, None], full_matrices=False)
        variances = singular**2 / len(self.samples)
        kept = variances > _NEGLIGIBLE * variances.sum()
        loadings = (vectors[:, kept] / np.sqrt(variances[kept])).T / units
        self.covariate_loadings = loadings * scale
        self.unpenalised = np.vstack([np.ones(len(training)), loadings @ scaled])  # the intercept, then those

        weak_ridge = WEAK_RIDGE / np.append(1.0, variances[kept])
        self.separated, self.null_coefficients = self._fit_null(weak_ridge, known_separated)
        self.null_ridge = weak_ridge if self.separated else np.full(len(weak_ridge), _NO_RIDGE)
        null = self.likelihood.at((self.null_coefficients @ self.unpenalised[:, self.samples]).ravel())
        self.residuals = self.padded(null.residuals.reshape(whole_likelihood.width, -1))
        self.weights = null.weights  # for each training sample, roughly the Hessian's diagonal
        # An orthonormal basis of the unpenalised directions, once samples are scaled by their weights' roots.
        self.unpenalised_axes = np.linalg.qr((self.unpenalised[:, self.samples] * np.sqrt(self.weights)).T).Q

    @property
    def residual_axes(self) -> np.ndarray:
        """Orthonormal rows that span what the null model leaves of the outcome, on the scale of `unpenalised_axes`."""
        response, null_axes = self.residuals[:, self.samples] / np.sqrt(self.weights), self.unpenalised_axes
        _, sizes, directions = np.linalg.svd(response - response @ null_axes @ null_axes.T, full_matrices=False)
        return directions[sizes**2 > _NEGLIGIBLE * np.vdot(response, response)]

    def residuals_with(self, scores: np.ndarray) -> np.ndarray:
        """For each of several fits of width 1, the residuals once its scores are added to the null model."""
        predictors = self.null_coefficients @ self.unpenalised + scores[:, 0]
        return self.padded(self.likelihood.at(predictors[:, self.samples]).residuals)

    def padded(self, values: np.ndarray) -> np.ndarray:
        """Fill the last axis with 0 for the held-out samples, which is cheaper than copying the genes without them."""
        padded = np.zeros((*values.shape[:-1], len(self._shares)))
        padded[..., self.samples] = values
        return padded

    def standardise(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows with mean 0 and variance 1 on the training samples, and the factor used: 0 for a constant row."""
        scaled = values - values[:, self.samples[:1]]
        scaled -= (scaled @ self._shares)[:, None]
        scale = ratio(1.0, np.sqrt((scaled * scaled) @ self._shares), 0.0)
        scaled *= scale[:, None]
        return scaled, scale

    def _fit_null(self, weak_ridge: np.ndarray, known_separated: bool) -> tuple[bool, np.ndarray]:
        width, basis = self.likelihood.width, self.unpenalised[:, self.samples]
        regularised = newton(self.likelihood, basis, np.tile(weak_ridge, width), np.zeros(width * len(basis)))
        if known_separated:
            return True, regularised.reshape(width, -1)
        nearly_unpenalised = newton(self.likelihood, basis, np.full(len(regularised), 10 * _NO_RIDGE), regularised)
        unpenalised = newton(self.likelihood, basis, np.full(len(regularised), _NO_RIDGE), nearly_unpenalised)
        separated = bool(
            np.abs((unpenalised - nearly_unpenalised).reshape(width, -1) @ basis).max() > _SEPARATING_SHIFT
        )
        return separated, (regularised if separated else unpenalised).reshape(width, -1)


def _prior_units(standardised: np.ndarray) -> np.ndarray:
    """For each covariate, the step that the weak prior refers to: between its two values, or else two SDs."""
    low, high = standardised.min(axis=1), standardised.max(axis=1)
    two_valued = ((standardised == low[:, None]) | (standardised == high[:, None])).all(axis=1) & (low < high)
    return np.where(two_valued, high - low, 2.0)


def held_out_masks(outcome: Outcome, count: int, seed: int, groups: np.ndarray | None) -> np.ndarray:
    """Folds x samples. A group stays in one fold, unless it is the only group and so cannot be held out."""
    fold = folds(outcome, count, seed, groups if groups is not None and np.ptp(groups) else None)
    masks = fold == np.unique(fold)[:, None]
    return masks[~masks.all(axis=1)]


def warn_of_separation(training: TrainingSet) -> None:
    if training.separated:
        warn("A predictor separates the outcomes, as a rare category can. A weak penalty keeps its effect finite.")
