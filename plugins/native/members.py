"""The members of a blend: ridge fits that weight an assay's genes in several ways, each at several penalties."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import krylov
import numpy as np
from blocks import ratio, squared_norms
from gene_axes import GRAM_FROM, GeneAxes
from gene_matrix import SPARSE_BELOW, GeneMatrix
from risk_sets import RiskSets
from training_set import TrainingSet

# Each table gives a choice its prior weight. Dense, strongly penalised members do best where the signal is faint,
# which is also where cross-validation cannot tell the members apart.
PENALTIES = {4.0: 6.0, 0.5: 1.5, 0.03: 1.0}  # in units of the mean diagonal of the Gram matrix
WEIGHTINGS = {"standardised": 1.0, "unscaled": 2.5, "marginal": 3.0, "best few": 1.5, "joint": 3.0}

_SPREAD_FLOOR = 0.5  # times the median gene's SD, added to each gene's so that quiet genes are not magnified
_NOISE_FLOOR = 0.25  # likewise, for the residual SD in a gene's F statistic
_SHARPNESS = 0.5
_IRRELEVANT = 0.03  # a gene with less than this share of the largest relevance is left out, which saves time
_KRYLOV_FROM = 4  # samples and genes for each dimension of the subspace; with fewer, all the axes cost less
_COX_STEPS = (12, 2, 2)  # of each round of a subspace; risks then correlate with the exact ones by over 0.999
_COX_TOLERANCE = 1e-2  # of log likelihood: a member is calibrated afterwards, so it need not be exact
_ROUNDING = 1e-5  # in single precision, a sum of squares that is this share of the one it was taken from counts as 0


def prior_weights() -> np.ndarray:
    """Weightings x penalties, in the order of `fit_members`."""
    return np.outer(list(WEIGHTINGS.values()), list(PENALTIES.values()))


@dataclass(frozen=True, eq=False)
class Weighting:
    """The members that share one weighting of the genes. The first axis of each result is the penalty."""

    factors: np.ndarray  # by which each gene is multiplied; 0 leaves it out
    scores: np.ndarray  # penalties x width x all samples: what the genes add to the null model's predictors
    unpenalised: np.ndarray  # the change to the null model's coefficients
    weights: np.ndarray  # of the scaled genes in use; or in the dual form, of the samples, which weight the genes
    dual: bool

    @classmethod
    def fit(cls, axes: GeneAxes, factors: np.ndarray, dual: bool) -> "Weighting":
        training, ridges = axes.training, np.array(list(PENALTIES))
        if isinstance(training.likelihood, RiskSets):
            changes = axes.cox_roughly(ridges, tolerance=_COX_TOLERANCE)[:, None] - axes.null
        else:
            changes = axes.least_squares(ridges) - axes.null
        unpenalised, weights = axes.split(changes)
        return cls(factors, changes @ axes.basis, unpenalised, training.padded(weights) if dual else weights, dual)

    def coefficients(self, genes: GeneMatrix, shares: np.ndarray) -> np.ndarray:
        """Width x genes, for a sum of the scores with these shares."""
        weights = np.tensordot(shares, self.weights, 1)
        if self.dual:
            return genes.sums(weights) * self.factors**2
        coefficients = np.zeros((len(weights), len(self.factors)))
        coefficients[:, self.factors > 0] = weights
        return coefficients * self.factors


def fit_members(genes: GeneMatrix, trainings: Sequence[TrainingSet], offered: np.ndarray) -> list[list[Weighting]]:
    """For each training set, the members in the order of `WEIGHTINGS`. `offered` marks the genes that each may use."""
    totals = genes.sums_of_squares(np.array([training.padded(training.weights) for training in trainings])) * offered
    statistics = [GeneStatistics.of(training, genes, total) for training, total in zip(trainings, totals, strict=True)]
    members = _fit_weightings(genes, trainings, [summary.univariate_factors() for summary in statistics])

    # A gene's coefficient among all the others shows an effect that shared variation hides from its F statistic.
    middle = np.eye(len(PENALTIES))[len(PENALTIES) // 2]
    joint_factors = [
        [summary.joint_factors(standardised.coefficients(genes, middle))]
        for summary, (standardised, *_) in zip(statistics, members, strict=True)
    ]
    joint = _fit_weightings(genes, trainings, joint_factors)
    return [first + second for first, second in zip(members, joint, strict=True)]


def _fit_weightings(
    genes: GeneMatrix, trainings: Sequence[TrainingSet], factors: list[list[np.ndarray]]
) -> list[list[Weighting]]:
    """Fit each training set with each of its weightings, in whichever form is cheapest."""
    least_for_krylov = _KRYLOV_FROM * math.prod(krylov.dimensions(trainings[0].likelihood.width))
    fitted = {}
    dense: list[tuple[int, int]] = []  # the large fits share their passes, but those of few genes skip the others
    sparse: list[tuple[int, int]] = []
    for number, training in enumerate(trainings):
        for place, weighting in enumerate(factors[number]):
            used = np.flatnonzero(weighting)
            if min(len(used), len(training.samples)) >= least_for_krylov:
                is_sparse = len(used) < SPARSE_BELOW * len(weighting)
                (sparse if is_sparse else dense).append((number, place))
            elif len(used) >= GRAM_FROM * genes.samples:
                axes = GeneAxes.of_gram(training, genes.gram(weighting))
                fitted[number, place] = Weighting.fit(axes, weighting, dual=True)
            else:
                axes = GeneAxes.of_genes(training, genes.take(used) * weighting[used, None])
                fitted[number, place] = Weighting.fit(axes, weighting, dual=False)
    for large in filter(None, (dense, sparse)):
        stacked = np.array([factors[number][place] for number, place in large])
        fitted |= zip(large, _fit_in_subspaces(genes, [trainings[number] for number, _ in large], stacked), strict=True)
    return [[fitted[number, place] for place in range(len(row))] for number, row in enumerate(factors)]


def _fit_in_subspaces(genes: GeneMatrix, trainings: Sequence[TrainingSet], factors: np.ndarray) -> list[Weighting]:
    subspaces = krylov.Subspaces(genes, trainings, factors)

    def fit() -> list[Weighting]:
        return [Weighting.fit(axes, row, dual=True) for axes, row in zip(subspaces.axes(), factors, strict=True)]

    steps, responses = krylov.dimensions(trainings[0].likelihood.width)
    residuals = np.array([training.residuals[:responses] for training in trainings])
    if not isinstance(trainings[0].likelihood, RiskSets):
        subspaces.extend(residuals, steps)
        return fit()
    # Cox's residuals change direction as the fit grows, so those of the fits so far start further rounds.
    subspaces.extend(residuals, _COX_STEPS[0])
    for steps in _COX_STEPS[1:]:
        pairs = zip(trainings, fit(), strict=True)
        subspaces.extend(np.array([training.residuals_with(found.scores) for training, found in pairs]), steps)
    return fit()


@dataclass(frozen=True, eq=False)
class GeneStatistics:
    """What one training set says of each gene, given the covariates; and the weightings that follow from it."""

    training: TrainingSet
    spread: np.ndarray  # the root of the weighted sum of squares; 0 for a gene that is constant or not offered
    statistic: np.ndarray  # a moderated F statistic for the outcome, without its degrees of freedom
    moderated: np.ndarray  # factors that bring the genes near to one spread

    @classmethod
    def of(cls, training: TrainingSet, genes: GeneMatrix, total: np.ndarray) -> "GeneStatistics":
        """`total` is each gene's weighted sum of squares."""
        null_axes = training.unpenalised_axes.T
        directions = np.vstack([null_axes, training.residual_axes]) * np.sqrt(training.weights)
        projections = genes.sums(training.padded(directions)) ** 2
        by_covariates, by_outcome = (part.sum(axis=0) for part in np.split(projections, [len(null_axes)]))
        unexplained = np.where(total - by_covariates > _ROUNDING * total, total - by_covariates, 0.0)
        spread, noise = np.sqrt(unexplained), np.sqrt(np.maximum(unexplained - by_outcome, _ROUNDING * unexplained))
        statistic = (unexplained > 0) * ratio(by_outcome, (noise + _NOISE_FLOOR * typical(noise)) ** 2, 0.0)
        moderated = (unexplained > 0) * ratio(1.0, spread + _SPREAD_FLOOR * typical(spread), 0.0)
        return cls(training, spread, statistic, moderated)

    def univariate_factors(self) -> list[np.ndarray]:
        """The weightings standardised, unscaled, marginal and best few."""
        # A power of each gene's likelihood ratio leaves only those that fit nearly as well as the best.
        log_ratio = len(self.training.samples) / 2 * np.log1p(self.statistic)
        best_few = np.sqrt(self.statistic) * np.exp(_SHARPNESS * (log_ratio - log_ratio.max()))
        return [
            self._with_unit_diagonal(ratio(1.0, self.spread, 0.0)),
            self._with_unit_diagonal((self.spread > 0).astype(float)),
            self._by_relevance(self.statistic),
            self._by_relevance(best_few),
        ]

    def joint_factors(self, coefficients: np.ndarray) -> np.ndarray:
        sizes = squared_norms((coefficients * self.spread**2 * self.moderated).T)
        return self._by_relevance((sizes / (sizes.max() or 1.0)) ** 2)

    def _by_relevance(self, relevance: np.ndarray) -> np.ndarray:
        return self._with_unit_diagonal(self.moderated * relevance * (relevance > _IRRELEVANT * relevance.max()))

    def _with_unit_diagonal(self, factors: np.ndarray) -> np.ndarray:
        """The mean is over all samples, so a fold's penalty is smaller in step and its scores are no smaller."""
        trace = squared_norms(factors * self.spread)
        return factors * np.sqrt(self.training.residuals.shape[1] / trace) if trace else factors


def typical(spreads: np.ndarray) -> float:
    """The median over the genes that vary."""
    return float(np.median(spreads[spreads > 0])) if spreads.any() else 0.0
