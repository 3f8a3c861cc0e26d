"""Pick a few genes, one at a time, whose weighted sum comes closest to a reference model's scores.

This is projection predictive selection (Piironen, Paasiniemi and Vehtari 2020): a model's scores are a less noisy
target than the outcome. For standardised genes X, the reference's coefficients w and its scores t, the panel's
coefficients v minimise |t - X v|^2 / n + |v - PRIOR_SHARE * w|^2. That heavy ridge makes a panel average over like
genes, where least squares would take their differences. Within a relative assay, v sums to 0 on the genes' own scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from assays import Assay
from blocks import ratio, squared_norms
from members import typical
from training_set import TrainingSet

_PRIOR_SHARE = 0.6
_CANDIDATES = 1000  # of each assay, by their fit alone; more gain nothing, and cost time
_SUM_PENALTY = 1e6  # on the squared sum of a relative assay's weights, which stands for the constraint while picking
_ROUNDING = 1e-4  # an SD that is this share of the one that it was taken from counts as 0


@dataclass(frozen=True, eq=False)
class Candidates:
    """Genes, standardised and less their projection on the covariates. Each field has a row for each gene."""

    assay: np.ndarray  # its place in the list of assays
    gene: np.ndarray  # its place in that assay
    scale: np.ndarray  # by which it was multiplied
    values: np.ndarray  # for all samples
    covariate_projection: np.ndarray  # on the unpenalised rows: the part taken off
    targets: np.ndarray  # for each predictor, X' t / n + PRIOR_SHARE * w
    constraints: np.ndarray  # for each assay, the gene's factor in the sum that must be 0, if there is one

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> "Candidates":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def take(self, rows: list[int]) -> "Candidates":
        return Candidates(*(field[rows] for field in vars(self).values()))


@dataclass(frozen=True, eq=False)
class SelectionPath:
    """One training set's genes in the order picked. Its first few are the panel of that size."""

    training: TrainingSet
    picked: Candidates
    genes_by_assay: list[int]

    @classmethod
    def of(
        cls,
        training: TrainingSet,
        assays: Sequence[Assay],
        offered: list[np.ndarray],
        reference: list[np.ndarray],
        size: int,
    ) -> "SelectionPath":
        """For each assay, `offered` marks the genes on offer and `reference` has the width x genes coefficients."""
        scores = np.sum([assay.genes.scores(weights) for assay, weights in zip(assays, reference, strict=True)], axis=0)
        scores = training.padded(_apart_from_covariates(training, scores)[0][:, training.samples])
        candidates = Candidates.joined(
            [
                _candidates(
                    training,
                    assays,
                    place,
                    offered=offered[place],
                    reference=reference[place],
                    scores=scores,
                    size=size,
                )
                for place in range(len(assays))
            ]
        )
        balanced = replace(candidates, targets=candidates.targets @ _contrasts(scores))
        picked = candidates.take(_forward_selection(balanced, training.samples, size))
        return cls(training, picked, [len(assay.genes.rows) for assay in assays])

    @property
    def sizes(self) -> list[int]:
        """Those at which no relative assay has a single gene, whose weight would have to be 0."""
        counts = np.cumsum(self.picked.constraints != 0, axis=0)
        return (1 + np.flatnonzero((counts != 1).all(axis=1))).tolist()

    def scores(self, sizes: list[int]) -> np.ndarray:
        """Sizes x width x all samples: what each panel adds to the null model's predictors, before calibration."""
        picked = self.picked
        # In the coordinates of the Cholesky factor, each further gene adds a term and changes none of the others.
        factor = np.linalg.cholesky(self._curvature(picked) + _SUM_PENALTY * picked.constraints @ picked.constraints.T)
        targets, values = (np.linalg.solve(factor, right) for right in (picked.targets, picked.values))
        in_panel = np.arange(len(factor)) < np.array(sizes)[:, None]
        return (in_panel[:, None] * targets.T) @ values

    def coefficients(self, size: int) -> tuple[list[np.ndarray], np.ndarray]:
        """Each assay's width x genes coefficients, and the change to those of the null model."""
        panel = self.picked.take(list(range(size)))
        # Lagrange multipliers meet the constraints exactly.
        curvature, constraints = self._curvature(panel), panel.constraints[:, panel.constraints.any(axis=0)]
        unconstrained, along = (np.linalg.solve(curvature, right) for right in (panel.targets, constraints))
        weights = (unconstrained - along @ np.linalg.solve(constraints.T @ along, constraints.T @ unconstrained)).T

        gene_coefficients = [np.zeros((len(weights), count)) for count in self.genes_by_assay]
        for assay, gene, column in zip(panel.assay, panel.gene, (weights * panel.scale).T, strict=True):
            gene_coefficients[assay][:, gene] = column
        return gene_coefficients, -weights @ panel.covariate_projection

    def _curvature(self, genes: Candidates) -> np.ndarray:
        values = genes.values[:, self.training.samples]
        return values @ values.T / values.shape[1] + np.eye(len(values))


def _candidates(
    training: TrainingSet,
    assays: Sequence[Assay],
    place: int,
    offered: np.ndarray,
    reference: np.ndarray,
    scores: np.ndarray,
    size: int,
) -> Candidates:
    matrix, samples = assays[place].genes, len(training.samples)
    products = matrix.sums(scores).T / samples

    def targets(genes: np.ndarray, spreads: np.ndarray) -> np.ndarray:
        return products[genes] / spreads[:, None] + _PRIOR_SHARE * reference.T[genes] * spreads[:, None]

    genes = np.flatnonzero(offered & (matrix.spreads > 0))
    if len(genes) > (count := max(_CANDIDATES, 2 * size)):
        genes = np.sort(genes[np.argpartition(-squared_norms(targets(genes, matrix.spreads[genes])), count)[:count]])
    values, projection = _apart_from_covariates(training, matrix.take(genes))
    spreads = np.sqrt(squared_norms(values[:, training.samples]) / samples)
    varies = spreads > _ROUNDING * matrix.spreads[genes]
    genes, spreads = genes[varies], spreads[varies]

    constraints = np.zeros((len(genes), len(assays)))
    if assays[place].is_relative and min(len(genes), size) > 1:  # one gene alone cannot cancel the depth
        constraints[:, place] = typical(spreads) / spreads
    return Candidates(
        assay=np.full(len(genes), place),
        gene=genes,
        scale=1 / spreads,
        values=values[varies] / spreads[:, None],
        covariate_projection=projection[varies] / spreads[:, None],
        targets=targets(genes, spreads),
        constraints=constraints,
    )


def _contrasts(scores: np.ndarray) -> np.ndarray:
    """Width x contrasts. Whitening several classes' scores halfway keeps the easiest class from taking most genes."""
    if len(scores) == 1:
        return np.ones((1, 1))
    directions, sizes, _ = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    kept = sizes > _ROUNDING * sizes[0]
    return directions[:, kept] / np.sqrt(sizes[kept])


def _forward_selection(candidates: Candidates, samples: np.ndarray, size: int) -> list[int]:
    """Each pick most lowers the objective. A pivoted Cholesky factor keeps every candidate's gain up to date."""
    values, constraints = candidates.values.take(samples, axis=1), candidates.constraints
    size = min(size, len(values))
    penalties = _SUM_PENALTY * squared_norms(constraints)
    targets, variances = candidates.targets.copy(), 2 + penalties
    factor = np.zeros((size, len(values)))
    picked: list[int] = []
    for step in range(size):
        # A relative assay's first gene is judged without the constraint. Its second comes next, so it needs room.
        picked_from_assay = np.bincount(candidates.assay[picked], minlength=constraints.shape[1])[candidates.assay]
        opens, completes = ((penalties > 0) & (picked_from_assay == count) for count in (0, 1))
        allowed = completes if completes.any() else ~opens | (step < size - 1)
        allowed[picked] = False
        if not allowed.any():
            break
        gains = ratio(squared_norms(targets), variances - opens * penalties, 0.0)
        best = int(np.where(allowed, gains, -1).argmax())
        picked.append(best)

        column = values @ values[best] / len(samples) + constraints @ (_SUM_PENALTY * constraints[best])
        column[best] += 1
        column -= factor[:step, best] @ factor[:step]
        factor[step] = column / np.sqrt(column[best])
        targets -= np.outer(factor[step], targets[best] / factor[step, best])
        variances -= factor[step] ** 2
    return picked


def _apart_from_covariates(training: TrainingSet, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Residuals and coefficients of a regression on the unpenalised rows, which are orthonormal in training."""
    projection = values @ training.padded(training.unpenalised[:, training.samples]).T / len(training.samples)
    return values - projection @ training.unpenalised, projection
