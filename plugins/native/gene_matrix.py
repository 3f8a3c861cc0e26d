"""The genes of one assay, held in single precision, which halves the memory and the time of each pass over them."""

import numpy as np
from blocks import BLOCK, centred, ratio, squared_norms

SPARSE_BELOW = 0.7  # the share of the genes in use, below which it pays to copy them
_CACHED_VALUES = 1 << 17  # of a block that is used twice in a row, so that it stays in the CPU's cache


class GeneMatrix:
    """Centred genes x samples. It stores them standardised, so no unit can overflow, but its methods use their own."""

    def __init__(self, values: np.ndarray, rows: np.ndarray, order: np.ndarray) -> None:
        """The given rows of `values`, with the samples in the given order."""
        self.rows, self.samples = rows, len(order)
        self.means, self.spreads = np.empty((2, len(rows)))
        self._standardised = np.empty((len(rows), len(order)), dtype=np.float32)
        self._unscaled: tuple[np.ndarray, np.ndarray] = np.empty(0), np.empty(0)  # the genes, and their Gram matrix
        self._block = max(_CACHED_VALUES // self.samples, BLOCK // 4)
        for part in self._parts(len(rows), self._block):
            block = values[rows[part]].take(order, axis=1)
            self.means[part], block = block.mean(axis=1), centred(block)
            self.spreads[part] = np.sqrt(squared_norms(block) / len(order))
            np.multiply(block, ratio(1.0, self.spreads[part], 0.0)[:, None], out=self._standardised[part])

    def take(self, genes: np.ndarray) -> np.ndarray:
        """Some genes x samples."""
        return self._standardised[genes] * self.spreads[genes, None]

    def sums(self, weights: np.ndarray) -> np.ndarray:
        """For each row of weights on the samples, each gene's weighted sum."""
        flat = weights.reshape(-1, self.samples).astype(np.float32)
        return (flat @ self._standardised.T * self.spreads).reshape(*weights.shape[:-1], len(self.rows))

    def sums_of_squares(self, weights: np.ndarray) -> np.ndarray:
        """For each row of weights on the samples, each gene's weighted sum of squares."""
        weights = weights.astype(np.float32)
        parts = self._parts(len(self.rows), self._block)
        return np.hstack([weights @ np.square(self._standardised[part]).T for part in parts]) * self.spreads**2

    def scores(self, coefficients: np.ndarray) -> np.ndarray:
        """For each row of coefficients of the genes, each sample's weighted sum."""
        return ((coefficients * self.spreads).astype(np.float32) @ self._standardised).astype(np.float64)

    def gram(self, factors: np.ndarray) -> np.ndarray:
        """Samples x samples: the inner products of the genes, each multiplied by its factor."""
        used = np.flatnonzero(factors)
        if np.ptp(factors[used]):
            return self._gram(used, factors * self.spreads)
        if not np.array_equal(used, self._unscaled[0]):  # with equal factors, training sets share one matrix
            self._unscaled = used, self._gram(used, self.spreads / self.spreads.max())
        return self._unscaled[1] * np.float32((factors[used[0]] * self.spreads.max()) ** 2)

    def _gram(self, used: np.ndarray, scales: np.ndarray) -> np.ndarray:
        scales = scales.astype(np.float32)
        gram = np.zeros((self.samples, self.samples), dtype=np.float32)
        for part in self._parts(len(used), max(self._block, 4 * self.samples)):
            scaled = self._standardised[used[part]]
            scaled *= scales[used[part], None]
            gram += scaled.T @ scaled
        return gram

    def gram_multiplier(self, factors: np.ndarray) -> "GramMultiplier":
        used = factors.any(axis=0)
        rows = used if used.mean() < SPARSE_BELOW else slice(None)
        squared_factors = np.square(factors[:, rows] * self.spreads[rows]).astype(np.float32)
        return GramMultiplier(self._standardised[rows], squared_factors, self._block)

    @staticmethod
    def _parts(count: int, size: int) -> list[slice]:
        return [slice(start, start + size) for start in range(0, count, size)]


class GramMultiplier:
    """Multiplies by the Gram matrices of many weightings in one pass over the genes, without forming any."""

    def __init__(self, genes: np.ndarray, squared_factors: np.ndarray, block: int) -> None:
        self._genes, self._squared_factors, self._block = genes, np.ascontiguousarray(squared_factors.T), block

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """Both are weightings x vectors x samples."""
        flat = np.ascontiguousarray(vectors.reshape(-1, vectors.shape[-1]).T)
        products = np.zeros_like(flat)
        for start in range(0, len(self._genes), self._block):
            genes = self._genes[start : start + self._block]
            sums = (genes @ flat).reshape(len(genes), *vectors.shape[:2])
            sums *= self._squared_factors[start : start + self._block, :, None]
            products += genes.T @ sums.reshape(len(genes), -1)
        return products.T.reshape(vectors.shape)
