"""A ridge fit in coordinates that make it cheap: the unpenalised directions, then the genes' principal axes."""

from dataclasses import dataclass, replace

import numpy as np
from risk_sets import RiskSets
from solver import conjugate_gradients, newton
from training_set import TrainingSet

_NEGLIGIBLE = 1e-12  # an eigenvalue's share of the trace
_NEGLIGIBLE_IN_SINGLE = 1e-7  # the same, of products that were summed in single precision
GRAM_FROM = 0.85  # genes per sample, from which the samples x samples form is the cheaper one


@dataclass(frozen=True, eq=False)
class GeneAxes:
    """Orthonormal directions in the space of gene coefficients along which the Hessian is nearly diagonal.

    A solution has a coefficient for each row of `basis`. A ridge is the penalty on the summed log likelihood.
    """

    training: TrainingSet
    loadings: np.ndarray  # axes x genes; or, from a Gram matrix, axes x training samples, which weight the genes
    basis: np.ndarray  # the unpenalised rows; then each axis's linear predictor, less its projection on those
    covariate_projection: np.ndarray  # axes x unpenalised rows: the part taken off
    curvature: np.ndarray  # along each axis

    @classmethod
    def of_genes(cls, training: TrainingSet, genes: np.ndarray) -> "GeneAxes":
        """From scaled genes, when they are fewer than the samples."""
        null_axes = training.unpenalised_axes
        weighted = genes.take(training.samples, axis=1) * np.sqrt(training.weights)
        residual_part = weighted - weighted @ null_axes @ null_axes.T
        curvature, vectors = _principal_axes(residual_part @ residual_part.T, _NEGLIGIBLE * np.vdot(weighted, weighted))
        return cls._apart_from_covariates(training, vectors.T, vectors.T @ genes, curvature)

    @classmethod
    def of_gram(cls, training: TrainingSet, gram: np.ndarray) -> "GeneAxes":
        """From the samples x samples inner products of scaled genes."""
        negligible = _NEGLIGIBLE_IN_SINGLE if gram.dtype == np.float32 else _NEGLIGIBLE
        root, null_axes = np.sqrt(training.weights), training.unpenalised_axes
        products = gram[training.samples].astype(np.float64, copy=False)
        weighted = products.take(training.samples, axis=1) * root * root[:, None]
        residual_part = weighted - weighted @ null_axes @ null_axes.T
        residual_part -= null_axes @ (null_axes.T @ residual_part)
        curvature, vectors = _principal_axes(residual_part, negligible * np.trace(weighted))
        vectors -= null_axes @ (
            null_axes.T @ vectors
        )  # rounding mixes these into the flattest axes, which would magnify them
        loadings = (vectors / np.sqrt(curvature)).T * root
        return cls._apart_from_covariates(training, loadings, loadings @ products, curvature)

    @classmethod
    def of_subspace(cls, training: TrainingSet, vectors: np.ndarray, products: np.ndarray) -> "GeneAxes":
        """Within the span of `vectors`, which weight the samples, from their products with the Gram matrix."""
        inner = vectors @ products.T
        squared_lengths, combinations = _principal_axes(inner + inner.T, 2 * _NEGLIGIBLE_IN_SINGLE * np.trace(inner))
        to_orthonormal = (combinations / np.sqrt(squared_lengths / 2)).T
        axes = cls.of_genes(training, to_orthonormal @ products)
        return replace(axes, loadings=axes.loadings @ to_orthonormal @ vectors[:, training.samples])

    @classmethod
    def _apart_from_covariates(
        cls, training: TrainingSet, loadings: np.ndarray, predictors: np.ndarray, curvature: np.ndarray
    ) -> "GeneAxes":
        unpenalised = training.unpenalised
        weighted = unpenalised[:, training.samples] * training.weights
        regression = np.linalg.solve(weighted @ unpenalised[:, training.samples].T, weighted)
        projection = predictors.take(training.samples, axis=1) @ regression.T
        return cls(
            training, loadings, np.vstack([unpenalised, predictors - projection @ unpenalised]), projection, curvature
        )

    @property
    def null(self) -> np.ndarray:
        """The model without genes, as width x coefficients."""
        null_coefficients = self.training.null_coefficients
        return np.hstack([null_coefficients, np.zeros((len(null_coefficients), len(self.curvature)))])

    def split(self, solution: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients of the unpenalised rows, and the weights of the columns of `loadings`."""
        unpenalised, axis_coefficients = np.split(solution, [len(self.training.unpenalised)], axis=-1)
        return unpenalised - axis_coefficients @ self.covariate_projection, axis_coefficients @ self.loadings

    def least_squares(self, ridges: np.ndarray) -> np.ndarray:
        """Ridges x width x coefficients: the null model, plus a weighted ridge regression of what it leaves."""
        solutions = np.tile(self.null, (len(ridges), 1, 1))
        genes = slice(len(self.training.unpenalised), None)
        solutions[..., genes] = self.training.residuals @ self.basis[genes].T / (self.curvature + ridges[:, None, None])
        return solutions

    def cox_roughly(self, ridges: np.ndarray, starts: np.ndarray | None = None, tolerance: float = 1e-8) -> np.ndarray:
        """Ridges x coefficients: the Cox fits, precise enough to compare."""
        training, basis = self.training, self.basis.take(self.training.samples, axis=1)
        assert isinstance(training.likelihood, RiskSets)
        curvature = np.concatenate([basis[: len(training.unpenalised)] ** 2 @ training.weights, self.curvature])
        starts = np.tile(self.null, (len(ridges), 1)) if starts is None else starts
        return conjugate_gradients(training.likelihood, basis, curvature, self._penalties(ridges), starts, tolerance)

    def cox(self, ridge: float) -> np.ndarray:
        """One Cox fit, to full precision."""
        ridges, basis = np.array([ridge]), self.basis.take(self.training.samples, axis=1)
        return newton(self.training.likelihood, basis, self._penalties(ridges)[0], self.cox_roughly(ridges)[0])

    def _penalties(self, ridges: np.ndarray) -> np.ndarray:
        gene_ridges = np.repeat(ridges[:, None], len(self.curvature), axis=1)
        return np.hstack([np.tile(self.training.null_ridge, (len(ridges), 1)), gene_ridges])


def _principal_axes(products: np.ndarray, least: float) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(products)
    kept = values > least
    return values[kept], vectors[:, kept]
