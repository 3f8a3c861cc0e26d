"""Subspaces that hold the ridge fits of a large problem, at a cost that is linear in both samples and genes.

The ridge solutions for every penalty lie close to one Krylov subspace, that of partial least squares. The block Lanczos
method builds it, for many training sets and weightings of the genes in the same passes over the matrix.
"""

import math
from collections.abc import Sequence

import numpy as np
from gene_axes import GeneAxes
from gene_matrix import GeneMatrix
from training_set import TrainingSet

_STEPS = 40  # for one response; several share their directions, and so need fewer
_LEAST_STEPS = 8


def dimensions(width: int) -> tuple[int, int]:
    """The steps, and the vectors that each adds. The residuals of several classes sum to 0, so one is redundant."""
    responses = max(width - 1, 1)
    return max(math.ceil(_STEPS / math.sqrt(responses)), _LEAST_STEPS), responses


class Subspaces:
    """One for each training set, with its row of factors on the genes. Arrays are subspaces x vectors x all samples."""

    def __init__(self, genes: GeneMatrix, trainings: Sequence[TrainingSet], factors: np.ndarray) -> None:
        self.trainings, self._multiply = trainings, genes.gram_multiplier(factors)
        roots = [training.padded(np.sqrt(training.weights)) for training in trainings]
        self._roots = np.array(roots, dtype=np.float32)[:, None]
        # Each basis starts with the unpenalised directions, so that all later vectors are orthogonal to them.
        self._null_rows = max(len(training.unpenalised) for training in trainings)
        self._bases = np.zeros((len(trainings), self._null_rows, genes.samples), dtype=np.float32)
        for basis, training in zip(self._bases, trainings, strict=True):
            basis[: len(training.unpenalised)] = training.padded(training.unpenalised_axes.T)
        self._products = self._bases[:, :0]

    def extend(self, residuals: np.ndarray, steps: int) -> None:
        """Add the gradients that these residuals give, and their products with the Hessian's first powers."""
        filled, added = self._bases.shape[1], residuals.shape[1]
        room = ((0, 0), (0, steps * added), (0, 0))
        self._bases, self._products = np.pad(self._bases, room), np.pad(self._products, room)
        vectors = residuals.astype(np.float32) / np.where(self._roots > 0, self._roots, np.inf)
        for start in range(filled, self._bases.shape[1], added):
            self._bases[:, start : start + added] = vectors = _orthonormalised(vectors, self._bases[:, :start])
            products = self._multiply(vectors * self._roots)
            self._products[:, start - self._null_rows : start - self._null_rows + added] = products
            vectors = products * self._roots

    def axes(self) -> list[GeneAxes]:
        vectors = self._bases[:, self._null_rows :] * self._roots
        return [
            GeneAxes.of_subspace(training, *(array.astype(np.float64) for array in arrays))
            for training, *arrays in zip(self.trainings, vectors, self._products, strict=True)
        ]


def _orthonormalised(vectors: np.ndarray, bases: np.ndarray) -> np.ndarray:
    """Gram-Schmidt needs a second pass to make up for rounding."""
    for _ in range(2):
        vectors = vectors - vectors @ bases.mT @ bases
    return np.linalg.qr(vectors.mT).Q.mT
