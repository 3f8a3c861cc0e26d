"""The blend projected on a few genes, with their number and their calibration from folds that repeat the picking."""

from dataclasses import dataclass, replace

import numpy as np
from assays import Assay
from blend import Blend
from blocks import ratio, squared_norms
from linear_model import LinearModel
from null_model import GeneEffects
from projection import SelectionPath
from stacking import Stacking

_MOST_GENES = 20
# A size will do if it explains this share of what the best size does of the blend's held-out scores. Held-out outcomes
# are too noisy for that: their best size cost twice as much AUROC on real tasks.
_ENOUGH_AGREEMENT = 0.99
_ENOUGH_DEVIANCE = 0.9  # or if it explains this share of the held-out deviance, so that little is left to gain
# In held-out log likelihood, averaged over the sizes. Noise stays below it 7 times in 10; more loses faint signals.
_LEAST_GAIN = 0.75


@dataclass(frozen=True, eq=False)
class Panel(LinearModel):
    genes: tuple[int, ...] = ()  # its columns of `Features.matrix`


def train(blend: Blend, size: int | None) -> Panel:
    """Without a size it takes the fewest genes that do about as well as more."""
    model = blend.null.linear_model(_effects(blend, size))
    genes = np.flatnonzero(model.coefficients.any(axis=0) & ~blend.null.fit.features.covariate)
    return Panel(**vars(model), genes=tuple(genes.tolist()))


def _effects(blend: Blend, size: int | None) -> GeneEffects:
    clinical = [assay for assay in blend.assays if assay.is_clinical]
    assays = [assay for assay in blend.assays if not assay.is_clinical]
    without_genes = blend.effects(clinical)
    if not assays:
        return without_genes
    stacking = blend.stacking.beside(without_genes.held_out)
    paths, reference = _selection_paths(blend, stacking, assays, size or _MOST_GENES)
    if not (sizes := paths[0].sizes):
        return without_genes
    if size is not None:
        sizes = sizes[-1:]
    scores = blend.validation.pooled([path.scores(sizes) for path in paths])
    chosen = 0 if size is not None else _smallest_sufficient_size(stacking, scores, reference)
    if chosen is None:
        return without_genes

    calibration = stacking.average(scores[chosen, None], np.ones(1))
    slope = calibration.shares[0]
    factors, correction = (
        calibration.posterior_probability * part for part in stacking.corrections(slope * scores[chosen])
    )
    factors *= slope
    gene_coefficients, unpenalised_change = paths[0].coefficients(sizes[chosen])
    picked = [(assay.genes, factors * weights) for assay, weights in zip(assays, gene_coefficients, strict=True)]
    return replace(
        without_genes,
        coefficients=[*without_genes.coefficients, *picked],
        unpenalised=without_genes.unpenalised + factors * unpenalised_change + correction,
        held_out=without_genes.held_out + factors * scores[chosen] + correction @ blend.null.whole.unpenalised,
    )


def _selection_paths(
    blend: Blend, stacking: Stacking, assays: list[Assay], size: int
) -> tuple[list[SelectionPath], np.ndarray]:
    """Each training set's picks, the projection of its own blend; and the blend's held-out scores."""
    shares, scores, _ = blend.weigh(assays)
    factors, _ = stacking.corrections(scores)
    paths = []
    for number, training in enumerate(blend.validation.trainings):
        reference = [factors * assay.coefficients(number, share) for assay, share in zip(assays, shares, strict=True)]
        offered = [assay.offered[number] for assay in assays]
        paths.append(SelectionPath.of(training, assays, offered=offered, reference=reference, size=size))
    return paths, factors * scores


def _smallest_sufficient_size(stacking: Stacking, scores: np.ndarray, reference: np.ndarray) -> int | None:
    """The place of the smallest size that does about as well as any; None if the genes show no signal."""
    _, gains = stacking.calibrated(scores)
    if gains.mean() < _LEAST_GAIN:
        return None
    flat = scores.reshape(len(scores), -1)
    agreement = ratio(np.maximum(flat @ reference.ravel(), 0) ** 2, squared_norms(flat), 0.0)
    is_sufficient = (agreement >= _ENOUGH_AGREEMENT * agreement.max()) | (
        gains >= _ENOUGH_DEVIANCE * stacking.largest_gain
    )
    return int(is_sufficient.argmax())
