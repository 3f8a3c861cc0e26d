"""One training set of a ridge Cox fit: all the samples, or those outside a cross-validation fold.

Matrices are features x samples. They always span every sample, so that a fit predicts its held-out ones too.
"""

from dataclasses import dataclass

import numpy as np
from blocks import ratio
from likelihood import RiskSets
from solver import newton

# Covariates are unpenalised, up to rounding. If they separate the events, so that the likelihood has no maximum,
# they get the weak ridge. For scale: a standardised covariate's information is about the number of events.
_NO_RIDGE, _WEAK_RIDGE = 1e-7, 0.1
_SEPARATING_SHIFT = 1.0  # between the linear predictors under the two ridges
_LEAST_WEIGHT = 0.02
_NEGLIGIBLE = 1e-12  # an eigenvalue's share of the trace


class Fold:
    """The training samples, with the model that has covariates only."""

    def __init__(self, time: np.ndarray, event: np.ndarray, covariates: np.ndarray, training: np.ndarray) -> None:
        self.samples = np.flatnonzero(training)
        self.sets = RiskSets(time[training], event[training])
        self._shares = training / len(self.samples)

        # Uncorrelated combinations of the covariates, of unit variance: collinear and constant columns drop out.
        scaled, scale = self.standardise(covariates)
        variances, vectors = _principal_axes((scaled * self._shares) @ scaled.T)
        loadings = (vectors / np.sqrt(variances)).T
        self.covariates, self.covariate_loadings = loadings @ scaled, loadings * scale

        self.covariate_ridge, self.null_coefficients = self._fit_covariates()
        null = self.sets.at(self.null_coefficients @ self.covariates[:, self.samples])
        self.residuals = np.zeros(len(time))
        self.residuals[self.samples] = null.residuals
        # Roughly the Hessian's diagonal, which moves from the expected events to the observed as the penalty falls.
        self.weights = (null.expected + self.sets.event) / 2 + _LEAST_WEIGHT

    def standardise(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows with mean 0 and variance 1 on the training samples, and the factor used: 0 for a constant row."""
        scaled = values - values[:, self.samples[:1]]
        scaled -= (scaled @ self._shares)[:, None]
        scale = ratio(1.0, np.sqrt((scaled * scaled) @ self._shares), 0.0)
        scaled *= scale[:, None]
        return scaled, scale

    def _fit_covariates(self) -> tuple[float, np.ndarray]:
        basis = self.covariates[:, self.samples]
        ones = np.ones(len(basis))
        held = newton(self.sets, basis, _WEAK_RIDGE * ones, 0 * ones)
        free = newton(self.sets, basis, _NO_RIDGE * ones, held)
        return (_WEAK_RIDGE, held) if np.ptp((free - held) @ basis) > _SEPARATING_SHIFT else (_NO_RIDGE, free)


@dataclass(frozen=True, eq=False)
class GeneAxes:
    """Orthonormal directions in the space of gene coefficients along which the Hessian is nearly diagonal."""

    loadings: np.ndarray  # axes x genes; or, from a Gram matrix, axes x training samples, which weight the genes
    basis: np.ndarray  # axes x samples: each axis's linear predictor, less what the covariates can imitate
    imitation: np.ndarray  # axes x covariates: the part taken off
    curvature: np.ndarray

    @classmethod
    def of_genes(cls, fold: Fold, genes: np.ndarray) -> "GeneAxes":
        """From standardised genes, when they are fewer than the samples."""
        root, known = _weighted_covariates(fold)
        weighted = genes[:, fold.samples] * root
        rest = weighted - weighted @ known @ known.T
        curvature, vectors = _principal_axes(rest @ rest.T, np.sum(weighted**2))
        return cls._apart_from_covariates(fold, vectors.T, vectors.T @ genes, curvature)

    @classmethod
    def of_gram(cls, fold: Fold, gram: np.ndarray) -> "GeneAxes":
        """From the samples x samples inner products of standardised genes."""
        root, known = _weighted_covariates(fold)
        training = gram[fold.samples]
        weighted = training.take(fold.samples, axis=1) * root * root[:, None]
        rest = weighted - weighted @ known @ known.T
        rest -= known @ (known.T @ rest)
        curvature, vectors = _principal_axes(rest, np.trace(weighted))
        loadings = (vectors / np.sqrt(curvature)).T * root
        return cls._apart_from_covariates(fold, loadings, loadings @ training, curvature)

    @classmethod
    def _apart_from_covariates(
        cls, fold: Fold, loadings: np.ndarray, predictors: np.ndarray, curvature: np.ndarray
    ) -> "GeneAxes":
        free = _with_intercept(fold)
        weighted = free[:, fold.samples] * fold.weights
        regression = np.linalg.solve(weighted @ free[:, fold.samples].T, weighted)
        imitation = predictors.take(fold.samples, axis=1) @ regression.T
        return cls(loadings, predictors - imitation @ free, imitation[:, 1:], curvature)


def _with_intercept(fold: Fold) -> np.ndarray:
    """The directions that cost nothing: the likelihood ignores a constant."""
    return np.vstack([np.ones(fold.covariates.shape[1]), fold.covariates])


def _weighted_covariates(fold: Fold) -> tuple[np.ndarray, np.ndarray]:
    root = np.sqrt(fold.weights)
    return root, np.linalg.qr((_with_intercept(fold)[:, fold.samples] * root).T).Q


def _principal_axes(products: np.ndarray, trace: float | None = None) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(products)
    kept = values > _NEGLIGIBLE * (values.sum() if trace is None else trace)
    return values[kept], vectors[:, kept]
