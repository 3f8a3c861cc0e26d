"""The members of a blend: ridge fits that weight the genes in several ways, each at several penalties."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from blocks import BLOCK, blocks, ratio, squared_norms
from gene_axes import GRAM_FROM, GeneAxes
from risk_sets import RiskSets
from training_set import TrainingSet

# Each table gives a choice its prior weight. Dense, strongly penalised members do best where the signal is faint,
# which is also where cross-validation cannot tell the members apart.
PENALTIES = {4.0: 6.0, 0.5: 1.5, 0.03: 1.0}  # in units of the mean diagonal of the Gram matrix
WEIGHTINGS = {"standardised": 1.0, "unscaled": 2.5, "marginal": 3.0, "joint": 3.0, "best few": 1.5}

_SPREAD_FLOOR = 0.5  # times the median gene's SD, added to each gene's so that quiet genes are not magnified
_NOISE_FLOOR = 0.25  # likewise, for the residual SD in a gene's F statistic
_SHARPNESS = 0.5
_IRRELEVANT = 0.03  # a gene with less than this share of the largest relevance is left out, which saves time
_GENES_PER_SAMPLE = 4  # in a block, so that adding up the blocks costs little beside their products
_COX_TOLERANCE = 1e-2  # of log likelihood: a member is calibrated afterwards, so it need not be exact
_ROUNDING = 1e-12  # a sum of squares that is this share of the one that it was taken from counts as 0


def prior_weights() -> np.ndarray:
    """Weightings x penalties, in the order of `fit_members`."""
    return np.outer(list(WEIGHTINGS.values()), list(PENALTIES.values()))


class GeneMatrix:
    """Centred genes x samples, with the products that every training set needs."""

    def __init__(self, values: np.ndarray) -> None:
        self.values, self.squares = values, values * values
        self.gram = values.T @ values if len(values) >= GRAM_FROM * values.shape[1] else None


@dataclass(frozen=True, eq=False)
class Weighting:
    """The members that share one weighting of the genes: a fit for each penalty."""

    factors: np.ndarray  # by which each gene is multiplied; 0 leaves it out
    axes: GeneAxes
    from_gram: bool
    changes: np.ndarray  # penalties x width x coefficients of the axes, less those of the null model

    @classmethod
    def fit(
        cls, training: TrainingSet, genes: GeneMatrix, factors: np.ndarray, gram: np.ndarray | None = None
    ) -> "Weighting":
        used, samples = np.flatnonzero(factors), genes.values.shape[1]
        if gram is None and len(used) >= GRAM_FROM * samples:
            gram = np.zeros((samples, samples))
            for rows in blocks(used, max(BLOCK, _GENES_PER_SAMPLE * samples)):
                scaled = genes.values[rows]
                scaled *= factors[rows, None]
                gram += scaled.T @ scaled
        if gram is None:
            axes = GeneAxes.of_genes(training, genes.values[used] * factors[used, None])
        else:
            axes = GeneAxes.of_gram(training, gram)
        # A fold's penalty is smaller in step with its samples, so that its scores are as large as the final fit's.
        ridges = np.array(list(PENALTIES)) * axes.curvature.sum() / samples
        is_cox = isinstance(training.likelihood, RiskSets)
        solutions = (
            axes.cox_roughly(ridges, tolerance=_COX_TOLERANCE)[:, None] if is_cox else axes.least_squares(ridges)
        )
        return cls(factors, axes, gram is not None, solutions - axes.null)

    def scores(self, samples: np.ndarray) -> np.ndarray:
        """Penalties x width x samples: what the genes add to the null model's predictors."""
        return self.changes @ self.axes.basis[:, samples]

    def coefficients(self, genes: GeneMatrix, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of the unpenalised rows and of the genes, for a sum of the scores with these shares."""
        unpenalised, weights = self.axes.split(np.tensordot(shares, self.changes, 1))
        if self.from_gram:
            of_samples = _on_all_samples(self.axes.training, weights)
            return unpenalised, of_samples @ genes.values.T * self.factors**2
        of_genes = np.zeros((len(weights), len(self.factors)))
        of_genes[:, self.factors > 0] = weights
        return unpenalised, of_genes * self.factors


def fit_members(training: TrainingSet, genes: GeneMatrix) -> Iterator[Weighting]:
    """The members, in the order of `WEIGHTINGS`."""
    spread, statistic = _gene_statistics(training, genes)
    varies = spread > 0
    moderated = varies * ratio(1.0, spread + _SPREAD_FLOOR * _typical(spread), 0.0)

    def weighted_by(relevance: np.ndarray) -> Weighting:
        return Weighting.fit(training, genes, moderated * relevance * (relevance > _IRRELEVANT * relevance.max()))

    standardised = Weighting.fit(training, genes, ratio(1.0, spread, 0.0))
    yield standardised
    yield Weighting.fit(training, genes, varies * 1.0, genes.gram)
    yield weighted_by(statistic)

    # A gene's coefficient among all the others shows an effect that shared variation hides from its F statistic.
    _, coefficients = standardised.coefficients(genes, np.eye(len(PENALTIES))[len(PENALTIES) // 2])
    yield weighted_by(_relative(squared_norms((coefficients * spread**2 * moderated).T)) ** 2)

    # A power of each gene's likelihood ratio leaves only those that fit nearly as well as the best.
    log_ratio = len(training.samples) / 2 * np.log1p(statistic)
    yield weighted_by(np.sqrt(statistic) * np.exp(_SHARPNESS * (log_ratio - log_ratio.max())))


def _gene_statistics(training: TrainingSet, genes: GeneMatrix) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's spread, and a moderated F statistic for the outcome. Both allow for the covariates."""
    root, known = np.sqrt(training.weights), training.unpenalised_axes
    response = training.residuals[:, training.samples] / root
    _, sizes, directions = np.linalg.svd(response - response @ known @ known.T, full_matrices=False)
    directions = directions[sizes**2 > _ROUNDING * np.vdot(response, response)]

    projections = (_on_all_samples(training, np.vstack([known.T, directions]) * root) @ genes.values.T) ** 2
    by_covariates, by_outcome = (part.sum(axis=0) for part in np.split(projections, [known.shape[1]]))
    total = genes.squares @ _on_all_samples(training, training.weights)
    left = np.where(total - by_covariates > _ROUNDING * total, total - by_covariates, 0.0)
    noise = np.sqrt(np.maximum(left - by_outcome, _ROUNDING * left))
    return np.sqrt(left), (left > 0) * ratio(by_outcome, (noise + _NOISE_FLOOR * _typical(noise)) ** 2, 0.0)


def _on_all_samples(training: TrainingSet, values: np.ndarray) -> np.ndarray:
    """Pad the last axis with 0 for the held-out samples, which is cheaper than copying the genes without them."""
    padded = np.zeros((*values.shape[:-1], training.residuals.shape[1]))
    padded[..., training.samples] = values
    return padded


def _typical(spreads: np.ndarray) -> float:
    """The median over the genes that vary."""
    return float(np.median(spreads[spreads > 0])) if spreads.any() else 0.0


def _relative(values: np.ndarray) -> np.ndarray:
    return values / (values.max() or 1.0)
