"""Cox regression with a ridge penalty on the genes, as glmnet defines it, at a cost that is linear in their number."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from blocks import BLOCK, ratio
from covariates import affordable
from gene_axes import GRAM_FROM, GeneAxes
from gene_matrix import GeneMatrix
from harness_worker import Fit, Survival, warn
from linear_model import LinearModel, weighted_sums
from penalty_path import best_place, fit_path, penalty_at
from penalty_search import best_penalty_place
from risk_sets import RiskSets
from training_set import TrainingSet, held_out_masks, warn_of_separation

_SEARCHED_FROM = 600  # samples and genes; with fewer, each fold's own axes cost less than a search in subspaces


class RidgeCox:
    """Keeps the last fit's Gram matrices, which a fit on more genes of the same ranking only has to extend."""

    def __init__(self) -> None:
        self._key: tuple[object, ...] = ()
        self._sets: list[TrainingSet]
        self._grams: _Grams

    def train(self, fit: Fit) -> LinearModel:
        features, outcome, penalty = fit.features, fit.outcome, fit.parameters["penalty"]
        assert isinstance(outcome, Survival)
        # Covariates that are too many to leave free count as genes, but a given penalty means glmnet's plain model.
        covariates = features.rows[affordable(fit) if penalty == "cv" else features.covariate]
        genes = features.selection[~np.isin(features.selection, covariates)]
        order = np.argsort(-outcome.time, kind="stable")
        risk_sets = RiskSets(outcome.time[order], outcome.event[order])
        held_out = np.zeros((1, len(order)), dtype=bool)  # the first training set has every sample
        if penalty == "cv" and len(genes):
            masks = held_out_masks(outcome, int(fit.parameters["folds"]), fit.seed, fit.groups)
            held_out = np.vstack([held_out, masks])
        is_large = min(len(genes), len(order)) >= _SEARCHED_FROM
        arrays = (outcome.time, outcome.event, covariates, held_out)
        key = (features.source, is_large, *(array.tobytes() for array in arrays))
        if key != self._key:
            clinical = features.values[covariates][:, order]
            self._sets = [TrainingSet(risk_sets, clinical, ~mask[order]) for mask in held_out]
            self._grams = _Grams(self._sets[:1] if is_large else self._sets)
            self._key = key
        data = _Genes(features.values, genes, order)
        from_gram = len(genes) >= GRAM_FROM * len(order)
        axes_by_set = self._grams.axes(data) if from_gram else _direct_axes(self._grams.sets, data)

        whole, steepest = next(axes_by_set)
        warn_of_separation(whole.training)
        if penalty == "cv":
            if is_large:
                place = best_penalty_place(GeneMatrix(features.values, genes, order), self._sets)
            else:
                folds = (fit_path(axes, gradient, len(genes)) for axes, gradient in axes_by_set)
                place = best_place(fit_path(whole, steepest, len(genes)), folds)
            penalty = penalty_at(place, steepest, len(order), len(genes)) if place else np.inf
        if np.isinf(penalty) and len(genes):
            warn("Cross-validation found no signal in the genes, so the model leaves them all out.")
        unpenalised_coefficients, weights = whole.split(
            whole.null[0] if np.isinf(penalty) else whole.cox(len(order) * penalty)
        )

        coefficients, spreads = np.zeros((2, len(features.values)))
        coefficients[covariates] = unpenalised_coefficients[1:] @ whole.training.covariate_loadings
        spreads[covariates] = features.values[covariates].std(axis=1)
        for start in range(0, len(genes), BLOCK):
            scaled, scale = whole.training.standardise(data.block(start))
            block = slice(start, start + BLOCK)
            coefficients[genes[block]] = scale * (scaled @ weights if from_gram else weights[block])
            spreads[genes[block]] = ratio(1.0, scale, 0.0)

        selected = coefficients[None, features.rows]
        [risk] = weighted_sums(features, selected)
        hazard = risk_sets.baseline(risk[order] - risk.mean())
        return LinearModel(selected, -risk.mean(keepdims=True), spreads[features.rows], hazard)


@dataclass(frozen=True, eq=False)
class _Genes:
    values: np.ndarray
    rows: np.ndarray  # the selected ones, best ranked first
    order: np.ndarray  # of the samples, by falling time

    def block(self, start: int, size: int = BLOCK) -> np.ndarray:
        return self.values[self.rows[start : start + size]].take(self.order, axis=1)


class _Grams:
    """Each training set's Gram matrix and steepest gradient, summed over whole blocks of genes.

    The blocks' boundaries are fixed, so a result is the same to the bit whether or not sums were reused.
    """

    def __init__(self, sets: list[TrainingSet]) -> None:
        self.sets = sets
        self._clear()

    def _clear(self) -> None:
        self._rows = np.empty(0, dtype=np.int32)
        self._sums = [(np.zeros((1, 1)), 0.0)] * len(self.sets)

    def axes(self, genes: _Genes) -> Iterator[tuple[GeneAxes, float]]:
        if not np.array_equal(self._rows, genes.rows[: len(self._rows)]):
            self._clear()
        whole_blocks = len(genes.rows) - len(genes.rows) % BLOCK
        for start in range(len(self._rows), whole_blocks, BLOCK):
            block = genes.block(start)
            self._sums = [
                _extended(training, *sums, block) for training, sums in zip(self.sets, self._sums, strict=True)
            ]
            self._rows = genes.rows[: start + BLOCK].copy()
        rest = genes.block(whole_blocks)
        for training, sums in zip(self.sets, self._sums, strict=True):
            gram, steepest = _extended(training, *sums, rest)
            yield GeneAxes.of_gram(training, gram), steepest


def _extended(training: TrainingSet, gram: np.ndarray, steepest: float, block: np.ndarray) -> tuple[np.ndarray, float]:
    scaled, _ = training.standardise(block)
    extended = scaled.T @ scaled
    extended += gram
    return extended, np.abs(scaled @ training.residuals[0]).max(initial=steepest)


def _direct_axes(sets: list[TrainingSet], genes: _Genes) -> Iterator[tuple[GeneAxes, float]]:
    values = genes.block(0, len(genes.rows))
    for training in sets:
        scaled, _ = training.standardise(values)
        yield GeneAxes.of_genes(training, scaled), np.abs(scaled @ training.residuals[0]).max(initial=0.0)
