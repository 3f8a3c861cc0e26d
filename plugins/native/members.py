"""The members of a blend: ridge fits that weight the genes in several ways, each at several penalties."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from blocks import ratio, squared_norms
from gene_axes import GRAM_FROM, GeneAxes
from risk_sets import RiskSets
from training_set import TrainingSet

# Each table gives a choice its prior weight. Dense, strongly penalised members do best where the signal is faint,
# which is also where cross-validation cannot tell the members apart.
PENALTIES = {4.0: 9.0, 0.5: 3.0, 0.03: 1.0}  # in units of the mean diagonal of the Gram matrix
DENSE = {"standardised": 1.0, "unscaled": 3.0, "marginal": 3.0, "joint": 2.0}
TOP_GENES = {1: 0.3, 3: 0.3, 10: 0.3, 30: 0.3}

_SPREAD_FLOOR = 0.5  # times the median gene's SD, added to each gene's so that quiet genes are not magnified
_NOISE_FLOOR = 0.25  # likewise, for the residual SD in a gene's F statistic
_ROUNDING = 1e-12  # a sum of squares that is this share of the one that it was taken from counts as 0


def prior_weights() -> np.ndarray:
    """Weightings x penalties, in the order of `fit_members`."""
    return np.outer([*DENSE.values(), *TOP_GENES.values()], list(PENALTIES.values()))


class GeneMatrix:
    """Centred genes x samples, with the squares that each training set needs for its variances."""

    def __init__(self, values: np.ndarray) -> None:
        self.values, self.squares = values, values * values


@dataclass(frozen=True, eq=False)
class Weighting:
    """The members that share one weighting of the genes: a fit for each penalty."""

    factors: np.ndarray  # by which each gene is multiplied; 0 leaves it out
    axes: GeneAxes
    from_gram: bool
    changes: np.ndarray  # penalties x width x coefficients of the axes, less those of the null model

    @classmethod
    def fit(cls, training: TrainingSet, genes: GeneMatrix, factors: np.ndarray) -> "Weighting":
        scaled = genes.values[factors > 0]
        scaled *= factors[factors > 0, None]
        from_gram = len(scaled) >= GRAM_FROM * scaled.shape[1]
        axes = GeneAxes.of_gram(training, scaled.T @ scaled) if from_gram else GeneAxes.of_genes(training, scaled)
        ridges = np.array(list(PENALTIES)) * axes.curvature.sum() / len(training.samples)
        is_cox = isinstance(training.likelihood, RiskSets)
        solutions = axes.cox_roughly(ridges)[:, None] if is_cox else axes.least_squares(ridges)
        return cls(factors, axes, from_gram, solutions - axes.null)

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
    """The weightings of `DENSE`, then those of `TOP_GENES`."""
    spread, statistic = _gene_statistics(training, genes)
    varies = spread > 0
    moderated = varies * ratio(1.0, spread + _SPREAD_FLOOR * _typical(spread), 0.0)

    standardised = Weighting.fit(training, genes, ratio(1.0, spread, 0.0))
    yield standardised
    yield Weighting.fit(training, genes, varies * 1.0)
    yield Weighting.fit(training, genes, moderated * _relative(statistic))

    # A gene's coefficient among all the others shows an effect that shared variation hides from its F statistic.
    middle_penalty = np.arange(len(PENALTIES)) == len(PENALTIES) // 2
    effects = standardised.coefficients(genes, middle_penalty * 1.0)[1] * spread * (spread * moderated)
    yield Weighting.fit(training, genes, moderated * _relative(squared_norms(effects.T)) ** 2)

    ranked = np.sort(statistic)[::-1]
    for count in TOP_GENES:
        yield Weighting.fit(training, genes, moderated * (statistic >= ranked[:count][-1]))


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
